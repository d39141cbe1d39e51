"""The result of a fit, and the questions that it answers."""

from __future__ import annotations

import math
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats

if TYPE_CHECKING:
    import pandas as pd

    from hawkes_study.estimators import Estimator, Own
    from hawkes_study.estimators.restrictions import Hypotheses, Restriction
    from hawkes_study.inference.questions import Questions
    from hawkes_study.inference.results import Summary, TestResult
    from hawkes_study.models.model import Data, Model, Params, Seed

DRAWS = 999
RESIDUAL_DRAWS = 199


class Origin:
    """How a fit was made, so that it can be made again on other data or under a hypothesis."""

    __slots__ = ("data", "estimator", "model", "restriction", "start")

    def __init__(
        self,
        model: Model,
        data: Data,
        estimator: Estimator | Own,
        start: Params | None,
        restriction: Restriction | None,
    ) -> None:
        self.model, self.data, self.estimator = model, data, estimator
        self.start, self.restriction = start, restriction

    def claim(self, fit: Fit) -> Fit:
        """Record this as the origin of a new fit, and return that fit. A copy would cost more."""
        if not isinstance(fit, Fit):
            raise InputError(f"an estimator must return a Fit, not {type(fit).__name__}")
        object.__setattr__(fit, "origin", self)
        return fit

    def __deepcopy__(self, memo: object) -> Origin:
        return self  # copies of a fit share its data

    def __reduce__(self) -> tuple[object, ...]:
        """cloudpickle also takes a model or an estimator that was defined inside a function."""
        import cloudpickle

        parts = self.model, self.data, self.estimator, self.start, self.restriction
        return _unpickled_origin, (cloudpickle.dumps(parts),)


def _unpickled_origin(parts: bytes) -> Origin:
    return Origin(*pickle.loads(parts))


