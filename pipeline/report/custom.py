"""A table for a paper, whose rows, columns and measures the user chooses."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import xarray as xr

from hawkes_study.checks import InputError, one_of, unknown, whole
from hawkes_study.measures.cells import AXIS_PREFIX
from hawkes_study.outputs import OutputFolder
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.appendix import unfinished
from hawkes_study.report.csv_files import as_csv
from hawkes_study.report.entries import MCSE, plain, title
from hawkes_study.report.formats import Table, as_latex, as_markdown, as_text
from hawkes_study.report.labels import (
    CELL,
    DAGGER_NOTE,
    MEASURE,
    METHOD,
    PARAMETER,
    STATISTIC,
    TEST,
)
from hawkes_study.report.layout import MAX_COLUMNS, crossed, stacked
from hawkes_study.report.typeset import DAGGER

Names = str | Iterable[str]  # a list, or one text with commas

# The measures of estimates, tests, intervals and statistics, unless the user names others.
DEFAULTS = (
    ("true", "mean", "std"),
    ("rejection_rate",),
    ("coverage", "mean_length"),
    ("mean", "std"),
)
DIMENSIONS = (TEST, STATISTIC, METHOD, PARAMETER)  # that a table of measures may have, beside cells
MAX_ENTRIES, MAX_TABLE_COLUMNS = 200_000, 200


@dataclass(frozen=True, eq=False, repr=False)
class PaperTable:
    """What `make_table` gives. It prints as plain text, and shows as a table in a notebook."""

    numbers: pd.DataFrame  # under the names that the CSV files use
    _table: Table
    _label: str

    def to_latex(self) -> str:
        """For a paper that loads booktabs. With a caption or a label, it is a float."""
        return as_latex(self._table, self._label)

    def to_markdown(self) -> str:
        return as_markdown(self._table)

    def to_csv(self) -> str:
        """The numbers, under a header of one line."""
        names = [" ".join(filter(None, map(_plain_name, key))) for key in self.numbers.columns]
        flat = self.numbers.set_axis(names, axis=1)
        return as_csv(
            flat.reset_index(drop=flat.index.names == [""], allow_duplicates=True)
        ).decode()

    def save(self, file: str | os.PathLike[str]) -> Path:
        """Write it as .tex, .md or .csv. Returns the file, which is NAME.new.EXT if NAME is yours."""
        path = Path(file).expanduser()
        text = self.writers[one_of("file ending", path.suffix.lower(), self.writers)]()
        return OutputFolder(path.parent).write(path.name, text.encode())

    @property
    def writers(self) -> dict[str, Callable[[], str]]:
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
    """A table for a paper. By default it has the layout of Lee and Seo's Table 1.

    Nothing is averaged: whatever varies and is not in `rows` or `columns` gets a place of its own.

    Args:
        results: What `open_results` gives, or a selection of it.
        rows: What goes down the table, from the outside in: the grid's axes, "parameter" and
            "measure", and for tests, intervals and statistics "test", "method" and "statistic".
        columns: The same, for what goes across.
        measures: Columns of the study's CSV files, such as "bias", "rmse" or "success_rate".
        parameters: Parameters or derived quantities. By default, every parameter.
        digits: Decimals of every number, with rates as fractions. By default each measure has a few
            significant digits, and rates are in percent.
        mcse: Whether Monte Carlo standard errors follow in brackets.
        caption: Plain text.
        label: For LaTeX's `\\\\ref`.
        **settings: `success_threshold`, `confidence` and `tolerance`.

    Example:
        >>> make_table(results, "sample_size", "estimator", ["bias", "rmse"], "beta").save("t.tex")
    """
    if digits is not None:
        digits = whole("digits", digits, 0, 15)
    if not re.fullmatch(r"[\w:.+/-]*", label, re.ASCII):
        raise InputError(f"a label may hold only ASCII letters, digits and _:.+/-, not {label!r}")
    analysis = Analysis(results, **settings)
    down, across, measures = _names(rows), _names(columns), _names(measures)
    table, measures = _source(analysis, measures, down + across)
    table = _of_parameters(analysis, table, _names(parameters))
    keys = _keys(analysis, table)
    down, across = _placed(analysis, keys, down, across, len(measures))
    keys = keys[[name for name in down + across if name != MEASURE]]
    _require_readable(keys, down, across, len(measures))

    texts = {title(name): _entries(table, name, digits, mcse) for name in measures}
    wanted = [f"{name}{end}" for name in measures for end in ["", MCSE][: 1 + mcse]]
    values = table.filter(wanted).astype(float)
    values = values if digits is None else values.round(digits)
    frame = crossed(analysis.label, stacked(keys, texts), down, across)
    # Errors are columns of their own there, so the measure needs a place.
    named = across + [MEASURE] * (MEASURE not in down + across)
    numbers = crossed(None, stacked(keys, values.to_dict("list")), down, named)
    notes = ["Monte Carlo standard errors are in brackets."] * mcse + unfinished(analysis)
    notes += [DAGGER_NOTE] * ("start" in keys and DAGGER in "".join(keys["start"]))
    return PaperTable(numbers, Table(frame, caption, " ".join(notes)), label)


def _names(given: Names) -> list[str]:
    """Commas part them, except within the brackets of a name such as alpha[0,1]."""
    texts = re.split(r",(?![^\[(]*[\])])", given) if isinstance(given, str) else given
    return list(dict.fromkeys(filter(None, (str(text).strip() for text in texts))))


def _sources(analysis: Analysis) -> Iterator[pd.DataFrame]:
    yield analysis.accuracy
    yield analysis.convergence
    yield analysis.tests
    yield analysis.intervals
    yield analysis.selection
    yield analysis.statistics
    of_fits = analysis.convergence.columns.difference(analysis.accuracy.columns)
    yield analysis.accuracy.merge(analysis.convergence[["cell", *of_fits]])


def _source(
    analysis: Analysis, measures: list[str], placed: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The first table of measures that has all of these, and the measures."""
    known: dict[str, None] = {}
    needed = {f":{name}" for name in placed if name not in analysis.cells.names} & set(DIMENSIONS)
    for table in _sources(analysis):
        axes = {
            name if name in table and f"{AXIS_PREFIX}{name}" not in table else AXIS_PREFIX + name
            for name in analysis.cells.names
        }
        own = [str(name) for name in table.select_dtypes("number") if name not in {"cell", *axes}]
        known |= dict.fromkeys(own)
        chosen = measures or next((list(each) for each in DEFAULTS if set(each) <= set(own)), [])
        if chosen and set(chosen) <= set(own) and all(name[1:] in table for name in needed):
            return table, chosen
    for name in measures:
        if name not in known:
            raise unknown("measure", name, [k for k in known if not k.endswith(MCSE)])
    by = f" by {', '.join(sorted(name[1:] for name in needed))}" * bool(needed)
    raise InputError(f"none of this study's CSV files has {', '.join(measures) or 'a measure'}{by}")


