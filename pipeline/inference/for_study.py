"""What a study asks of a converged fit, as plain floats and arrays.

A bootstrap that cannot simulate its fit, such as an unstable one, gives NaN here.
"""

import math

import numpy as np

from hawkes_study.estimators.fit import Fit, by_name
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.inference.bootstrap import CannotSimulate, Draws
from hawkes_study.inference.errors import wald_estimates
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inference.hypotheses import TEST_METHODS as TEST_METHODS
from hawkes_study.inference.hypotheses import NotTestable as NotTestable
from hawkes_study.inference.hypotheses import checked_null, run_test
from hawkes_study.inference.intervals import INTERVAL_METHODS as INTERVAL_METHODS
from hawkes_study.inference.intervals import check_interval as check_interval
from hawkes_study.inference.intervals import intervals
from hawkes_study.inference.residual_test import observed_statistic, simulated_statistics
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Model


def check_test(
    model: Model, hypothesis: Restriction, method: str, restriction: Restriction | None = None
) -> None:
    """Raise `InputError` unless the method can test the hypothesis on fits so restricted.

    It is a `NotTestable` if the restriction already implies or contradicts the hypothesis.
    """
    checked_null(model, hypothesis, method, restriction)


def p_value(
    fit: Fit, hypothesis: Restriction, method: str, rng: np.random.Generator, draws: int
) -> float:
    """The p-value of the hypothesis, given the fit's restriction. Only a bootstrap draws."""
    try:
        return run_test(Fitted(fit), hypothesis, method, Draws(draws, rng)).p_value
    except CannotSimulate:
        return math.nan


def interval_bounds(
    fit: Fit, method: str, level: float, rng: np.random.Generator, draws: int
) -> Floats:
    """[parameter and then quantity, lower or upper]: NaN where the method gives no interval.

    An unidentified parameter's interval is its whole range, which may be infinite.
    """
    fitted = Fitted(fit)
    try:
        return intervals(fitted, method, level, Draws(draws, rng)).bounds
    except CannotSimulate:
        return np.full((len(fitted.names) + len(fitted.model.quantities), 2), np.nan)


def has_robust_errors(model: Model) -> bool:
    return model._has_scores


def interval_errors(fit: Fit, robust: bool) -> tuple[dict[str, float], dict[str, float]]:
    """The standard errors of Wald intervals, for the parameters and for the derived quantities."""
    fitted = Fitted(fit)
    errors, size = wald_estimates(fitted, robust).errors, len(fitted.names)
    return by_name(fitted.names, errors[:size]), by_name(fitted.model.quantities, errors[size:])


def has_residual_test(model: Model) -> bool:
    return model._has_residual_test


def residual_statistics(fit: Fit, rng: np.random.Generator) -> tuple[float, float]:
    """The residual test's statistic on the data, and on one refitted draw (NaN if that fails)."""
    fitted = Fitted(fit)
    try:
        (drawn,) = simulated_statistics(fitted, Draws(1, rng))
    except CannotSimulate:
        drawn = None
    return observed_statistic(fitted), math.nan if drawn is None else drawn
