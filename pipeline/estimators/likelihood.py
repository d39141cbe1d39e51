"""What an estimator sees: one path's log-likelihood as a function of a parameter vector."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.estimators.fit import Fit, by_name, covariance_of, flagged
from hawkes_study.kernels.arrays import Flags, Floats, Integers


class Likelihood(ABC):
    """Vectors follow the order of `parameters`."""

    parameters: Sequence[str]
    lower: Floats  # the bounds of each parameter; the value at a bound may be -inf
    upper: Floats

    @abstractmethod
    def value(self, point: Floats) -> float: ...

    @abstractmethod
    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]: ...

    @abstractmethod
    def hessian(self, point: Floats) -> Floats: ...

    def fit_at(
        self,
        point: Floats,
        value: float,
        converged: bool,
        evaluations: int = 0,
        gradient_evaluations: int = 0,
        *,
        hessian: Floats | None = None,
        on_boundary: Flags | None = None,
        unidentified: Flags | None = None,
    ) -> Fit:
        """The fit that ends at `point`, with standard errors from the observed information.

        An estimator that knows it has found the maximum passes `unidentified`; a flat direction
        there then marks its parameters too.
        """
        none = np.zeros(len(point), bool)
        on_boundary = none if on_boundary is None else on_boundary
        free = ~on_boundary if unidentified is None else ~(on_boundary | unidentified)
        covariance, flat = covariance_of(self.hessian(point) if hessian is None else hessian, free)
        return Fit(
            params=by_name(self.parameters, point),
            std_errors=by_name(self.parameters, np.sqrt(covariance.diagonal())),
            log_likelihood=float(value),
            converged=bool(converged),
            on_boundary=flagged(self.parameters, on_boundary),
            unidentified=()
            if unidentified is None
            else flagged(self.parameters, unidentified | flat),
            evaluations=int(evaluations),
            gradient_evaluations=int(gradient_evaluations),
            covariance=covariance,
        )


class HawkesLikelihood(Likelihood):
    """The compiled likelihood of any exponential Hawkes model.

    `point[order]` is in the kernels' order, and `result[back]` in that of `parameters`.
    """

    def __init__(
        self, parameters: Sequence[str], order: Integers, design: kernels.design.Design
    ) -> None:
        self.parameters, self.design = parameters, design
        self.order, self.back = order, order.argsort()
        self.lower, self.upper = np.zeros(len(order)), np.full(len(order), np.inf)

    def value(self, point: Floats) -> float:
        return self._evaluate(point, 0)[0]

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        value, gradient, _ = self._evaluate(point, 1)
        return value, gradient[self.back]

    def hessian(self, point: Floats) -> Floats:
        return self._evaluate(point, 2)[2][self.back[:, None], self.back]

    def room(self, order: int) -> Floats:
        """Working memory for a kernel that takes derivatives up to this order."""
        return kernels.regressors.room_for(self.design, order)

    def _evaluate(self, point: Floats, order: int) -> tuple[float, Floats, Floats]:
        arranged = np.asarray(point, float)[self.order]
        return kernels.likelihood.log_likelihood(self.design, arranged, order, self.room(order))


def compiled(likelihood: Likelihood, estimator: str) -> HawkesLikelihood:
    if not isinstance(likelihood, HawkesLikelihood):
        raise InputError(f"the {estimator} estimator needs a Hawkes model")
    return likelihood
