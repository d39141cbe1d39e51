"""Arrange entries in rows and columns, under labels in plain words."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hawkes_study.kernels.arrays import Integers
from hawkes_study.report.labels import MEASURE, METHOD, PARAMETER, Labels

Entries = Mapping[str, Sequence[Any]]  # each measure's column of entries, by its title

ENTRY = ":entry"
MAX_COLUMNS = 12  # of parameters side by side. More go down the page


def listing(label: Labels, keys: pd.DataFrame, entries: Entries) -> pd.DataFrame:
    """A table with a row for each row of `keys`, and a column for each title that has any entry."""
    index = _index(keys, label.value, label.heading)
    return pd.DataFrame({k: list(column) for k, column in entries.items() if any(column)}, index)


def by_parameter(
    label: Labels,
    table: pd.DataFrame,
    entries: Entries,
    axes: Sequence[str] | None = None,
    by_method: bool = False,
) -> pd.DataFrame:
    """The paper's layout: parameters side by side, and the measures in rows under each cell.

    Args:
        label: What names the cells.
        table: Measures, with the columns `cell` and `parameter`.
        entries: What to show for each of its rows.
        axes: The axes that label a cell: by default those that tell the cells apart.
        by_method: Whether the table's `method` tells its rows apart too.
    """
    keys = label.keys(table, axes)
    if by_method:
        keys.insert(0, METHOD, table["method"])
    long = stacked(keys.assign(**{PARAMETER: table["parameter"]}), entries)
    long, outer = long[long[ENTRY] != ""], list(keys.columns)
    measure = [MEASURE] * (len(entries) > 1 or not outer)
    if table["parameter"].nunique() <= MAX_COLUMNS:
        return crossed(label, long, [*outer, *measure], [PARAMETER])
    if not measure and len(keys.drop_duplicates()) <= MAX_COLUMNS:
        return crossed(label, long, [PARAMETER], outer)
    return crossed(label, long, [*outer, PARAMETER], [MEASURE])


def stacked(keys: pd.DataFrame, entries: Entries) -> pd.DataFrame:
    """The entries in long form: a row for each, with its keys and its measure's title."""
    parts = [keys.assign(**{MEASURE: name, ENTRY: list(own)}) for name, own in entries.items()]
    return pd.concat(parts, ignore_index=True)


def crossed(
    label: Labels, long: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]
) -> pd.DataFrame:
    """Pivot the long form of `stacked`, with the keys `rows` down and `columns` across."""
    grid, down, across = _grid(long, rows, columns, "")
    header = _index(across, label.phrase, lambda _: "")
    return pd.DataFrame(grid, _index(down, label.value, label.heading), header, object)


def crossed_numbers(
    long: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]
) -> pd.DataFrame:
    """The same for entries that are numbers, under the names that the CSV files use."""
    grid, *sides = _grid(long, rows, columns, np.nan)
    index, header = (
        _index(k, lambda _, value: value, lambda name: name.lstrip(":")) for k in sides
    )
    return pd.DataFrame(grid, index, header, float)


def _grid(
    long: pd.DataFrame, rows: Sequence[str], columns: Sequence[str], blank: str | float
) -> tuple[NDArray[np.object_], pd.DataFrame, pd.DataFrame]:
    """The entries, and the keys of their rows and columns."""
    (down, row_keys), (across, column_keys) = (_ordered(long[list(k)]) for k in (rows, columns))
    grid = np.full((len(row_keys), len(column_keys)), blank, object)
    grid[down, across] = long[ENTRY].to_numpy()
    return grid, row_keys, column_keys


def _ordered(keys: pd.DataFrame) -> tuple[Integers, pd.DataFrame]:
    """Each row's place among the distinct keys, and those keys.

    Numbers are sorted, and texts keep the order in which they first appear.
    """
    ranks = [
        pd.factorize(column, sort=pd.api.types.is_numeric_dtype(column))[0]
        for _, column in keys.items()
    ]
    table = np.column_stack([np.zeros(len(keys), int), *ranks])
    _, firsts, places = np.unique(table, axis=0, return_index=True, return_inverse=True)
    return places.ravel(), keys.iloc[firsts]


def _index(
    keys: pd.DataFrame, text: Callable[[str, Any], Any], heading: Callable[[str], str]
) -> pd.MultiIndex:
    levels = [[text(str(k), value) for value in column.tolist()] for k, column in keys.items()]
    names = [heading(str(name)) for name in keys.columns]
    return pd.MultiIndex.from_arrays(levels or [[""] * len(keys)], names=names or [""])
