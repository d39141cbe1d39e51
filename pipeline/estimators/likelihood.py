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
    """Vectors follow the order of `parameters`."""

    parameters: Sequence[str]
    lower: Floats  # the bounds of each parameter; the value at a bound may be -inf
    upper: Floats
    positive: Sequence[str] = ()  # parameters that must never be tried at their lower bound, 0
    highest_maximum = np.inf  # a value above it shows that there is no maximum
    flat_means_idle = False  # whether a row of zeros in the Hessian shows an idle parameter

    @property
    def must_be_positive(self) -> Flags:
        return np.array([name in self.positive for name in self.parameters])

    def allows(self, point: Floats) -> bool:
        """Whether the point is within the bounds."""
        return bool(((self.lower <= point) & (point <= self.upper)).all()) and all(
            point[self.parameters.index(name)] > 0 for name in self.positive
        )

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
        """Unidentified decay rates are held fixed, but their coefficients only if they must be.

        Holding those would make the other parameters look more precise than they are.
        """
        fixed = np.zeros(len(hessian), bool) if fixed is None else fixed
        covariance, flat = self._covariance(hessian, fixed | (unidentified & self.must_be_positive))
        if np.isfinite(covariance.diagonal()[~(fixed | unidentified)]).all():
            return covariance, flat
        return self._covariance(hessian, fixed | unidentified)

    def relabelled(self, fit: Fit, restriction: Restriction | None) -> Fit:
        """The fit under the model's own labels, where swapping some leaves the likelihood alone."""
        return fit

    def _covariance(self, hessian: Floats, fixed: Flags | None) -> tuple[Floats, Flags | None]:
        return covariance_of(hessian, fixed)

    def _without_effect(self, point: Floats, hessian: Floats) -> Flags | None:
        """A parameter that does not move the log-likelihood is unidentified, not at its start."""
        idle: Flags = ~hessian.any(axis=0) & (self.lower < point) & (point < self.upper)
        return idle if idle.any() else None
