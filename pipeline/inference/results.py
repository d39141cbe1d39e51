"""What tests and summaries return."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class TestResult:
    """The outcome of a test.

    Attributes:
        hypothesis: What was tested.
        method: How it was tested.
        statistic: The test statistic. A larger one speaks more strongly against the hypothesis.
        p_value: Its p-value, or NaN if a maximum or a covariance that it needs was not found.
        distribution: What the statistic was compared with.
        draws: How many data sets a bootstrap drew.
        failed: How many of those could not be simulated or refitted. The p-value rests on the rest.
    """

    __test__ = False  # pytest would collect it by its name

    hypothesis: str
    method: str
    statistic: float
    p_value: float
    distribution: str
    draws: int = 0
    failed: int = 0

    def __str__(self) -> str:
        draws = f" of {self.draws:,} draws, {self.failed:,} failed" if self.draws else ""
        return (
            f"{self.hypothesis}: {self.method} statistic {self.statistic:.4g}, "
            f"p-value {self.p_value:.3g} ({self.distribution}{draws})"
        )


@dataclass(frozen=True, repr=False)
class Summary:
    """A fit as a table. It prints as text, and a notebook shows it as HTML."""

    heading: Sequence[str]  # lines
    rows: Sequence[Sequence[str]]  # the first names the columns
    notes: Sequence[str]

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        table = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in self.rows
        ]
        return "\n".join([*self.heading, "", *table, *[""] * bool(self.notes), *self.notes])

    def _repr_html_(self) -> str:
        header, *body = self.rows
        lines = [_cells("th", header)] + [_cells("th", r[:1]) + _cells("td", r[1:]) for r in body]
        table = "".join(f"<tr>{line}</tr>" for line in lines)
        return f"{_paragraph(self.heading)}<table>{table}</table>{_paragraph(self.notes)}"


def _cells(tag: str, texts: Sequence[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _paragraph(lines: Sequence[str]) -> str:
    return f"<p>{'<br>'.join(map(escape, lines))}</p>" if lines else ""
