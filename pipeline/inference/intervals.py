"""Confidence intervals: Wald, robust Wald, profile likelihood and percentile bootstrap."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hawkes_study.checks import InputError, number, one_of
from hawkes_study.inference.bootstrap import Draws, simulated
from hawkes_study.inference.errors import Estimates, require_scores, wald_estimates
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inference.profile_interval import profile_bounds
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models import contract
from hawkes_study.models.model import Data, Model

INTERVAL_METHODS = ("wald", "robust", "profile", "bootstrap")


class Intervals(NamedTuple):
    bounds: Floats  # [parameter and then derived quantity, lower or upper]
    failed: int = 0  # the bootstrap draws that gave no estimate


def check_interval(model: Model, method: str) -> None:
    """Raise `InputError` unless the method gives intervals for this model."""
    one_of("interval method", method, INTERVAL_METHODS)
    if method == "robust":
        require_scores(model)
    elif method == "profile" and not model.has_likelihood:
        raise contract.lacks(model, "log_likelihood(params, data) for profile intervals")


def intervals(fitted: Fitted, method: str, level: float, draws: Draws) -> Intervals:
    check_interval(fitted.model, method)
    quantile = normal_quantile(level)
    if method == "bootstrap":
        return _percentile_intervals(fitted, level, draws)
    if method == "profile":
        none = np.full((len(fitted.model.quantities), 2), np.nan)
        return Intervals(np.vstack([profile_bounds(fitted, quantile), none]))
    return Intervals(wald_bounds(fitted, wald_estimates(fitted, method == "robust"), quantile))


def normal_quantile(level: float) -> float:
    """How many standard errors an interval at this level reaches to each side."""
    if not 0 < number("level", level) < 1:
        raise InputError(f"level must be between 0 and 1, such as 0.95, not {level}")
    return -NormalDist().inv_cdf((1 - level) / 2)


def wald_bounds(fitted: Fitted, estimates: Estimates, quantile: float) -> Floats:
    """The estimates +/- `quantile` standard errors, cut off at the parameters' bounds."""
    bounds: Floats = estimates.values[:, None] + np.outer(estimates.errors, [-quantile, quantile])
    ranges, size = fitted.restriction.ranges.T, len(fitted.names)
    bounds[:size] = bounds[:size].clip(ranges[:, :1], ranges[:, 1:])
    return _widened_where_unidentified(fitted, bounds)


def _percentile_intervals(fitted: Fitted, level: float, draws: Draws) -> Intervals:
    model = fitted.model

    def estimates(data: Data) -> list[float] | None:
        fit = fitted.refit(data)
        if not fit.converged:
            return None
        derived = model.derived_estimates(fit)[0] if fit.unidentified else model.derived(fit.params)
        values = fit.params | dict.fromkeys(fit.unidentified, np.nan) | derived
        return [values.get(name, np.nan) for name in (*model.parameters, *model.quantities)]

    rows = [row for row in simulated(fitted, fitted.fit, estimates, draws) if row is not None]
    bounds = np.full((len(model.parameters) + len(model.quantities), 2), np.nan)
    for j, column in enumerate(np.array(rows).T):
        values = column[~np.isnan(column)]
        if len(values) and values.min() < values.max():
            # The k-th of n values stands at k / (n + 1).
            bounds[j] = np.quantile(values, [(1 - level) / 2, (1 + level) / 2], method="weibull")
    return Intervals(_widened_where_unidentified(fitted, bounds), draws.number - len(rows))


def _widened_where_unidentified(fitted: Fitted, bounds: Floats) -> Floats:
    (unidentified,) = fitted.flags(fitted.fit.unidentified).nonzero()
    bounds[unidentified] = fitted.restriction.ranges.T[unidentified]
    return bounds
