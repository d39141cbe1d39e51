"""Numbers and cells in words."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd


def figure(value: float, digits: int = 4) -> str:
    """A number to this many significant digits, with no exponent unless it is extreme."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    return f"{value:.{max(0, digits - 1 - power)}f}" if -6 <= power < 7 else scientific


def varying(table: pd.DataFrame, axes: Iterable[str]) -> list[str]:
    """The axes that tell the table's rows apart."""
    return [axis for axis in axes if table[axis].nunique(dropna=False) > 1]


def describe(row: Mapping[Any, Any], axes: Iterable[str]) -> str:
    """Such as "beta = 400, sample_size = 5000". Axes that do not apply are left out."""
    values = {axis: axis_text(row[axis]) for axis in axes}
    return ", ".join(f"{axis} = {text}" for axis, text in values.items() if text)


def axis_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if pd.isna(value) else f"{value:.10g}"
