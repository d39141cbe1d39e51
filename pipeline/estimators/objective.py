"""A likelihood as SciPy wants it: a function to minimise, in raw or log coordinates."""

import math
from itertools import compress

import numpy as np

from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats


class Objective:
    """The negative log-likelihood, which is inf wherever it or a derivative is not finite.

    With `log`, a parameter whose lower bound is 0 is replaced by its log, unless it starts at 0.
    """

    def __init__(self, likelihood: Likelihood, start: Floats, log: bool) -> None:
        self.likelihood = likelihood
        start = np.clip(start, likelihood.lower, likelihood.upper)
        self.logged = log & (likelihood.lower == 0) & (start > 0)
        self.positive = (self.logged | likelihood.must_be_positive).tolist()
        self.start = self._coordinates(start)
        self.lower = self._coordinates(likelihood.lower)
        self.upper = self._coordinates(likelihood.upper)
        self.is_bounded = bool(np.isfinite([self.lower, self.upper]).any())
        self.units: Floats = np.ones(len(start))
        self.evaluations = self.gradient_evaluations = 0

    def restart(self, x: Floats, rescale: bool) -> None:
        """Start from here. `rescale` makes each coordinate's unit about its standard error."""
        change = np.ones(len(x))
        if rescale:
            curvature = abs(self.hessian(x, np.zeros(len(x))).diagonal())
            errors = np.where(curvature > 0, curvature**-0.5, 1)
            errors = np.minimum(errors, np.where(self.logged, 1 / self.units, np.inf))
            change = np.exp2(np.round(np.log2(errors)))  # so that no bound is rounded
        self.units = self.units * change
        self.start, self.lower, self.upper = x / change, self.lower / change, self.upper / change

    def point(self, x: Floats) -> Floats:
        """The parameters at these coordinates."""
        point = x * self.units
        np.exp(point, out=point, where=self.logged)
        if not self.is_bounded:
            return point
        return np.minimum(np.maximum(point, self.likelihood.lower), self.likelihood.upper)

    def value(self, x: Floats) -> float:
        self.evaluations += 1
        point = self.point(x)
        value = self.likelihood.value(point) if self._is_representable(point) else math.nan
        return -value if math.isfinite(value) else math.inf

    def value_and_gradient(self, x: Floats) -> tuple[float, Floats]:
        self.evaluations += 1
        self.gradient_evaluations += 1
        if self._is_representable(point := self.point(x)):
            value, gradient = self.likelihood.value_and_gradient(point)
            gradient = gradient * self._stretch(point)
            if math.isfinite(value + gradient @ gradient):
                return -value, -gradient
        return math.inf, np.zeros(len(x))

    def hessian(self, x: Floats, gradient: Floats) -> Floats:
        """Given the objective's gradient there. The identity stands in where there is none."""
        if self._is_representable(point := self.point(x)):
            stretch = self._stretch(point)
            hessian = -self.likelihood.hessian(point) * stretch * stretch[:, None]
            hessian += np.diag(gradient * self.logged * self.units)
            if math.isfinite(np.square(hessian).sum()):
                return hessian
        return np.eye(len(x))

    def _stretch(self, point: Floats) -> Floats:
        """The derivative of each parameter in its coordinate."""
        return np.where(self.logged, point, 1.0) * self.units

    def _coordinates(self, point: Floats) -> Floats:
        return np.log(point, out=np.array(point, float), where=self.logged)

    def _is_representable(self, point: Floats) -> bool:
        """A long step can make `exp` overflow or vanish, or reach a bound that is excluded."""
        values = point.tolist()
        return math.isfinite(sum(values)) and all(compress(values, self.positive))