@dataclass(frozen=True)
class Fit:
    """The result of a fit: estimates and standard errors, with tests and intervals on demand.

    Printing it shows its `summary`. The methods, `observations`, `bic` and `robust_std_errors`
    need the model and the data, which a fit from `Model.fit` keeps.

    Attributes:
        params: The estimates by name.
        std_errors: Their standard errors, from the inverse of the observed information. One is
            NaN if its parameter is fixed, on the boundary or unidentified.
        log_likelihood: The log-likelihood at the estimates.
        converged: Whether the estimator met its stopping rule. Tests and intervals need that.
        on_boundary: The parameters whose estimate is at a bound. The other standard errors treat
            them as fixed there.
        unidentified: The parameters that the data cannot determine. Each has one of many values
            that fit equally well.
        evaluations: How often the estimator computed the log-likelihood.
        gradient_evaluations: How often it computed the gradient.
        covariance: The covariance matrix of the estimates, in the order of `params`, or None.
        origin: The model, data, estimator, start and restriction that gave the fit, or None.
        rival: The decay rates and the `log_likelihood` of another peak that fits about as well,
            or None if the search met none.

    Example:
        Ask a fit for a table, an interval and a test::

            fit = model.fit(path)
            print(fit.summary())
            fit.conf_int("profile").loc["beta"]
            fit.test("alpha_w1 = alpha_w2", method="lr").p_value
    """

    params: dict[str, float]
    std_errors: dict[str, float]
    log_likelihood: float
    converged: bool = True
    on_boundary: tuple[str, ...] = ()
    unidentified: tuple[str, ...] = ()
    evaluations: int = 0
    gradient_evaluations: int = 0
    covariance: Floats | None = field(default=None, repr=False, compare=False)
    origin: Origin | None = field(default=None, repr=False, compare=False)
    rival: dict[str, float] | None = field(default=None, repr=False)

    @property
    def free_parameters(self) -> int:
        """The number of parameters, less the number of independent equalities that were imposed."""
        restriction = self.origin and self.origin.restriction
        return len(self.params) - (restriction.count if restriction else 0)

    @property
    def rival_note(self) -> str:
        """The rival peak in words, or "" if there is none."""
        if not self.rival:
            return ""
        *rates, (_, value) = self.rival.items()
        where = ", ".join(f"{name} = {rate:.4g}" for name, rate in rates)
        return (
            f"another peak, at {where}, is only {self.log_likelihood - value:.3g} lower in "
            "log-likelihood. No standard error allows for it"
        )

    @property
    def observations(self) -> int:
        """The size of the data. For a path, it is the number of events that are scored."""
        return self._questions.observations()

    @property
    def aic(self) -> float:
        """Akaike's criterion, ``2 * free_parameters - 2 * log_likelihood``."""
        return 2 * self.free_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """Schwarz's criterion, ``log(observations) * free_parameters - 2 * log_likelihood``."""
        return math.log(self.observations) * self.free_parameters - 2 * self.log_likelihood

    @property
    def robust_std_errors(self) -> dict[str, float]:
        """Sandwich standard errors by name, which also hold where the model is wrong.

        With V the inverse of the observed information and S a matrix of scores, the covariance
        is ``V S'S V``. For a Hawkes model, a row of S is the gradient of the log-likelihood over
        one of about sqrt(n) consecutive stretches of the n events. For any other model it is the
        gradient of one of its `log_likelihood_terms`.
        """
        return self._questions.robust_std_errors()

    def summary(self, level: float = 0.95, robust: bool = False) -> Summary:
        """A table of the estimates, their standard errors and their Wald intervals.

        Args:
            level: The confidence level of the intervals.
            robust: Whether the errors and intervals are the robust ones.

        Returns:
            An object that prints as text, and that a notebook shows as HTML.
        """
        return self._questions.summary(level, robust)

    def conf_int(
        self, method: str = "wald", *, level: float = 0.95, draws: int = DRAWS, seed: Seed = None
    ) -> pd.DataFrame:
        """Confidence intervals for the parameters, and then for the derived quantities.

        With z the normal quantile for the level, the methods give::

            wald        the estimate +/- z standard errors, cut off at the bounds
            robust      the same, with robust standard errors
            profile     the values whose profile log-likelihood is within z^2 / 2 of the maximum
            bootstrap   percentiles of the estimates from data that are simulated at the fit

        Args:
            method: "wald", "robust", "profile" or "bootstrap".
            level: The share of intervals that should cover the truth.
            draws: How many data sets the bootstrap simulates and refits.
            seed: Makes the bootstrap repeatable.

        Returns:
            A DataFrame with a row for each name, and the columns `lower` and `upper`. They are NaN
            for a fixed parameter, and for a derived quantity under "profile". Its
            ``attrs["failed"]`` counts the draws that could not be simulated or refitted.

        Raises:
            InputError: If the fit did not converge, or the model lacks what the method needs.
        """
        return self._questions.conf_int(method, level, draws, seed)

    def test(
        self, hypothesis: Hypotheses, method: str = "wald", *, draws: int = DRAWS, seed: Seed = None
    ) -> TestResult:
        """Test linear equalities among the parameters, beyond any that restricted this fit.

        The statistic of each method is::

            wald        d' inverse(C) d, where the estimates miss the equalities by d,
                        and C is the covariance of d
            robust      the same, with the robust covariance
            lr          2 * (the maximum log-likelihood - its maximum under the hypothesis)
            bootstrap   that of lr, compared with its values on simulated data

        For q equalities, the first three are compared with chi-square(q). If the hypothesis puts
        one parameter on its bound, as "xi = 0" does, they are compared with an equal mixture of
        chi-square(q - 1) and chi-square(q). Only the bootstrap takes a hypothesis that puts
        several on their bounds, or leaves a parameter unidentified.

        Args:
            hypothesis: An equality such as "alpha_w1 = alpha_w2", or a list to test jointly.
            method: "wald", "robust", "lr" or "bootstrap".
            draws: How many data sets the bootstrap simulates under the hypothesis.
            seed: Makes the bootstrap repeatable.

        Returns:
            An object with the `statistic`, its `p_value` and the name of its `distribution`.
            After a bootstrap, `draws` counts the data sets and `failed` those that gave no value.

        Raises:
            InputError: If the fit did not converge, or the method cannot test the hypothesis.
        """
        return self._questions.test(hypothesis, method, draws, seed)

    def residual_test(self, *, draws: int = RESIDUAL_DRAWS, seed: Seed = None) -> TestResult:
        """Test whether the model fits the data, by a parametric bootstrap.

        For a point process, the statistic is the Anderson-Darling distance of the residuals from
        the unit exponential distribution. For a model that defines `residual_p_value`, it is
        minus the log of that. Estimation shrinks the statistic, so it is compared with those of
        data that are simulated from the fit and then refitted.

        Args:
            draws: The most data sets to simulate. The test stops once 10 of them fit worse than
                the data.
            seed: Makes the bootstrap repeatable.

        Returns:
            An object like that of `test`. Its `p_value` is at least 1 / (draws + 1).
        """
        return self._questions.residual_test(draws, seed)

    def _repr_html_(self) -> str | None:
        """What a notebook shows."""
        return self.summary()._repr_html_() if self.origin else None

    def __str__(self) -> str:
        return str(self.summary()) if self.origin else repr(self)

    @property
    def _questions(self) -> Questions:
        # The one import against the layers: inference refits models, and their fits lead to it.
        from hawkes_study.inference.questions import Questions

        return Questions(self)


def by_name(names: Sequence[str], values: Floats) -> dict[str, float]:
    return dict(zip(names, values.tolist(), strict=True))


def flagged(names: Sequence[str], flags: Flags | None) -> tuple[str, ...]:
    return () if flags is None else tuple(compress(names, flags.tolist()))
