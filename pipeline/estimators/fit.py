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
        """Make this the origin of a fit that has just been made, without the cost of a copy."""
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
    """Estimates by name. A standard error is NaN where there is none.

    The value of an unidentified parameter is one of many that fit equally well. `rival` has the
    decay rates and `log_likelihood` of another peak that comes close, if one was met. A fit from
    `model.fit` keeps its model and data in `origin`, which the methods below need.
    docs/inference.md has their formulas.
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
        """The number of parameters, less that of the restriction's equalities."""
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
        """2 * free_parameters - 2 * log_likelihood"""
        return 2 * self.free_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """log(observations) * free_parameters - 2 * log_likelihood"""
        return math.log(self.observations) * self.free_parameters - 2 * self.log_likelihood

    @property
    def robust_std_errors(self) -> dict[str, float]:
        """Sandwich standard errors by name, which also hold where the model is wrong."""
        return self._questions.robust_std_errors()

    def summary(self, level: float = 0.95, robust: bool = False) -> Summary:
        """A table to print: estimates, standard errors, and Wald intervals at this `level`.

        With `robust`, the errors and intervals are the robust ones.
        """
        return self._questions.summary(level, robust)

    def conf_int(
        self, method: str = "wald", *, level: float = 0.95, draws: int = DRAWS, seed: Seed = None
    ) -> pd.DataFrame:
        """Confidence intervals for the parameters, and then for the derived quantities.

        Args:
            method: wald, robust, profile or bootstrap.
            level: The share of intervals that should cover the truth.
            draws: How many data sets the bootstrap simulates and refits.
            seed: Makes the bootstrap repeatable.

        Returns:
            The columns `lower` and `upper`, by name; NaN where the method gives no interval.
            `attrs["failed"]` counts the draws that could not be simulated or refitted.
        """
        return self._questions.conf_int(method, level, draws, seed)

    def test(
        self, hypothesis: Hypotheses, method: str = "wald", *, draws: int = DRAWS, seed: Seed = None
    ) -> TestResult:
        """Test linear equalities, beyond any that restricted this fit.

        Args:
            hypothesis: An equality such as "alpha_w1 = alpha_w2", or a list to test jointly.
            method: wald, robust, lr (the likelihood ratio) or bootstrap (of that ratio).
            draws: How many data sets the bootstrap simulates under the hypothesis.
            seed: Makes the bootstrap repeatable.

        Returns:
            The `statistic` and its `p_value`.
        """
        return self._questions.test(hypothesis, method, draws, seed)

    def residual_test(self, *, draws: int = RESIDUAL_DRAWS, seed: Seed = None) -> TestResult:
        """Test whether the model fits the data, by a bootstrap of the residuals' statistic.

        Args:
            draws: The most data sets to simulate and refit. It stops once the p-value is large.
            seed: Makes the bootstrap repeatable.

        Returns:
            The `statistic` and its `p_value`, which is at least 1 / (draws + 1).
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
