"""A likelihood under a restriction. Estimators see the free parameters and nothing else."""

import math
from dataclasses import replace

import numpy as np

from hawkes_study.estimators.covariance import known_covariance, standard_errors, transformed
from hawkes_study.estimators.equalities import involves
from hawkes_study.estimators.fit import Fit, by_name, flagged
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.kernels.arrays import Floats


class RestrictedLikelihood(Likelihood):
    """`full` as a function of the parameters that the restriction leaves free."""

    def __init__(self, full: Likelihood, restriction: Restriction) -> None:
        self.full, self.restriction = full, restriction
        self.parameters = [full.parameters[j] for j in restriction.free]
        self.lower, self.upper = restriction.ranges[:, restriction.free]
        self.positive = [name for name in full.positive if name in self.parameters]
        self.highest_maximum, self.flat_means_idle = full.highest_maximum, full.flat_means_idle
        # A derivative in a fixed parameter need not be finite, so it must stay out of all sums.
        (self._moving,) = (~restriction.is_fixed).nonzero()
        self._basis = restriction.basis[self._moving]

    def allows(self, point: Floats) -> bool:
        return self.full.allows(self.restriction.expanded(point))

    def value(self, point: Floats) -> float:
        full_point = self.restriction.expanded(point)
        return -math.inf if self._breaks_hidden_bound(full_point) else self.full.value(full_point)

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        full_point = self.restriction.expanded(point)
        value, gradient = self.full.value_and_gradient(full_point)
        value = -math.inf if self._breaks_hidden_bound(full_point) else value
        return value, gradient[self._moving] @ self._basis

    def hessian(self, point: Floats) -> Floats:
        return self.reduced_hessian(self.full.hessian(self.restriction.expanded(point)))

    def reduced_hessian(self, hessian: Floats) -> Floats:
        """The Hessian in the free parameters, from that in all."""
        return self._basis.T @ hessian.take(self._moving, 0).take(self._moving, 1) @ self._basis

    def expanded_fit(self, fit: Fit) -> Fit:
        """An estimator's fit of the free parameters, as a fit of all."""
        names, restriction = self.full.parameters, self.restriction
        point = restriction.expanded(np.array([fit.params[name] for name in self.parameters]))
        held = np.array([name in fit.on_boundary for name in self.parameters], bool)
        idle = np.array([name in fit.unidentified for name in self.parameters], bool)
        unidentified = involves(restriction.basis[:, idle])
        on_hidden_bound = (
            restriction.coupled & (point == restriction.limits).any(axis=0) & ~unidentified
        )
        on_boundary = on_hidden_bound | ~(
            involves(restriction.basis[:, ~held]) | restriction.is_fixed
        )

        inner = np.where(held | held[:, None], 0, known_covariance(fit, self.parameters))
        covariance = transformed(inner, restriction.basis)
        for j in np.flatnonzero(on_hidden_bound):  # the others' errors treat it as fixed there
            if covariance[j, j] > 0:
                column = np.nan_to_num(covariance[j])
                covariance -= np.outer(column, column) / column[j]
        covariance[on_boundary] = covariance[:, on_boundary] = np.nan
        errors = standard_errors(covariance)
        return replace(
            fit,
            params=by_name(names, point),
            std_errors=by_name(names, errors),
            on_boundary=flagged(names, on_boundary),
            unidentified=flagged(names, unidentified),
            covariance=covariance,
        )

    def _breaks_hidden_bound(self, full_point: Floats) -> bool:
        """Whether the point is outside a bound that `lower` and `upper` cannot express.

        With `a + b + c = 1`, for instance, `c >= 0` is a bound on the sum of the free a and b.
        """
        lower, upper = self.restriction.limits
        is_outside = (full_point < lower) | (full_point > upper)
        return bool((self.restriction.coupled & is_outside).any())
