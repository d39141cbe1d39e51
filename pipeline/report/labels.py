"""Cells and their axes in plain words."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from hawkes_study.measures.cells import AXIS_PREFIX, Cells
from hawkes_study.report.typeset import DAGGER, spaced
from hawkes_study.store.variables import TRUTH_MARK, axis_name
from hawkes_study.wording import exact

DAGGER_NOTE = f"{DAGGER} marks a start that uses the true parameters, which real users do not have."
# What a table may be laid out by, beside axes. No axis has a name that begins with a colon.
CELL, PARAMETER, MEASURE, METHOD = ":cell", ":parameter", ":measure", ":method"
TEST, STATISTIC = ":test", ":statistic"

HEADINGS = {"parameter_set": "set", "sample_size": "n", "fit_model": "fitted model", MEASURE: ""}
PHRASES = {
    **dict.fromkeys(["parameter_set", "estimator", PARAMETER, MEASURE, METHOD, TEST], "{}"),
    STATISTIC: "{}",
    CELL: "cell {}",
    "start": "{} start",
    "fit_model": "{} model",
    "around": "around {}",
    "best_of": "best of {}",
    "coordinates": "{} coordinates",
}
METHODS = {
    "wald": "Wald",
    "robust": "robust Wald",
    "lr": "likelihood ratio",
    "profile": "profile likelihood",
    "bootstrap": "bootstrap",
}
COMPONENTS = {
    "bid_ask": "bid-ask",
    **{name: f"extended {name}" for name in ("I", "II", "III", "IV", "V")},
    **{name: f"rate-by-{name}" for name in ("source", "target", "pair")},
    "log_uniform": "log-uniform",
    "bfgs": "BFGS",
    "lbfgsb": "L-BFGS-B",
    "nelder_mead": "Nelder-Mead",
    "trust_region": "trust region",
    "poisson": "Poisson",
    "u_shaped_poisson": "U-shaped Poisson",
    "mixed_poisson": "mixed Poisson",
    "compound_cox": "compound Cox",
    "ordered_probit": "ordered probit",
}


class Labels:
    """Names cells in words, such as "true beta = 400, n = 5,000, BFGS".

    Attributes:
        axes: The axes, in the order in which a label names them.
        given: Each cell's value on each axis.
        effective: The same, but blank for a start that the estimator ignores.
    """

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        order = ["parameter_set", *cells.true_axes, *cells.scenario_axes, "estimator"]
        order += [axis for axis in cells.names if axis not in cells.start_axes] + cells.names
        self.axes = [a for a in dict.fromkeys(order) if a in cells.names and a != TRUTH_MARK]
        self.given, self.effective = map(self._completed, [cells.axes, cells.effective_axes])
        numbers = self.given.select_dtypes(float)
        self._digits = {axis: _enough_digits(column) for axis, column in numbers.items()}

    def _completed(self, axes: pd.DataFrame) -> pd.DataFrame:
        """The axes, with daggers on starts that use the truth, and true values filled in."""
        cells = self._cells
        truths = cells.truths.rename(columns=axis_name)
        table = axes[self.axes].fillna(truths[cells.true_axes])
        if "start" in table:
            table["start"] = table["start"].mask(cells.uses_truth, table["start"] + DAGGER)
        return table.assign(**{CELL: cells.numbers})

    def axes_that_differ(self, cells: Any, among: Iterable[str] | None = None) -> list[str]:
        """The axes that it takes to tell these cells apart, chosen from all or from `among`."""
        table = self.effective.loc[pd.unique(np.asarray(cells))]
        started = table[self._cells.uses_start[self._cells.positions(table.index)]]
        chosen = set(self.axes if among is None else among)
        axes = [
            axis
            for axis in self.axes
            if axis in chosen
            and (started if axis in self._cells.start_axes else table)[axis].nunique(False) > 1
        ]
        if "parameter_set" in axes:
            # A set's name stands for its true values, and for model options that other sets lack.
            blank = table[axes].isna() | (table[axes] == "")
            options = {
                axis for axis in self._cells.scenario_axes if axis in axes and blank[axis].any()
            }
            implied = {*self._cells.true_axes, *options} - {"fit_model", self._cells.size_axis}
            within = table.groupby("parameter_set")[axes].nunique(dropna=False).max()
            axes = [axis for axis in axes if axis not in implied or within[axis] > 1]
        # Cells of different runs may differ in something that is no axis, such as the seed.
        are_alike = table.duplicated(axes).any() if axes else len(table) > 1
        return [*axes, CELL] if among is None and are_alike else axes

    def __call__(self, cell: int, axes: Iterable[str]) -> str:
        """The label of one cell, from these axes. Those that do not apply to it are left out."""
        phrases = (self.phrase(axis, self.effective.at[cell, axis]) for axis in axes)
        return ", ".join(filter(None, phrases))

    def of_cells(self, cells: Any, axes: Iterable[str] | None = None) -> list[str]:
        """A label for each cell, from these axes: by default those that tell the cells apart."""
        shown = self.axes_that_differ(cells) if axes is None else list(axes)
        table = self.effective.loc[list(cells), shown]
        phrases = []
        for axis in shown:
            places, values = pd.factorize(table[axis], use_na_sentinel=False)
            phrases.append(np.array([self.phrase(axis, v) for v in values], object)[places])
        return [
            ", ".join(filter(None, parts)) for _, *parts in zip(table.index, *phrases, strict=True)
        ]

    def keys(self, table: pd.DataFrame, axes: Iterable[str] | None = None) -> pd.DataFrame:
        """The axes of each row's cell: by default those that tell the table's cells apart."""
        shown = self.axes_that_differ(table["cell"]) if axes is None else list(axes)
        return self.effective.loc[table["cell"], shown].set_axis(table.index)

    def heading(self, axis: str) -> str:
        name = spaced(unquote(axis.removeprefix(AXIS_PREFIX).removeprefix(":")))
        return f"true {name}" if axis in self._cells.true_axes else HEADINGS.get(axis, name)

    def value(self, axis: str, value: Any) -> str:
        """An axis's value as text, to stand under the axis's heading."""
        if axis in self._digits:
            value = float(f"{value:.{self._digits[axis]}g}") if value % 1 else value
        text = str(value) if axis == CELL else exact(value)
        if axis == PARAMETER:
            return spaced(text)
        if axis == METHOD:
            return METHODS.get(text, text)
        names_component = axis in ("start", "around", "estimator", "fit_model")
        return COMPONENTS.get(text, text) if names_component else text

    def phrase(self, axis: str, value: Any) -> str:
        """An axis's value as text that can stand alone, such as "n = 500"."""
        if not (text := self.value(axis, value)) or (axis, text) == ("start", "multistart"):
            return text
        if axis in PHRASES and axis not in self._cells.true_axes:
            return PHRASES[axis].format(text)
        return f"{self.heading(axis)} = {text}"


def _enough_digits(column: "pd.Series[float]") -> int:
    """The significant digits that tell the column's values apart, from 6 up.

    A range gives values such as 642.424242424, which would be too long in full.
    """
    values = column.dropna().unique()
    enough = (n for n in range(6, 10) if len({f"{value:.{n}g}" for value in values}) == len(values))
    return next(enough, 10)
