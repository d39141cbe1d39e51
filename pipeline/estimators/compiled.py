"""The likelihood of the Hawkes models, which the kernels evaluate."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.estimators.covariance import FLAT
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.kernels.arrays import Flags, Floats, Integers


class HawkesLikelihood(Likelihood):
    """The compiled likelihood of any exponential Hawkes model.

    `point[to_kernel]` is in the kernels' order, and `result[to_model]` in that of `parameters`.
    """

    def __init__(
        self, parameters: Sequence[str], order: Integers, design: kernels.design.Design
    ) -> None:
        self.parameters, self.design = parameters, design
        self.to_kernel, self.to_model = order, order.argsort()
        self.lower, self.upper = np.zeros(len(order)), np.full(len(order), np.inf)

    def value(self, point: Floats) -> float:
        return self._evaluate(point, 0)[0]

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        value, gradient, _ = self._evaluate(point, 1)
        return value, gradient[self.to_model]

    def hessian(self, point: Floats) -> Floats:
        return self.in_model_order(self._evaluate(point, 2)[2])

    def in_model_order(self, matrix: Floats) -> Floats:
        return matrix.take(self.to_model, 0).take(self.to_model, 1)

    def buffer(self, order: int) -> Floats:
        """Working memory for a kernel that takes derivatives up to this order."""
        return kernels.regressors.buffer_for(self.design, order)

    def _covariance(self, hessian: Floats, fixed: Flags | None) -> tuple[Floats, Flags | None]:
        covariance, held = (
            np.empty(hessian.shape),
            np.zeros(len(hessian), bool) if fixed is None else fixed,
        )
        if kernels.covariance.invert_information(
            np.ascontiguousarray(hessian, float), held, FLAT, covariance
        ):
            return covariance, None
        return super()._covariance(hessian, fixed)

    def _evaluate(self, point: Floats, order: int) -> tuple[float, Floats, Floats]:
        arranged = np.asarray(point, float)[self.to_kernel]
        return kernels.likelihood.log_likelihood(self.design, arranged, order, self.buffer(order))


def compiled(likelihood: Likelihood, estimator: str) -> HawkesLikelihood:
    """The compiled likelihood of all parameters, behind any restriction."""
    if isinstance(likelihood, RestrictedLikelihood):
        likelihood = likelihood.full
    if not isinstance(likelihood, HawkesLikelihood):
        raise InputError(f"the {estimator} estimator needs a Hawkes model")
    return likelihood
