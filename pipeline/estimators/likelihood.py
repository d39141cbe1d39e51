"""What an estimator sees: one path's log-likelihood as a function of a parameter vector."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from hawkes_study.estimators.fit import Fit, by_name, covariance_of, flagged
from hawkes_study.kernels.arrays import Flags, Floats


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
