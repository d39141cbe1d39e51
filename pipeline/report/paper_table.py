"""A table for a paper, whose rows, columns and measures the user chooses."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import xarray as xr

from hawkes_study.checks import InputError, one_of, whole
from hawkes_study.outputs import OutputFolder
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.appendix import unfinished
from hawkes_study.report.csv_files import as_csv
from hawkes_study.report.entries import MCSE, plain, title
from hawkes_study.report.formats import TextTable, as_latex, as_markdown, as_text
from hawkes_study.report.labels import (
    DAGGER_NOTE,
    MEASURE,
    PARAMETER,
)
from hawkes_study.report.layout import crossed, crossed_numbers, stacked
from hawkes_study.report.table_plan import TablePlan, plan_table
from hawkes_study.report.typeset import DAGGER, spaced

Names = str | Iterable[str]  # a list, or one text with commas


@dataclass(frozen=True, eq=False, repr=False)
class PaperTable:
    """What `make_table` gives. It prints as plain text, and shows as a table in a notebook.

    Attributes:
        numbers: The entries as a DataFrame of numbers, under the names that the CSV files use.
    """

    numbers: pd.DataFrame  # under the names that the CSV files use
    _table: TextTable
    _label: str

    def to_latex(self) -> str:
        """The table in LaTeX, which needs booktabs. With a caption or a label, it is a float."""
        return as_latex(self._table, self._label)

    def to_markdown(self) -> str:
        """The table in Markdown."""
        return as_markdown(self._table)

    def to_csv(self) -> str:
        """The table's numbers as CSV, under a header of one line."""
        names = [" ".join(filter(None, map(_plain_name, key))) for key in self.numbers.columns]
        flat = self.numbers.set_axis(names, axis=1)
        has_labels = flat.index.names != [""]
        return as_csv(flat.reset_index(drop=not has_labels, allow_duplicates=True)).decode()

    def save(self, file: str | os.PathLike[str]) -> Path:
        """Write the table in the format that the file's ending names: .tex, .md or .csv.

        Returns:
            The file that was written. It is NAME.new.EXT if you wrote or edited NAME.EXT yourself.
        """
        path = Path(file).expanduser()
        text = self.writers[one_of("file ending", path.suffix.lower(), self.writers)]()
        return OutputFolder(path.parent).write(path.name, text.encode())

    @property
    def writers(self) -> dict[str, Callable[[], str]]:
        """The method that gives each format, by its file ending."""
        return {".tex": self.to_latex, ".md": self.to_markdown, ".csv": self.to_csv}

    def __repr__(self) -> str:
        return as_text(self._table)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def make_table(
    results: xr.Dataset,
    rows: Names = (),
    columns: Names = (),
    measures: Names = (),
    parameters: Names = (),
    digits: int | None = None,
    mcse: bool = False,
    caption: str = "",
    label: str = "",
    **settings: float | None,
) -> PaperTable:
    """Make a table for a paper. By default it has the layout of Lee and Seo's Table 1.

    Nothing is averaged: whatever varies and is not in `rows` or `columns` gets a place of its own.
    Each list of names may also be one text with commas.

    Args:
        results: What `open_results` gives, or a selection of it.
        rows: What goes down the table, from the outside in: the grid's axes, "parameter" and
            "measure", and for tests, intervals and statistics "test", "method" and "statistic".
        columns: The same, for what goes across.
        measures: Columns of the study's CSV files, such as "bias", "rmse" or "success_rate". The
            default for estimates is "true", "mean" and "std".
        parameters: Parameters or derived quantities. By default, every parameter.
        digits: Decimals of every number, with rates as fractions. By default each measure has a few
            significant digits, and rates are in percent.
        mcse: Whether Monte Carlo standard errors follow in brackets.
        caption: The caption, as plain text.
        label: The label for references to the table in LaTeX.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A table that prints as text. It has the methods `save`, `to_latex`, `to_markdown` and
        `to_csv`, and its `numbers` as a DataFrame.

    Example:
        The bias and RMSE of beta, by sample size and estimator::

            table = hs.make_table(results, "sample_size", "estimator", ["bias", "rmse"], "beta")
            table.save("beta.tex")
    """
    if digits is not None:
        digits = whole("digits", digits, 0, 15)
    if not re.fullmatch(r"[\w:.+/-]*", label, re.ASCII):
        raise InputError(f"a label may hold only ASCII letters, digits and _:.+/-, not {label!r}")
    analysis = Analysis(results, **settings)
    plan = plan_table(analysis, *map(_names, [rows, columns, measures, parameters]))
    texts = {title(name): _entries(plan.values, name, digits, mcse) for name in plan.measures}
    entries = crossed(analysis.label, stacked(plan.keys, texts), plan.down, plan.across)
    return PaperTable(
        _numbers(plan, digits, mcse),
        TextTable(entries, caption, _note(analysis, plan, mcse)),
        label,
    )


def _note(analysis: Analysis, plan: TablePlan, mcse: bool) -> str:
    """The note under the table. It names a measure or parameter that no heading does."""
    notes = []
    if MEASURE not in plan.down + plan.across:
        notes.append(f"Measure: {title(plan.measures[0]).rstrip('.')}.")
    if "parameter" in plan.values and PARAMETER not in plan.keys:
        notes.append(f"Parameter: {spaced(plan.values['parameter'][0])}.")
    if mcse:
        notes.append("Monte Carlo standard errors are in brackets.")
    if DAGGER in "".join(plan.keys.get("start", "")):
        notes.append(DAGGER_NOTE)
    return " ".join(notes + unfinished(analysis))


def _numbers(plan: TablePlan, digits: int | None, mcse: bool) -> pd.DataFrame:
    """The table's `numbers`. Monte Carlo errors are measures of their own there."""
    endings = ["", MCSE] if mcse else [""]
    values = plan.values.filter([name + end for name in plan.measures for end in endings])
    if digits is not None:
        values = values.round(digits)
    across = plan.across if MEASURE in plan.down + plan.across else [*plan.across, MEASURE]
    long = stacked(plan.keys, {str(name): column.tolist() for name, column in values.items()})
    return crossed_numbers(long, plan.down, across)


def _names(given: Names) -> list[str]:
    """The names as a list. Commas part a text, except within brackets as in alpha[0,1]."""
    texts = re.split(r",(?![^\[(]*[\])])", given) if isinstance(given, str) else given
    return list(dict.fromkeys(filter(None, (str(text).strip() for text in texts))))


def _entries(table: pd.DataFrame, measure: str, digits: int | None, mcse: bool) -> list[str]:
    def texts(name: str) -> list[str]:
        if digits is None or pd.api.types.is_integer_dtype(table[name]):
            return plain(table, name)
        return ["" if pd.isna(value) else f"{value:z.{digits}f}" for value in table[name]]

    if not (mcse and measure + MCSE in table):
        return texts(measure)
    pairs = zip(texts(measure), texts(measure + MCSE), strict=True)
    return [f"{value} ({error})" if value and error else value for value, error in pairs]


def _plain_name(value: str | float) -> str:
    return value if isinstance(value, str) else "" if pd.isna(value) else f"{value:.12g}"
