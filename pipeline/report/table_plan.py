"""From the names that a user gives, to the rows of measures and the layout of a table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from hawkes_study.checks import InputError, one_of, unknown
from hawkes_study.measures.cells import AXIS_PREFIX
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.entries import MCSE
from hawkes_study.report.labels import CELL, MEASURE, METHOD, PARAMETER, STATISTIC, TEST
from hawkes_study.report.layout import MAX_COLUMNS

# What may tell one cell's rows apart, by the name of its column.
DIMENSIONS = {"test": TEST, "statistic": STATISTIC, "method": METHOD, "parameter": PARAMETER}
# The measures of estimates, tests, intervals and statistics, unless the user names others.
DEFAULTS = (
    ["true", "mean", "std"],
    ["rejection_rate"],
    ["coverage", "mean_length"],
    ["mean", "std"],
)
# What a study must have for these measures to exist.
NEEDED_FOR = {
    "tests": ("rejection_rate", "rejection_low", "rejection_high"),
    "intervals": ("mean_length", "median_length"),
    "statistics": ("quantile_05", "quantile_95"),
    "rival models": ("aic_win_rate", "bic_win_rate"),
}
MAX_ENTRIES, MAX_WIDTH = 200_000, 200


class TablePlan(NamedTuple):
    """What a table shows, and where."""

    values: pd.DataFrame  # with a column for each measure, and any errors
    measures: list[str]
    keys: pd.DataFrame  # the axes and dimensions that place each row of `values`
    down: list[str]  # the keys of the table's rows, from the outside in
    across: list[str]  # and those of its columns


def plan_table(
    analysis: Analysis,
    rows: list[str],
    columns: list[str],
    measures: list[str],
    parameters: list[str],
) -> TablePlan:
    """Find the measures, and lay them out. What varies but is not placed is given a place."""
    dimensions = (set(rows + columns) - set(analysis.cells.names)) & set(DIMENSIONS)
    values, measures = _find_measures(analysis, measures, dimensions)
    values = _of_parameters(analysis, values, parameters).reset_index(drop=True)
    keys = analysis.label.given.loc[values["cell"]].reset_index(drop=True)
    keys = keys.join(values.filter(list(DIMENSIONS)).rename(columns=DIMENSIONS))
    down, across = (_keys_named(names, keys) for names in (rows, columns))
    for name in set(rows) & set(columns):
        raise InputError(f"{name} cannot be in both the rows and the columns")
    down, across = _completed(keys, down, across, len(measures))
    height, width = (
        _count(keys, side) * (len(measures) if MEASURE in side else 1) for side in (down, across)
    )
    if width > MAX_WIDTH or height * width > MAX_ENTRIES:
        raise InputError(
            f"the table would have {height:,} rows and {width:,} columns, and may have "
            f"{MAX_ENTRIES:,} entries in {MAX_WIDTH} columns: select cells or parameters first"
        )
    return TablePlan(values, measures, keys.filter(down + across), down, across)


def _sources(analysis: Analysis) -> Iterator[pd.DataFrame]:
    """The study's tables of measures, without the axes that follow their first column."""

    def bare(table: pd.DataFrame) -> pd.DataFrame:
        return table.drop(columns=table.columns[1 : 1 + len(analysis.cells.names)])

    yield (accuracy := bare(analysis.accuracy))
    yield (convergence := bare(analysis.convergence))
    yield bare(analysis.tests)
    yield bare(analysis.intervals)
    yield bare(analysis.selection)
    yield bare(analysis.statistics)
    yield accuracy.merge(convergence)


def _find_measures(
    analysis: Analysis, measures: list[str], dimensions: set[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The first table that has all of these measures and dimensions, and the measures."""
    known: list[str] = []
    for table in _sources(analysis):
        own = [str(name) for name in table.select_dtypes("number") if name != "cell"]
        known += own
        for chosen in [measures] if measures else DEFAULTS:
            if set(chosen) <= set(own) and dimensions <= set(table.columns):
                return table, chosen
    for name in measures:
        if name not in known:
            for needed, own_measures in NEEDED_FOR.items():
                if name.removesuffix(MCSE) in own_measures:
                    raise InputError(f"these results have no {needed}, so there is no {name}")
            raise unknown("measure", name, dict.fromkeys(k for k in known if not k.endswith(MCSE)))
    by = f" by {', '.join(sorted(dimensions))}" if dimensions else ""
    raise InputError(f"no CSV file of this study has {', '.join(measures) or 'a measure'}{by}")


def _of_parameters(analysis: Analysis, table: pd.DataFrame, chosen: list[str]) -> pd.DataFrame:
    """The table's rows of the chosen parameters, in their order. By default, of all parameters."""
    if "parameter" not in table:
        if chosen:
            raise InputError("these measures are of whole fits, so parameters cannot be chosen")
        return table
    for name in chosen:
        one_of("parameter", name, list(table["parameter"].unique()))
    names = chosen or analysis.results["parameter"].values
    return pd.concat([table[table["parameter"] == name] for name in names])


def _keys_named(names: list[str], keys: pd.DataFrame) -> list[str]:
    """The keys that the user's names stand for.

    An axis that is named like a dimension takes a prefix, as in the CSV files.
    """
    ours = {name: key for name, key in DIMENSIONS.items() if key in keys}
    ours |= {"measure": MEASURE, "cell": CELL}
    axes = [axis for axis in keys.columns if axis not in ours.values()]
    words = {AXIS_PREFIX * (axis in ours) + axis: axis for axis in axes} | ours
    return [words[one_of("axis", name, words)] for name in names]


def _completed(
    keys: pd.DataFrame, down: list[str], across: list[str], measures: int
) -> tuple[list[str], list[str]]:
    """The keys down and across, with all that varies added: by default as in Table 1."""
    outer: list[str] = []
    for name in [*keys.columns.drop([CELL, PARAMETER], errors="ignore"), CELL]:
        placed = [*outer, *down, *across, PARAMETER]
        if _count(keys, [*placed, name]) > _count(keys, placed):
            outer.append(name)
    if PARAMETER in keys and PARAMETER not in down + across:
        if across:
            outer += [PARAMETER] if _count(keys, [PARAMETER]) > 1 else []
        elif _count(keys, [PARAMETER]) > MAX_COLUMNS:
            down = [*down, PARAMETER]
        else:
            across = [PARAMETER]
    down = outer + down
    if MEASURE in down + across or (measures == 1 and down and across):
        return down, across
    if across == [PARAMETER] or (across and not down):
        return [*down, MEASURE], across
    return down, [*across, MEASURE]


def _count(keys: pd.DataFrame, names: Sequence[str]) -> int:
    """The number of distinct combinations of these keys. Names that are no keys are skipped."""
    present = keys.filter(list(set(names)))
    return len(present.drop_duplicates()) if len(present.columns) else 1
