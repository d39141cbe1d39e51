"""A study's fits, each judged once for all the measures."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from hawkes_study.checks import InputError, number, positive
from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.measures.cells import Cells, positions_by_code
from hawkes_study.store.read import study_of
from hawkes_study.store.variables import DERIVED, FIT, Status, array_name

EVERY_CELL = slice(None)
ESTIMATES_PER_SLAB = 1_000_000  # estimates in memory at once
TOLERANCE = 0.01  # in log-likelihood: about a seventh of a standard error from the maximum
# The most log-likelihood that a true peak gains when one parameter may cross its bound. That is ten
# times the usual gain, so a fit that gains more has diverged.
MAX_GAIN = 5


class Fits:
    """A study's results, with the verdicts on each fit that several measures share.

    Arrays are [cell, replication] unless they say otherwise. A setting that is not given is the
    study's own.
    """

    def __init__(
        self,
        results: xr.Dataset,
        success_threshold: float | None = None,
        confidence: float | None = None,
        tolerance: float | None = None,
    ) -> None:
        if not isinstance(results, xr.Dataset) or "estimate" not in results:
            raise InputError(f"measures take the Dataset of open_results, not {results!r:.60}")
        for dimension in {"cell", "replication", "parameter", "quantity"} - set(results.dims):
            raise InputError(f"select {dimension} by a list, so that it stays a dimension")
        study = study_of(results)
        threshold = study["success_threshold"] if success_threshold is None else success_threshold
        level = study["confidence"] if confidence is None else confidence
        self.success_threshold = positive("success_threshold", threshold)
        self.confidence = number("confidence", level, 0.5, 0.999999)
        self.test_level = round(1 - self.confidence, 12)
        self.tolerance = positive("tolerance", TOLERANCE if tolerance is None else tolerance)
        self.results, self.cells = results, Cells(results)
        self.status = results["status"].values
        self.finished: Flags = self.status != Status.PENDING
        self.converged: Flags = self.status == Status.CONVERGED
        self.fitted: Flags = self.converged | (self.status == Status.NOT_CONVERGED)
        self.has_truth: Flags = np.isfinite(results["true"].values).any(axis=1)

    def values(self, name: str, rows: slice = EVERY_CELL) -> Floats:
        """A variable, NaN where there was no fit."""
        return np.where(self.fitted[rows], self.results[name].values[rows], np.nan)

    def slabs(self) -> Iterator[slice]:
        """Slices of a few cells each, so that memory does not grow with the study."""
        cells, replications = self.status.shape
        step = max(1, ESTIMATES_PER_SLAB // (replications * self.results.sizes["parameter"]))
        return (slice(first, first + step) for first in range(0, cells, step))

    def stored(self, name: str) -> Floats:
        """A statistic's values: all NaN if it was never computed, and so is not in the store."""
        return (
            self.results[name].values
            if name in self.results
            else np.full(self.status.shape, np.nan)
        )

    def with_derived(self, name: str, rows: Any, statistic: str = FIT) -> Floats:
        """[cell, replication, parameter and then quantity], as stored."""
        keys = (array_name(statistic, prefix + name) for prefix in ("", DERIVED))
        return np.concatenate([self.results[key].variable[rows].values for key in keys], axis=2)

    def by_parameter(self, name: str, rows: Any, statistic: str = FIT) -> Floats:
        """[cell, parameter and then quantity, replication], over the fits that converged."""
        stored = self.with_derived(name, rows, statistic)
        values = np.where(self.converged[rows, :, None], stored, np.nan)
        return np.ascontiguousarray(values.swapaxes(1, 2))

    @cached_property
    def names(self) -> list[str]:
        return [*self.results["parameter"].values, *self.results["quantity"].values]

    @cached_property
    def true(self) -> Floats:
        """[cell, parameter and then quantity]"""
        return np.hstack([self.results["true"].values, self.results["derived_true"].values])

    @cached_property
    def owned(self) -> Flags:
        """[cell, parameter and then quantity]: those that the cell's fitted model has."""
        return self.cells.owns(self.names) | np.isfinite(self.true)

    @cached_property
    def judged(self) -> Flags:
        """The replications that count towards the success rate: finished, and with true values."""
        return self.finished & self.has_truth[:, None]

    @cached_property
    def relative_errors(self) -> Floats:
        """The root mean square of each fit's relative errors, over its parameters.

        A parameter whose true value is 0 contributes its plain error.
        """
        sizes = np.empty(self.status.shape)
        for rows in self.slabs():
            true = self.results["true"].values[rows, None, :]
            estimates = self.results["estimate"].variable[rows].values
            with np.errstate(all="ignore"):
                errors = np.where(np.isnan(true), 0, (estimates - true) / np.where(true, true, 1))
                sizes[rows] = np.sqrt((errors**2).sum(axis=2) / np.isfinite(true).sum(axis=2))
        return np.where(np.isfinite(sizes), sizes, np.nan)

    @cached_property
    def succeeded(self) -> Flags:
        return self.converged & (self.relative_errors < self.success_threshold)

    @cached_property
    def shortfall(self) -> Floats:
        """How far each log-likelihood is below its path's maximum; NaN if that is unknown.

        Without an exact estimator, the best of two or more fits to the path stands in for it.
        """
        values, exact = self.values("log_likelihood"), self.values("max_log_likelihood")
        # An estimator that converges without a log-likelihood, as by moments, claims no maximum.
        claims = np.sum(self.converged & np.isnan(values), axis=1, keepdims=True) == 0
        values[~np.isfinite(values)] = -np.inf
        attempted = claims & self.finished & (self.status != Status.SIMULATION_FAILED)
        shortfall = np.full(values.shape, np.nan)
        for rows in positions_by_code(self.cells.scenarios):
            maximum = np.fmax.reduce(exact[rows])
            rivals = rows[np.unique(self.cells.fits[rows], return_index=True)[1]]
            best = np.where(
                (self.fitted[rivals] & claims[rivals]).sum(axis=0) > 1,
                values[rows].max(axis=0),
                np.nan,
            )
            maximum = np.where(np.isfinite(maximum), maximum, best)
            maximum[np.isinf(maximum)] = np.nan
            shortfall[rows] = np.where(attempted[rows], maximum - values[rows], np.nan)
        return shortfall

    @cached_property
    def compared(self) -> Flags:
        """The fits that count towards the rate of `reached`: their path's maximum is known."""
        return ~np.isnan(self.shortfall)

    @cached_property
    def reached(self) -> Flags:
        """Whether a fit is at the maximum, or at a slightly higher peak outside the bounds."""
        reached = np.abs(self.shortfall) <= self.tolerance
        plausible = -MAX_GAIN * self.results.sizes["parameter"]
        above = self.converged & ~reached & (plausible < self.shortfall) & (self.shortfall < 0)
        for rows in self.slabs():
            # A fit has standard errors only where the likelihood curves down, as at a peak.
            if above[rows].any():
                errors = self.results["std_error"].variable[rows].values
                reached[rows] |= above[rows] & np.isfinite(errors).any(axis=2)
        return np.asarray(reached)


Results = xr.Dataset | Fits


def fits_of(results: Results, **settings: float | None) -> Fits:
    return results if isinstance(results, Fits) else Fits(results, **settings)
