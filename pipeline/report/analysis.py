"""The measures that apply to a study, each computed once for the tables, figures and findings."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.kernels.arrays import Integers
from hawkes_study.measures.accuracy import accuracy_table
from hawkes_study.measures.convergence import convergence_table
from hawkes_study.measures.fits import Fits
from hawkes_study.measures.inference import interval_table, rejection_table, statistic_table
from hawkes_study.measures.power import PowerCurve, power_curves
from hawkes_study.measures.scaling import slopes_of
from hawkes_study.measures.selection import selection_table
from hawkes_study.measures.strategies import leaders, paired_table, strategy_table
from hawkes_study.report.labels import Labels
from hawkes_study.report.published import with_published_rates, with_published_table

GUESS = "beta0"  # users cannot know which value is good, so strategies are judged over all of them


class Analysis:
    """A table that does not apply is empty."""

    def __init__(self, results: xr.Dataset, **settings: float | None) -> None:
        self.fits = Fits(results, **settings)
        self.results, self.cells = results, self.fits.cells
        self.label = Labels(self.cells)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        return with_published_table(accuracy_table(self.fits), self.results)

    @cached_property
    def convergence(self) -> pd.DataFrame:
        return with_published_rates(convergence_table(self.fits), self.results)

    @cached_property
    def paired(self) -> pd.DataFrame:
        return paired_table(self.fits)

    @cached_property
    def strategies(self) -> pd.DataFrame:
        return strategy_table(self.fits, over=[GUESS])

    @cached_property
    def slopes(self) -> pd.DataFrame:
        """Only of three sizes or more, where a straight line can be wrong."""
        size = self.cells.size_axis
        if size is None or self.cells.axes[size].nunique() < 3:
            return pd.DataFrame()
        table = slopes_of(self.fits, self.accuracy)
        return table[table["sizes"] > 2]

    @cached_property
    def selection(self) -> pd.DataFrame:
        has_rivals = "fit_model" in self.cells.axes or any(
            s.get("restriction") for s in self.cells.specs
        )
        return selection_table(self.fits) if has_rivals else pd.DataFrame()

    @cached_property
    def tests(self) -> pd.DataFrame:
        return rejection_table(self.fits)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        return interval_table(self.fits)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        return statistic_table(self.fits)

    @cached_property
    def power_curves(self) -> list[PowerCurve]:
        return list(power_curves(self.tests, self.cells)) if len(self.tests) else []

    @cached_property
    def leading(self) -> Integers:
        """The positions of each scenario's best cell, where it has true values and estimates."""
        rows = leaders(self.fits)
        usable = self.fits.has_truth & (self.fits.converged.sum(axis=1) > 1)
        return np.compress(usable[rows], rows)

    @cached_property
    def leading_accuracy(self) -> pd.DataFrame:
        return self.accuracy[self.accuracy["cell"].isin(self.cells.numbers[self.leading])]

    @cached_property
    def criterion(self) -> str:
        """The rate by which cells are judged."""
        return "success" if self.fits.has_truth.any() else "reached_maximum"

    @cached_property
    def sweep(self) -> str | None:
        """The numeric option of a start or estimator that takes the most values, if any varies."""
        options = self.cells.axes[self.cells.strategy_axes].select_dtypes("number")
        counts = {str(axis): n for axis, n in options.nunique().items() if n > 1}
        return GUESS if GUESS in counts else max(counts, key=counts.__getitem__, default=None)

    def strategy(self, cell: int) -> str:
        """The name of a row of `strategies`."""
        return self.label(cell, self._strategy_axes)

    @cached_property
    def _strategy_axes(self) -> list[str]:
        axes = [axis for axis in self.cells.strategy_axes if axis != GUESS]
        return self.cells.varying(axes, self.strategies["cell"])

    def names(self, cells: Any) -> list[str]:
        """The shortest labels that tell these cells apart."""
        axes = self.cells.varying(self.cells.names, cells) or None
        return [self.label(cell, axes) for cell in cells]


def analysis_of(results: xr.Dataset | Analysis, **settings: float) -> Analysis:
    return results if isinstance(results, Analysis) else Analysis(results, **settings)
