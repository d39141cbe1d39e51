"""Profile-likelihood intervals: the values that a likelihood-ratio test would not reject.

The search works on the root r = sqrt(2 * (maximum - profile)), which is close to linear in the
distance from the estimate. An interval ends where r reaches the normal quantile.
"""

import math

import numpy as np

from hawkes_study.inference.errors import wald_covariance
from hawkes_study.inference.fitted import Fitted
from hawkes_study.kernels.arrays import Floats

CLOSE = 0.003  # once r is this near the quantile, one last secant step is precise enough
# The search stops this share short of a bound, since the likelihood need not exist on it.
NEAR_BOUND = 1e-9
FAR = 1e7  # standard errors: an interval that reaches so far has no end
MAX_FITS = 60


def profile_bounds(fitted: Fitted, quantile: float) -> Floats:
    """[parameter, lower or upper]: NaN for a fixed one, or where no maximum is found."""
    bounds = np.full((len(fitted.names), 2), np.nan)
    if not fitted.maximum.converged:
        return bounds
    top = fitted.at_maximum()
    covariance = np.nan_to_num(wald_covariance(top, robust=False), posinf=0)
    for j in np.flatnonzero(~fitted.restriction.is_fixed):
        bounds[j] = [_Side(top, int(j), sign, covariance[j]).end(quantile) for sign in (-1, 1)]
    return bounds


class _Side:
    """One parameter's profile, below its estimate (sign -1) or above it (sign 1)."""

    def __init__(self, top: Fitted, j: int, sign: int, covariances: Floats) -> None:
        self.top, self.j, self.sign, self.covariances = top, j, sign, covariances
        self.estimate = float(top.point[j])
        self.bound = float(top.restriction.ranges[int(sign > 0), j])
        self.error = math.sqrt(max(covariances[j], 0)) or abs(self.estimate) or 1.0

    def end(self, quantile: float) -> float:
        """This end of the interval, by the secant method, kept in a bracket by bisection."""
        furthest = min(abs(self.bound - self.estimate) * (1 - NEAR_BOUND), FAR * self.error)
        if furthest <= NEAR_BOUND * self.error:
            return self.bound
        inside, outside, last = 0.0, math.inf, (0.0, 0.0)
        distance = min(self._first_distance(quantile), furthest)
        for _ in range(MAX_FITS):
            root, converged = self._root(distance)
            if root < quantile and distance == furthest:
                return self.bound
            inside, outside = (distance, outside) if root < quantile else (inside, distance)
            slope = (root - last[1]) / (distance - last[0])
            step = (quantile - root) / slope if 0 < slope < math.inf else math.nan
            if abs(root - quantile) < CLOSE and abs(step) < 10 * CLOSE * distance:
                return self._value(min(distance + step, furthest)) if converged else math.nan
            if outside - inside < NEAR_BOUND * inside:  # the likelihood ends at a cliff
                return self._value(inside)
            last, distance = (distance, root), distance + step
            if outside == math.inf:
                distance = min(distance if distance < 10 * inside else 10 * inside, furthest)
            elif not inside < distance < outside:
                distance = (inside + outside) / 2
        return math.nan

    def _value(self, distance: float) -> float:
        return self.estimate + self.sign * distance

    def _root(self, distance: float) -> tuple[float, bool]:
        """r at this distance, and whether the fit behind it converged."""
        top = self.top
        fit = top.maximum_under(top.restriction.fixing(self.j, self._value(distance)))
        return self._root_of(fit.log_likelihood), fit.converged

    def _root_of(self, value: float) -> float:
        drop = self.top.fit.log_likelihood - value
        return math.inf if math.isnan(drop) else math.sqrt(2 * max(drop, 0))

    def _first_distance(self, quantile: float) -> float:
        """A first guess at the distance from the estimate to the end, which takes no fit.

        It is where r reaches the quantile if the other parameters move along a straight line, as
        the covariances predict. On a long path, one more step then gives the answer.
        """
        distance, likelihood = quantile * self.error, self.top.likelihood
        for _ in range(2 if self.covariances[self.j] > 0 else 0):
            point = self.top.point + self.sign * distance * self.covariances / self.error**2
            root = self._root_of(likelihood.value(point)) if likelihood.allows(point) else math.inf
            if not 0.5 < root / quantile < 2:
                break
            distance *= quantile / root
        return distance
