"""Whether an optimiser has ended at a local maximum, whatever it says of itself."""

import math

import numpy as np

from hawkes_study.estimators.covariance import FLAT
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Flags, Floats

NEGLIGIBLE = 1e-3  # in log-likelihood
ROUNDING = 1e-13  # of a log-likelihood, relative
NOISE = 1e-5  # in an eigenvalue of the information, scaled to a unit diagonal
PROBE = 0.2  # standard errors: a step that leaves a peak, by 0.02 in log-likelihood
PLATEAU_FACTORS = 4.0 ** np.arange(-20, 21)


class StoppingPoint:
    """The point where an optimiser stopped, moved onto any bound that it has all but reached."""

    def __init__(self, likelihood: Likelihood, point: Floats) -> None:
        self.likelihood, self.point = likelihood, point
        self.value, self.gradient = likelihood.value_and_gradient(point)
        self.at_lower, self.at_upper = point == likelihood.lower, point == likelihood.upper
        self._move_onto_bounds()
        self.hessian = likelihood.hessian(self.point)
        on_bound = self.at_lower | self.at_upper
        # These have no effect here, as a decay rate has none while nothing is excited.
        self.idle: Flags = (
            (self.gradient == 0)
            & (self.hessian.diagonal() == 0)
            & ~self.hessian[~on_bound].any(axis=0)
        )
        self.on_boundary: Flags = on_bound & ~self.idle

    def fit(self, converged: bool, evaluations: int, gradient_evaluations: int) -> Fit:
        return self.likelihood.fit_at(
            self.point,
            self.value,
            converged,
            evaluations,
            gradient_evaluations,
            hessian=self.hessian,
            on_boundary=self.on_boundary,
            unidentified=self.idle if self.idle.any() else None,
        )

    def is_maximum(self, start: Floats) -> bool:
        """Whether nothing near it is higher. `start` gives the scale of each idle parameter."""
        held = self.on_boundary & ~self._points_inward(self.gradient)
        return (
            math.isfinite(self.value)
            and self._is_peak_in(~held & ~self.idle)
            and all(
                self._is_idle_at_every_size(int(j), start[j] or 1.0)
                for j in np.flatnonzero(self.idle)
            )
        )

    def _move_onto_bounds(self) -> None:
        """In logs an optimiser never gets there. A bound that is excluded is only approached."""
        likelihood, stop, gradient = self.likelihood, self.point, self.gradient
        lower = np.where(likelihood.must_be_positive, 1e-9 * stop, likelihood.lower)
        ahead = np.where(gradient < 0, lower, likelihood.upper)
        is_near = (gradient != 0) & (ahead != stop) & (gradient * (ahead - stop) < NEGLIGIBLE)
        for j in np.flatnonzero(is_near):
            trial = self.point.copy()
            trial[j] = ahead[j]
            reached = likelihood.value(trial)
            if -ROUNDING * abs(self.value) <= reached - self.value < NEGLIGIBLE:
                self.point, self.value = trial, reached
                self.at_lower[j], self.at_upper[j] = gradient[j] < 0, gradient[j] > 0
        if self.point is not stop:
            self.gradient = likelihood.value_and_gradient(self.point)[1]

    def _points_inward(self, gradient: Floats) -> Flags:
        return self.on_boundary & np.where(self.at_lower, gradient > 0, gradient < 0)

    def _is_peak_in(self, free: Flags) -> bool:
        """Whether it curves down in these parameters, and a Newton step gains next to nothing."""
        if not free.any():
            return True
        information = -self.hessian[free][:, free]
        scale = information.diagonal() ** -0.5
        scaled = information * scale * scale[:, None]
        if not np.isfinite(scaled).all():
            return False
        curvatures, directions = np.linalg.eigh(scaled)
        # Each column is a step of one standard error.
        steps = scale[:, None] * directions / np.sqrt(np.maximum(abs(curvatures), FLAT))
        gain = np.square(self.gradient[free] @ steps).sum() / 2
        if not (curvatures[0] > -NOISE and gain < NEGLIGIBLE):
            return False
        return not self._rises_outward(free, steps @ steps.T)

    def _rises_outward(self, free: Flags, covariance: Floats) -> bool:
        """A slope that levels off towards infinity has a peak's derivatives, but never falls."""
        errors, estimates = np.sqrt(covariance.diagonal()), self.point[free]
        for j in np.flatnonzero(errors > abs(estimates)):
            trial = self.point.copy()
            trial[free] += math.copysign(PROBE, estimates[j]) * covariance[j] / errors[j]
            rise = self.likelihood.value(trial) - self.value if self.likelihood.allows(trial) else 0
            if rise > ROUNDING * abs(self.value):
                return True
        return False

    def _is_idle_at_every_size(self, idle: int, scale: float) -> bool:
        """Whether this parameter has no effect at other sizes, and frees no other from a bound."""
        trial = self.point.copy()
        for factor in PLATEAU_FACTORS:
            trial[idle] = scale * factor
            if self.likelihood.allows(trial):
                value, gradient = self.likelihood.value_and_gradient(trial)
                has_effect = abs(value - self.value) > NEGLIGIBLE
                if math.isfinite(value) and (has_effect or self._points_inward(gradient).any()):
                    return False
        return True