def _of_parameters(analysis: Analysis, table: pd.DataFrame, chosen: list[str]) -> pd.DataFrame:
    """Their rows, in the order given."""
    if "parameter" not in table:
        if chosen:
            raise InputError("these measures are of whole fits, so parameters cannot be chosen")
        return table
    for name in chosen:
        one_of("parameter", name, list(table["parameter"].unique()))
    names = chosen or analysis.results["parameter"].values
    return pd.concat([table[table["parameter"] == name] for name in names])


def _keys(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    """All that may label each of the table's rows."""
    keys = analysis.label.given.loc[table["cell"]].reset_index(drop=True)
    has_axis = set(analysis.cells.names) - {
        c.removeprefix(AXIS_PREFIX) for c in table if AXIS_PREFIX in c
    }
    own = [name for name in DIMENSIONS if name[1:] in table and name[1:] not in has_axis]
    return keys.assign(**{name: table[name[1:]].to_numpy() for name in own})


def _placed(
    analysis: Analysis, keys: pd.DataFrame, rows: list[str], columns: list[str], measures: int
) -> tuple[list[str], list[str]]:
    """The keys that go down and across: those that the user names, and then all others that vary."""
    words = {AXIS_PREFIX + axis: axis for axis in analysis.label.axes}
    words = (
        {axis: axis for axis in analysis.label.axes}
        | {str(name)[1:]: str(name) for name in [*keys, MEASURE] if str(name).startswith(":")}
        | {word: axis for word, axis in words.items() if word in rows + columns}
    )
    down, across = (
        [words[one_of("axis", name, words)] for name in side] for side in (rows, columns)
    )
    if both := set(down) & set(across):
        raise InputError(f"{both.pop().lstrip(':')} cannot be in both the rows and the columns")
    outer: list[str] = []
    for name in [*analysis.label.axes, *keys.columns.intersection(DIMENSIONS[:-1]), CELL]:
        placed = [key for key in outer + down + across if key != MEASURE] + [PARAMETER] * (
            PARAMETER in keys
        )
        if name not in placed and _count(keys, [*placed, name]) > _count(keys, placed):
            outer.append(name)
    down = outer + down
    count = _count(keys, [PARAMETER]) if PARAMETER in keys else 0
    if PARAMETER not in down + across and (count > 1 or (count and not across)):
        if across or count > MAX_COLUMNS:
            down.insert(len(outer) if across else len(down), PARAMETER)
        else:
            across = [PARAMETER]
    if MEASURE not in down + across and (measures > 1 or not down or not across):
        (down if across == [PARAMETER] or (across and not down) else across).append(MEASURE)
    return down, across


def _count(keys: pd.DataFrame, names: Sequence[str]) -> int:
    """Of the distinct combinations of these keys."""
    present = [name for name in dict.fromkeys(names) if name in keys]
    return len(keys[present].drop_duplicates()) if present else 1


def _require_readable(
    keys: pd.DataFrame, down: list[str], across: list[str], measures: int
) -> None:
    height, width = (
        _count(keys, side) * (measures if MEASURE in side else 1) for side in (down, across)
    )
    if width > MAX_TABLE_COLUMNS or height * width > MAX_ENTRIES:
        raise InputError(
            f"the table would have {height:,} rows and {width:,} columns, and may have {MAX_ENTRIES:,} "
            f"entries in {MAX_TABLE_COLUMNS} columns: select cells or parameters first"
        )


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
