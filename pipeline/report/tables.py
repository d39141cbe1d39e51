"""The paper's True / Mean / Std. table, as plain text, Markdown and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from hawkes_study.report.labels import axis_text, describe, figure

COLUMNS = 10  # parameters side by side; more go into a further panel
ROWS = {
    "true": ("True", 4),
    "mean": ("Mean", 4),
    "bias": ("Bias", 2),
    "std": ("Std.", 3),
    "mean_std_error": ("Mean s.e.", 3),
    "published_mean": ("Paper's mean", 0),  # as printed
    "published_std": ("Paper's std.", 0),
}
GREEK = re.compile(r"(mu|eta|alpha|beta|xi|sigma|pi|theta)(?:_([a-z0-9_]+))?")
LATEX_ESCAPES = {c: rf"\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class Panel:
    title: str
    rows: list[list[str]]  # the first is the header


def panels(table: pd.DataFrame, axes: Sequence[str]) -> list[Panel]:
    """One panel for each cell of an accuracy table."""
    cells: dict[int, list[dict]] = {}  # type: ignore[type-arg]
    for row in table.to_dict("records"):
        cells.setdefault(row["cell"], []).append(row)
    result = []
    for cell, rows in cells.items():
        fits, failed = max(row["n"] for row in rows), rows[0]["failed"]
        title = f"Cell {cell}: {describe(rows[0], axes)} ({fits:,} fits, {failed:,} failed)"
        for first in range(0, len(rows), COLUMNS):
            shown = rows[first : first + COLUMNS]
            lines = [["", *(row["parameter"] for row in shown)]]
            for key, (name, digits) in ROWS.items():
                values = [row.get(key, float("nan")) for row in shown]
                texts = [figure(v, digits) if digits else axis_text(v) for v in values]
                if any(texts):
                    lines.append([name, *texts])
            result.append(Panel(title, lines))
    return result


def as_text(panel: Panel) -> str:
    widths = [max(map(len, column)) for column in zip(*panel.rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in panel.rows
    ]
    return "\n".join([panel.title, *lines])


def as_markdown(panel: Panel) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*\[\]<>|&$~]|\b_|_\b)", r"\\\1", " ".join(text.split()))

    header, *body = (f"| {' | '.join(map(escaped, row))} |" for row in panel.rows)
    rule = "|---" + "|--:" * (len(panel.rows[0]) - 1) + "|"
    return "\n".join([f"**{escaped(panel.title)}**", "", header, rule, *body])


def as_latex(shown: Sequence[Panel]) -> str:
    """A document that compiles alone, and gives just its tables under \\input (needs booktabs)."""
    return "\n".join(
        [
            r"\makeatletter",
            r"\ifx\@nodocument\relax\let\hawkesend\relax\else",
            r"\documentclass{article}\usepackage{booktabs}",
            r"\usepackage[margin=15mm]{geometry}\def\hawkesend{\end{document}}\begin{document}",
            r"\fi\makeatother",
            *map(latex_panel, shown),
            r"\hawkesend",
            "",
        ]
    )


def latex_panel(panel: Panel) -> str:
    header, *body = panel.rows
    lines = [
        " & ".join([latex_text(row[0]), *(latex_number(text) for text in row[1:])]) + r" \\"
        for row in body
    ]
    return "\n".join(
        [
            r"\par\noindent\begin{minipage}{\linewidth}\small\raggedright",
            latex_text(panel.title) + r"\par\smallskip\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabular}}{{l*{{{len(header) - 1}}}{{r}}}}\toprule",
            " & ".join(map(latex_name, header)) + r" \\ \midrule",
            *lines,
            r"\bottomrule\end{tabular}\end{minipage}\par\bigskip",
        ]
    )


def latex_name(name: str) -> str:
    if greek := GREEK.fullmatch(name):
        return rf"$\{greek[1]}_{{{(greek[2] or '').replace('_', ',')}}}$"
    return latex_text(name.replace("_", " "))


def latex_number(text: str) -> str:
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r"\\cdot10^{\1\2}", text) + "$" if text else ""


def latex_text(text: str) -> str:
    return "".join(LATEX_ESCAPES.get(character, character) for character in " ".join(text.split()))
