"""Tables as plain text, Markdown, LaTeX and CSV."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hawkes_study.report.typeset import NUMBER, latex, latex_numbers, markdown, spaced

PAGE = 48  # lines of a LaTeX table, which cannot break across pages


@dataclass(frozen=True)
class Panel:
    """Each row is a name followed by numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]


def as_text(panel: Panel) -> str:
    rows = [panel.header, *panel.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    ]
    return "\n".join([panel.title, *lines])


def as_markdown(panels: Sequence[Panel], notes: Sequence[str]) -> str:
    parts = [markdown(note) for note in notes]
    for panel in panels:
        rule = ["---", *["--:"] * (len(panel.header) - 1)]
        rows = [map(markdown, panel.header), rule, *([markdown(r[0]), *r[1:]] for r in panel.rows)]
        parts += [f"**{markdown(panel.title)}**", "\n".join(f"| {' | '.join(r)} |" for r in rows)]
    return "\n\n".join(parts) + "\n"


def as_latex(panels: Sequence[Panel], notes: Sequence[str]) -> str:
    """A document that compiles alone, and gives just its tables under \\input."""
    return "\n".join(
        [
            r"% Compile this file, or \input it after \usepackage{booktabs,graphicx}.",
            r"\makeatletter",
            r"\ifx\@nodocument\relax\let\hawkesend\relax\else",
            r"\documentclass{article}\usepackage{booktabs,graphicx}",
            r"\usepackage[margin=20mm]{geometry}\def\hawkesend{\end{document}}\begin{document}",
            r"\fi\makeatother",
            *map(_tabular, _pages(panels)),
            rf"\par\noindent{{\footnotesize {' '.join(map(latex, notes))}\par}}",
            r"\hawkesend",
            "",
        ]
    )


def _pages(panels: Sequence[Panel]) -> Iterator[list[Panel]]:
    """Neighbours with the same header share a table, as far as a page holds them."""
    page: list[Panel] = []
    for panel in panels:
        for first in range(0, len(panel.rows), PAGE):
            part = Panel(panel.title, panel.header, panel.rows[first : first + PAGE])
            lines = sum(len(p.rows) + 2 for p in [*page, part])
            if page and (lines > PAGE or part.header != page[0].header):
                yield page
                page = []
            page.append(part)
    if page:
        yield page


def _tabular(panels: Sequence[Panel]) -> str:
    """It is set in a box, and shrunk only if that is wider than the text."""
    header = panels[0].header
    lines = [
        r"\par\noindent{\sbox0{\small\setlength{\tabcolsep}{5pt}%",
        rf"\begin{{tabular}}{{l*{{{len(header) - 1}}}{{r}}}}\toprule",
        " & ".join(latex(spaced(name)) for name in header) + r"\\",
    ]
    for panel in panels:
        title = latex(panel.title[:300])
        lines.append(rf"\midrule\multicolumn{{{len(header)}}}{{l}}{{\itshape {title}}}\\[2pt]")
        for name, *numbers in panel.rows:
            lines.append(" & ".join([latex(name[:300]), *map(latex_numbers, numbers)]) + r"\\")
    lines += [
        r"\bottomrule\end{tabular}}%",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}\par\bigskip",
    ]
    return "\n".join(lines)


def write_csv(table: pd.DataFrame, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(text: Any) -> Any:
        live = isinstance(text, str) and re.match(r"\s*[-=+@]", text) and not NUMBER.fullmatch(text)
        return f"'{text}" if live else text

    texts = table.select_dtypes(exclude="number")
    table = table.assign(**{str(name): column.map(inert) for name, column in texts.items()})
    table.rename(columns=inert).to_csv(file, index=False, float_format="%.12g")
