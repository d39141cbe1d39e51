"""Tests of linear equalities: Wald, robust Wald, likelihood ratio, and its bootstrap."""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.checks import InputError, one_of
from hawkes_study.estimators.covariance import FLAT, transformed
from hawkes_study.estimators.equalities import involves
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.restrictions import Restriction, parse_restriction
from hawkes_study.inference.bootstrap import Draws, bootstrap_test, simulated
from hawkes_study.inference.errors import require_scores, wald_covariance
from hawkes_study.inference.fitted import Fitted, maximise
from hawkes_study.inference.results import TestResult
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models import contract
from hawkes_study.models.model import Data, Model

TEST_METHODS = ("wald", "robust", "lr", "bootstrap")
SAME_MAXIMUM = 1e-6  # a smaller likelihood ratio statistic is rounding, and counts as 0


class NotTestable(InputError):
    """The fit's restriction already implies the hypothesis, or contradicts it."""


class NullHypothesis(NamedTuple):
    """What a hypothesis adds to the restriction of a fit."""

    joint: Restriction  # the hypothesis and the fit's restriction together
    rows: Floats  # the further equalities; the first `on_bounds` put a parameter on its bound
    on_bounds: int

    def result(self, text: str, method: str, statistic: float) -> TestResult:
        """The test's result, with the p-value from the chi-square distribution.

        With a parameter on its bound, it is from an equal mixture of two (Self and Liang, 1987).
        """
        from scipy.special import chdtrc

        degrees = range(len(self.rows) - self.on_bounds, len(self.rows) + 1)
        tails = [float(chdtrc(k, statistic) if k else statistic == 0) for k in degrees]
        name = "equal mixture of " * self.on_bounds + " and ".join(f"chi2({k})" for k in degrees)
        return TestResult(text, method, statistic, sum(tails) / len(tails), name)


def checked_null(
    model: Model, hypothesis: Restriction, method: str, restriction: Restriction | None
) -> NullHypothesis:
    """Raise `InputError` unless the method can test the hypothesis on a fit so restricted."""
    one_of("test method", method, TEST_METHODS)
    if method == "robust":
        require_scores(model)
    elif method != "wald" and not model.has_likelihood:
        raise contract.lacks(model, f"log_likelihood(params, data) for the {method} test")
    null = _null(hypothesis, restriction or parse_restriction([], model))
    if idle := [
        name for name in model._unidentified_under(null.joint) if name not in null.joint.fixed
    ]:
        flaw = f"leaves {', '.join(idle)} unidentified"
    else:
        flaw = f"puts {null.on_bounds} parameters on their bounds" if null.on_bounds > 1 else ""
    if flaw and method != "bootstrap":
        raise InputError(
            f"{hypothesis.text!r} {flaw}, so the {method} test has no known null distribution: "
            "use the method bootstrap"
        )
    return null


def _null(hypothesis: Restriction, restriction: Restriction) -> NullHypothesis:
    try:
        joint = hypothesis.joined(restriction)
    except InputError:
        raise NotTestable(
            f"{hypothesis.text!r} contradicts the fit's restriction {restriction.text!r}"
        ) from None
    if joint.count == restriction.count:
        raise NotTestable(f"{hypothesis.text!r} already holds under {restriction.text!r}")
    is_on_bound = joint.is_fixed & (joint.offset == restriction.ranges).any(axis=0)
    bounds = np.column_stack([np.eye(len(joint.offset)), joint.offset])[is_on_bound]
    on_bounds = _extended([], bounds, restriction)
    return NullHypothesis(
        joint, np.array(_extended(on_bounds, joint.rows, restriction)), len(on_bounds)
    )


def _extended(rows: list[Floats], candidates: Floats, restriction: Restriction) -> list[Floats]:
    """The rows, and each candidate that neither they nor the restriction imply."""
    for candidate in candidates:
        more = [*rows, candidate]
        weights = np.array(more)[:, :-1]
        if np.linalg.matrix_rank(weights @ restriction.basis, 1e-11) == len(more):
            rows = more
    return rows


def run_test(fitted: Fitted, hypothesis: Restriction, method: str, draws: Draws) -> TestResult:
    null = checked_null(fitted.model, hypothesis, method, fitted.origin.restriction)
    if method in ("wald", "robust"):
        return null.result(hypothesis.text, method, _wald(fitted, null, method == "robust"))
    restricted = fitted.maximum_under(null.joint)
    statistic = _likelihood_ratio(fitted.maximum, restricted)
    if method == "lr" or statistic == math.inf:
        return null.result(hypothesis.text, method, statistic)

    def ratio(data: Data) -> float:
        model, likelihood = fitted.model, fitted.model.likelihood(data)
        lower = maximise(model, data, likelihood, null.joint, restricted)
        upper = maximise(model, data, likelihood, fitted.origin.restriction, lower)
        return _likelihood_ratio(upper, lower)

    # If the observed statistic is 0, every draw reaches it, so one draw settles the p-value at 1.
    ratios, enough = simulated(fitted, restricted, ratio, draws), math.inf if statistic else 1
    return bootstrap_test(hypothesis.text, method, statistic, ratios, enough)


def _likelihood_ratio(unrestricted: Fit, restricted: Fit) -> float:
    """Twice the difference of the maxima: inf if the hypothesis rules the data out."""
    if not unrestricted.converged:
        return math.nan
    if not restricted.converged and restricted.log_likelihood != -math.inf:
        return math.nan
    statistic = 2 * (unrestricted.log_likelihood - restricted.log_likelihood)
    return 0.0 if statistic < SAME_MAXIMUM else statistic


def _wald(fitted: Fitted, null: NullHypothesis, robust: bool) -> float:
    """d' C^-1 d, for the misses d of the equalities and their covariance C."""
    weights, targets = null.rows[:, :-1], null.rows[:, -1]
    # The data hold nothing against an equality that an unidentified parameter can meet.
    informed = ~involves(weights[:, fitted.flags(fitted.fit.unidentified)])
    misses = (np.where(weights != 0, weights * fitted.point, 0).sum(axis=1) - targets)[informed]
    if not misses.any():
        return 0.0
    covariance = transformed(wald_covariance(fitted, robust), weights[informed])
    if not np.isfinite(covariance).all() or not (covariance.diagonal() > 0).all():
        return math.nan
    errors = np.sqrt(covariance.diagonal())
    scores, correlations = misses / errors, covariance / errors / errors[:, None]
    if np.linalg.eigvalsh(correlations)[0] < FLAT:  # too few scores for so many equalities
        return math.nan
    statistic = float(scores @ np.linalg.solve(correlations, scores))
    if null.on_bounds and informed[0]:
        j = int(weights[0].argmax())
        lowest, highest = fitted.restriction.ranges[:, j]
        if not lowest <= fitted.point[j] <= highest:  # bfgs overshot the bound: that is no evidence
            statistic -= float(scores[0]) ** 2
    return 0.0 if statistic < SAME_MAXIMUM else statistic
