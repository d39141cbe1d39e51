"""What an estimator sees: one path's log-likelihood as a function of a parameter vector."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from hawkes_study.estimators.covariance import covariance_of
from hawkes_study.estimators.fit import Fit, by_name, flagged
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.kernels.arrays import Flags, Floats


class Likelihood(ABC):
    """The log-likelihood of one data set, as a function of a parameter vector.

    An estimator is given one, searches it, and returns `fit_at` its best point. `Model.likelihood`
    makes one. A `point` is a vector in the order of `parameters`.

    Attributes:
        parameters: The names of the parameters. Under a restriction, they are the free ones.
        lower: The lower bound of each parameter. The log-likelihood may be -inf at a bound.
        upper: The upper bound of each parameter.
        positive: The names of the parameters that must never be tried at their lower bound, 0.
        highest_maximum: No true maximum is above this value. A fit that passes it is climbing a
            likelihood without a maximum, and counts as not converged.
        flat_means_idle: Whether a parameter with a row of zeros in the Hessian is to be reported
            as unidentified.
    """

    parameters: Sequence[str]
    lower: Floats  # the bounds of each parameter; the value at a bound may be -inf
    upper: Floats
    positive: Sequence[str] = ()  # parameters that must never be tried at their lower bound, 0
    highest_maximum = np.inf  # a value above it shows that there is no maximum
    flat_means_idle = False  # whether a row of zeros in the Hessian shows an idle parameter

    @property
    def must_be_positive(self) -> Flags:
        """A flag for each parameter that says whether it is in `positive`."""
        return np.array([name in self.positive for name in self.parameters])

    def allows(self, point: Floats) -> bool:
        """Whether the point is within the bounds, with each parameter in `positive` above 0."""
        return bool(((self.lower <= point) & (point <= self.upper)).all()) and all(
            point[self.parameters.index(name)] > 0 for name in self.positive
        )

    @abstractmethod
    def value(self, point: Floats) -> float:
        """The log-likelihood at the point."""

    @abstractmethod
    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        """The log-likelihood at the point, and the vector of its first derivatives."""

    @abstractmethod
    def hessian(self, point: Floats) -> Floats:
        """The matrix of the log-likelihood's second derivatives at the point."""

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
        """Build the `Fit` that an estimator returns.

        Args:
            point: The estimates.
            value: The log-likelihood there.
            converged: Whether the estimator met its stopping rule.
            evaluations: How often it computed the log-likelihood.
            gradient_evaluations: How often it computed the gradient.
            hessian: The Hessian at the point, if the estimator already has it.
            on_boundary: A flag for each parameter, set if it is at a bound. The standard errors
                treat those as fixed.
            unidentified: A flag for each parameter, set if the data cannot determine it. Pass this
                only at a known maximum: the parameters along any flat direction are then flagged
                too.

        Returns:
            A `Fit` with standard errors from the inverse of the observed information.
        """
        names, fixed = self.parameters, on_boundary
        hessian = self.hessian(point) if hessian is None else hessian
        if unidentified is None and self.flat_means_idle:
            unidentified = self._without_effect(point, hessian)
        if unidentified is not None and any(unidentified.tolist()):
            covariance, flat = self.covariance_despite(hessian, unidentified, fixed)
            covariance[unidentified] = covariance[:, unidentified] = np.nan
        else:
            covariance, flat = self._covariance(hessian, fixed)
        if unidentified is not None and flat is not None:
            unidentified = unidentified | flat
        return Fit(
            by_name(names, point),
            by_name(names, np.sqrt(covariance.diagonal())),
            float(value),
            bool(converged and not value > self.highest_maximum),
            flagged(names, on_boundary),
            flagged(names, unidentified),
            int(evaluations),
            int(gradient_evaluations),
            covariance,
        )

    def covariance_despite(
        self, hessian: Floats, unidentified: Flags, fixed: Flags | None = None
    ) -> tuple[Floats, Flags | None]:
        """The covariance of the estimates when some parameters are unidentified.

        Unidentified decay rates are held fixed. Their coefficients are held only if the others
        have no finite variance otherwise, since that makes those look more precise than they are.

        Args:
            hessian: The Hessian at the estimates.
            unidentified: A flag for each parameter.
            fixed: A flag for each parameter, set if it is to be held in any case.

        Returns:
            The covariance matrix, and flags for the parameters along a flat direction, or None.
        """
        fixed = np.zeros(len(hessian), bool) if fixed is None else fixed
        covariance, flat = self._covariance(hessian, fixed | (unidentified & self.must_be_positive))
        if np.isfinite(covariance.diagonal()[~(fixed | unidentified)]).all():
            return covariance, flat
        return self._covariance(hessian, fixed | unidentified)

    def relabelled(self, fit: Fit, restriction: Restriction | None) -> Fit:
        """The fit with interchangeable parameters in their standard order.

        A Hawkes model with several scales puts the fastest first. By default nothing changes.
        """
        return fit

    def _covariance(self, hessian: Floats, fixed: Flags | None) -> tuple[Floats, Flags | None]:
        return covariance_of(hessian, fixed)

    def _without_effect(self, point: Floats, hessian: Floats) -> Flags | None:
        """A parameter that does not move the log-likelihood is unidentified, not at its start."""
        idle: Flags = ~hessian.any(axis=0) & (self.lower < point) & (point < self.upper)
        return idle if idle.any() else None
