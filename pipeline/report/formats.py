"""A table for people, as LaTeX, Markdown or plain text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

import pandas as pd

from hawkes_study.report.typeset import latex, latex_numbers, markdown

PAGE_ROWS = 40  # the most rows in one LaTeX tabular, since that cannot break across pages
MAX_LABEL = 300  # characters of a label, since LaTeX limits the width of a box


@dataclass(frozen=True, eq=False)
class TextTable:
    """A table whose entries are already formatted as text, with row labels in the index.

    The entries are safe as they are. The labels, caption and note may hold a user's text, and so
    must be escaped.
    """

    entries: pd.DataFrame
    caption: str = ""
    note: str = ""

    @property
    def headings(self) -> list[str]:
        """The headings of the columns that hold the row labels."""
        return [str(name or "") for name in self.entries.index.names]

    @property
    def header(self) -> list[list[tuple[str, int]]]:
        """For each line above the entries: each title, and how many columns it spans."""
        titles = [_labels(column) for column in self.entries.columns]
        lines = [
            [(key[-1], len(list(same))) for key, same in groupby(t[:depth] for t in titles)]
            for depth in range(1, self.entries.columns.nlevels)
        ]
        return [*lines, [(title[-1], 1) for title in titles]]

    @property
    def rows(self) -> Iterator[tuple[tuple[str, ...], list[str]]]:
        """The labels and the entries of each row."""
        return zip(map(_labels, self.entries.index), self.entries.values.tolist(), strict=True)

    @property
    def flat_header(self) -> list[str]:
        """The header on one line, for formats in which nothing spans columns."""
        titles = (", ".join(filter(None, _labels(column))) for column in self.entries.columns)
        return [*self.headings, *titles]


def _labels(key: Any) -> tuple[str, ...]:
    return key if isinstance(key, tuple) else (key,)


def as_text(table: TextTable) -> str:
    rows = [table.flat_header, *([*labels, *entries] for labels, entries in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligns = [str.ljust] * len(table.headings) + [str.rjust] * len(table.entries.columns)
    lines = (
        "  ".join(
            align(text, width) for align, text, width in zip(aligns, row, widths, strict=True)
        )
        for row in rows
    )
    return "\n".join(filter(None, [table.caption, *map(str.rstrip, lines), table.note]))


def as_markdown(table: TextTable) -> str:
    rule = ["---"] * len(table.headings) + ["--:"] * len(table.entries.columns)
    body = ([*map(markdown, labels), *entries] for labels, entries in table.rows)
    rows = [map(markdown, table.flat_header), rule, *body]
    caption = table.caption and f"**{markdown(table.caption)}**"
    parts = [caption, "\n".join(f"| {' | '.join(row)} |" for row in rows), markdown(table.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_latex(table: TextTable, label: str = "") -> str:
    """The table for a paper that loads booktabs. With a caption or a label, it is a float."""
    note = _latex_note(table.note)
    if not (table.caption or label):
        return "\n\\par\\bigskip\n".join(_tabulars(table)) + f"\n{note}"
    captions = [rf"\caption{{{latex(table.caption)}}}" + rf"\label{{{label}}}" * bool(label)]
    floats = []
    for tabular in _tabulars(table):
        caption = captions.pop() if captions else rf"{latex(table.caption)} (continued)\par"
        floats.append(f"\\begin{{table}}[htbp]\n\\centering\n{caption}\n{tabular}\n{note}")
    return "\\end{table}\n\\clearpage\n".join(floats) + "\\end{table}\n"


def as_latex_document(tables: Sequence[TextTable], notes: Sequence[str]) -> str:
    """A document that compiles alone, and gives just its tables under \\input."""
    blocks = [
        rf"\par\noindent{{\itshape {latex(table.caption)}}}\par\nobreak\smallskip\noindent"
        f"\n{tabular}\n{_latex_note(table.note)}\\par\\bigskip"
        for table in tables
        for tabular in _tabulars(table)
    ]
    return "\n".join(
        [
            r"% Compile this file, or \input it after \usepackage{booktabs,graphicx}.",
            r"\makeatletter",
            r"\ifx\@nodocument\relax\let\hawkesend\relax\else",
            r"\documentclass{article}\usepackage{booktabs,graphicx}",
            r"\usepackage[margin=20mm]{geometry}\def\hawkesend{\end{document}}\begin{document}",
            r"\fi\makeatother",
            *blocks,
            _latex_note(" ".join(notes)) + r"\hawkesend",
            "",
        ]
    )


def _latex_note(note: str) -> str:
    return note and rf"\par\smallskip\noindent{{\footnotesize {latex(note)}\par}}" + "\n"


def _tabulars(table: TextTable) -> Iterator[str]:
    """A tabular for each page, in a box that graphicx shrinks if it is too wide."""
    for first in range(0, len(table.entries), PAGE_ROWS):
        page = TextTable(table.entries.iloc[first : first + PAGE_ROWS])
        yield (
            "{\\small\\setlength{\\tabcolsep}{4pt}\\sbox0{%\n"
            f"{_tabular(page).strip()}}}%\n"
            r"\ifdim\wd0>\linewidth\ifdefined\resizebox"
            r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0}"
        )


def _tabular(table: TextTable) -> str:
    """One tabular. pandas' Styler sets the body, but cannot rule groups of columns in a header."""

    def typeset(label: object) -> str:
        return latex(str(label)[:MAX_LABEL])

    styler = table.entries.style.format(lambda entry: latex_numbers(str(entry))).format_index(
        typeset
    )
    styler = styler.hide(axis="columns").hide(axis="index", names=True)
    opening, body = styler.to_latex(
        column_format="l" * len(table.headings) + "r" * len(table.entries.columns),
        hrules=True,
        sparse_index=True,
        multirow_align="naive",
        clines="skip-last;index",
    ).split("\\midrule\n")
    lines = []
    *groups, titles = table.header
    for line in groups:
        spans = [rf"\multicolumn{{{n}}}{{c}}{{{typeset(title)}}}" for title, n in line]
        lines.append(" & " * len(table.headings) + " & ".join(spans) + r" \\")
        ends = list(accumulate((n for _, n in line), initial=len(table.headings)))
        lines.append("".join(rf"\cmidrule(lr){{{a + 1}-{b}}}" for a, b in pairwise(ends)))
    lines.append(" & ".join(map(typeset, [*table.headings, *(t for t, _ in titles)])) + r" \\")
    body = re.sub(r"(\\cline\{[\d-]+\}\s*)+", "\\\\addlinespace\n", body)
    body = body.replace("\\addlinespace\n\\bottomrule", "\\bottomrule")
    return opening + "\n".join([*lines, r"\midrule", body])
