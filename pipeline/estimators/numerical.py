"""A log-likelihood given as a plain function, with derivatives by finite differences."""

import itertools
import math
import reprlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from hawkes_study.checks import InputError, NoMaximumError
from hawkes_study.estimators.fit import by_name
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats

Value = Callable[[dict[str, float]], float]
Gradient = Callable[[dict[str, float]], tuple[float, Floats]]

# A step should bend the log-likelihood by this much: about a hundredth of a standard error,
# or more where a large log-likelihood would drown that in rounding.
BEND, RELATIVE_BEND = 1e-4, 1e-9
MAX_TRIES = 12

Change = TypeVar("Change", float, Floats)


class Parabola(NamedTuple, Generic[Change]):
    """The change in a number or a vector at two offsets of one parameter."""

    offsets: tuple[float, float]
    changes: Sequence[Change]

    @property
    def curvature(self) -> Change:
        (a, b), (at_a, at_b) = self
        return 2 * (at_b / b - at_a / a) / (b - a)

    @property
    def slope(self) -> Change:
        return self.changes[0] / self.offsets[0] - self.curvature * self.offsets[0] / 2


class NumericalLikelihood(Likelihood):
    """Steps follow the curvature, so no result depends on a parameter's unit or origin."""

    flat_means_idle = True

    def __init__(
        self,
        parameters: Sequence[str],
        limits: Floats,
        function: Value,
        with_gradient: Gradient | None = None,
    ) -> None:
        self.parameters, (self.lower, self.upper) = parameters, limits
        self._function, self._with_gradient = function, with_gradient
        self._steps: dict[int, float] = {}  # the last that suited each parameter

    def value(self, point: Floats) -> float:
        """It is -inf outside the bounds, and wherever the function is not finite."""
        if not self.allows(point):
            return -math.inf
        try:
            with np.errstate(all="ignore"):
                value = self._function(by_name(self.parameters, point))
        except OverflowError:  # a line search may try any point
            return -math.inf
        except (ArithmeticError, ValueError) as error:
            at_bound = ((point == self.lower) | (point == self.upper)).any()
            if isinstance(error, NoMaximumError) or not at_bound:
                raise
            return -math.inf  # such as math.log(0), or a check that a rate is positive
        if not isinstance(value, float | Real):
            raise InputError(
                "log_likelihood must return one number, the sum over all observations, "
                f"not {reprlib.repr(value)}"
            )
        return float(value) if math.isfinite(value) else -math.inf

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        if self._with_gradient and self.allows(point):
            with np.errstate(all="ignore"):
                value, gradient = self._with_gradient(by_name(self.parameters, point))
            return float(value) if math.isfinite(value) else -math.inf, np.asarray(gradient, float)
        value = self.value(point)
        return value, np.array([parabola.slope for parabola in self._parabolas(point, value)])

    def hessian(self, point: Floats) -> Floats:
        if self._with_gradient:
            value, gradient = self.value_and_gradient(point)
            rows = np.array([self._row(point, value, gradient, i) for i in range(len(point))])
            return (rows + rows.T) / 2
        value = self.value(point)
        parabolas = self._parabolas(point, value)
        hessian = np.diag([parabola.curvature for parabola in parabolas])
        for (i, one), (j, other) in itertools.combinations(enumerate(parabolas), 2):
            twists = [
                (self.value(moved(point, {i: a, j: b})) - value - at_a - at_b) / (a * b)
                for a, at_a, b, at_b in zip(*one, *other, strict=True)
            ]
            hessian[i, j] = hessian[j, i] = sum(twists) / 2
        return hessian

    def _row(self, point: Floats, value: float, gradient: Floats, i: int) -> Floats:
        """Of the Hessian, from differences of the given gradient."""
        changes: dict[float, Floats] = defaultdict(lambda: np.full(len(point), np.nan))

        def value_at(trial: Floats) -> float:
            reached, slopes = self.value_and_gradient(trial)
            changes[trial[i]] = slopes - gradient
            return reached

        offsets = self._parabola(value_at, point, value, i).offsets
        return np.asarray(Parabola(offsets, [changes[point[i] + o] for o in offsets]).slope)

    def _parabolas(self, point: Floats, value: float) -> list[Parabola[float]]:
        return [self._parabola(self.value, point, value, i) for i in range(len(point))]

    def _parabola(
        self, function: Callable[[Floats], float], point: Floats, value: float, i: int
    ) -> Parabola[float]:
        """Rescale the step until it bends the log-likelihood by about the wanted amount."""
        result = Parabola((1.0, -1.0), (math.nan, math.nan))
        if not math.isfinite(value):
            return result
        origin, size = float(point[i]), max(abs(value), 1.0)
        wanted = max(BEND, RELATIVE_BEND * size)
        step = self._steps.get(i) or 1e-4 * abs(origin) or 1e-4
        for _ in range(MAX_TRIES):
            step = (origin + max(step, 4 * math.ulp(origin))) - origin  # exact in floating point
            parabola = through(lambda offset: function(moved(point, {i: offset})) - value, step)
            if parabola is None:
                step /= 30
                continue
            result, self._steps[i] = parabola, step
            # The slope's share keeps the step short at an inflection.
            rise = parabola.slope * step
            bend = abs(parabola.curvature) * step * step + rise * rise / size
            if wanted / 10 < bend < wanted * 10:
                break
            step *= min(max(math.sqrt(wanted / bend), 1e-3), 1e3) if bend else 1e3
        return result


def through(change_at: Callable[[float], float], step: float) -> Parabola[float] | None:
    """With a point on each side, or both on one side at the edge of the domain."""
    changes: dict[float, float] = {}
    for offsets in [(step, -step), (step, 2 * step), (-step, -2 * step)]:
        changes |= {offset: change_at(offset) for offset in offsets if offset not in changes}
        first, second = (changes[offset] for offset in offsets)
        if math.isfinite(first + second):
            return Parabola(offsets, (first, second))
    return None


def moved(point: Floats, offsets: dict[int, float]) -> Floats:
    result = np.array(point, float)
    for i, offset in offsets.items():
        result[i] += offset
    return result
