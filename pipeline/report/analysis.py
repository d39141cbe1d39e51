"""The measures that apply to a study, each computed once for the tables, figures and findings."""

import json
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.kernels.arrays import Flags, Integers
from hawkes_study.measures.accuracy import accuracy_table
from hawkes_study.measures.convergence import convergence_table
from hawkes_study.measures.fits import Fits
from hawkes_study.measures.inference import interval_table, rejection_table, statistic_table
from hawkes_study.measures.power import PowerCurve, power_curves
from hawkes_study.measures.scaling import slopes_of
from hawkes_study.measures.selection import selection_table
from hawkes_study.measures.strategies import best_cell_positions, paired_table, strategy_table
from hawkes_study.report import published
from hawkes_study.report.labels import Labels
from hawkes_study.store.catalogue import Record


class Analysis:
    """A study's tables of measures, each computed when it is first needed.

    A table that does not apply to the study is empty. Sets of cells are given by their numbers.
    """

    def __init__(self, results: xr.Dataset, **settings: float | None) -> None:
        self.fits = Fits(results, **settings)
        self.results, self.cells = results, self.fits.cells
        self.label = Labels(self.cells)

    @cached_property
    def runs(self) -> list[Record]:
        """The config, machine and versions of each run that has added to the store."""
        return list(json.loads(self.results.attrs["provenance"]))

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        table, quoted = accuracy_table(self.fits), pd.concat([self.table1, self.table4])
        if quoted.empty:
            return table
        columns = ["cell", "parameter", "published_mean", "published_std"]
        return table.merge(quoted[columns], how="left")

    @cached_property
    def convergence(self) -> pd.DataFrame:
        table = convergence_table(self.fits)
        if len(self.figure4):
            table["published_success_rate"] = table["cell"].map(self.figure4)
        return table

    @cached_property
    def table1(self) -> pd.DataFrame:
        return published.table1(self.cells)

    @cached_property
    def table4(self) -> pd.DataFrame:
        return published.table4(self.cells)

    @cached_property
    def figure4(self) -> "pd.Series[float]":
        return published.figure4(self.fits)

    @cached_property
    def paired(self) -> pd.DataFrame:
        return paired_table(self.fits) if self.compares_methods else pd.DataFrame()

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """The strategies, pooled over start values such as beta0, which users must guess."""
        if not self.compares_methods:
            return pd.DataFrame()
        return strategy_table(self.fits, over=self.cells.start_value_axes)

    @cached_property
    def slopes(self) -> pd.DataFrame:
        """The slopes of RMSE, for series of three sizes or more: any two points fit a line."""
        size = self.cells.size_axis
        if size is None or self.cells.axes[size].nunique() < 3:
            return pd.DataFrame()
        table = slopes_of(self.fits, self.accuracy)
        return table[table["sizes"] > 2]

    @cached_property
    def selection(self) -> pd.DataFrame:
        restrictions = {tuple(spec.get("restriction") or ()) for spec in self.cells.specs}
        has_rivals = "fit_model" in self.cells.axes or len(restrictions) > 1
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
        tests = self.without_repeats(self.tests)
        return list(power_curves(tests, self.cells)) if len(tests) else []

    @cached_property
    def distinct_cells(self) -> Integers:
        """The cells, without any that only repeat the fits of an earlier one."""
        return np.asarray(self.cells.numbers[np.unique(self.cells.fits, return_index=True)[1]])

    @cached_property
    def best_cells(self) -> Integers:
        """Each scenario's best cell, if at least two of its fits converged."""
        rows = best_cell_positions(self.fits)
        return np.asarray(self.cells.numbers[rows[self.fits.converged[rows].sum(axis=1) > 1]])

    @cached_property
    def well_specified(self) -> Integers:
        """The cells whose fitted model is the simulated one, with no false restriction."""
        is_simulated = np.array([not spec["fit_model"] for spec in self.cells.specs])
        return np.asarray(self.cells.numbers[is_simulated & self.fits.has_truth])

    @cached_property
    def compares_methods(self) -> bool:
        """Whether some paths are fitted with one model in more than one way."""
        return len(self.distinct_cells) > len(set(self.cells.scenarios))

    @cached_property
    def criterion(self) -> str:
        """The rate by which cells are judged: success if there are true values."""
        return "success" if self.fits.has_truth.any() else "reached_maximum"

    @cached_property
    def swept_axis(self) -> str | None:
        """The convergence plot's x axis: a numeric option of a start or estimator that varies.

        Start values such as beta0 are preferred, and then the option with the most values.
        """
        options = self.cells.axes[self.cells.strategy_axes].select_dtypes("number")
        counts = {str(axis): n for axis, n in options.nunique().items() if n > 1}
        guesses = [axis for axis in self.cells.start_value_axes if axis in counts]
        return max(guesses or counts, key=counts.__getitem__, default=None)

    @cached_property
    def strategy_axes(self) -> list[str]:
        """The axes that tell strategies apart, other than start values."""
        axes = set(self.cells.strategy_axes) - set(self.cells.start_value_axes)
        return self.label.axes_that_differ(self.distinct_cells, axes)

    def strategy(self, cell: int) -> str:
        """The name of the cell's way of fitting."""
        return self.label(cell, self.strategy_axes) or self.label(cell, ["estimator"])

    def without_repeats(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table's rows of `distinct_cells`."""
        return table[table["cell"].isin(self.distinct_cells)] if len(table) else table

    def has_rounded_clock(self, cells: Integers) -> Flags:
        """Which of these cells are fitted on a rounded clock."""
        return np.array(
            [bool(self.cells.specs[i].get("resolution")) for i in self.cells.positions(cells)], bool
        )


def analysis_of(results: xr.Dataset | Analysis, **settings: float) -> Analysis:
    return results if isinstance(results, Analysis) else Analysis(results, **settings)


def of_cells(table: pd.DataFrame, cells: Iterable[int]) -> pd.DataFrame:
    """The table's rows of these cells."""
    return table[table["cell"].isin(cells)]
