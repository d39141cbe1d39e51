"""A search over several decay rates: move some along a grid, and climb where that is promising."""

import math

import numpy as np

from hawkes_study.estimators.search.terrain import Peak, Terrain
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.structure.rules import Part

SLOWEST_ON_GRID = 0.3  # of a rate times the duration
# The grid's spacing, in log rate. A peak that stands out by DECISIVE in log-likelihood is also
# broad, and the coarse grid shows it. Otherwise noise decides, and the fine one is needed.
COARSE, FINE, DECISIVE = 2.0, 2 / 3, 50.0
BESIDE = 0.3  # the grid has two more points this far from each of the other rates
PROBE_TOLERANCE, CLIMB_TOLERANCE = 0.02, 1e-3  # in log-likelihood
# A place is promising if it falls short of the best peak by less than MARGIN in log-likelihood, or
# by less than SHARE of all that the moving rates are worth.
MARGIN, SHARE = 3.0, 0.5
SAME_PLACE = 0.2  # in every log rate


class GridSearch:
    """The peaks found so far on one terrain, from the highest down."""

    def __init__(self, terrain: Terrain, part: Part) -> None:
        self.terrain, self.part, self.peaks = terrain, part, list[Peak]()
        self.free, self.limits = terrain.constraints.freedom.free, terrain.widest_limits()
        self._span = (
            math.log(SLOWEST_ON_GRID / terrain.design.duration),
            math.log(terrain.fastest_free_rate),
        )
        self._visited: list[Floats] = []

    def climb_from(self, point: Floats, shares: Floats) -> None:
        """Unless an earlier climb began or ended about there."""
        if self._visit(point):
            peak = self.terrain.climb(point, shares, self.limits, CLIMB_TOLERANCE)
            is_new = not any(self._is_near(peak.point, other.point) for other in self.peaks)
            if is_new or peak.value > self.peaks[0].value:
                self._visit(peak.point)
                self.peaks = sorted([*self.peaks, peak], key=lambda peak: -peak.value)

    def scan_rates(self, start: Peak, moving: Integers, from_every_top: bool = False) -> None:
        """Give these rates each value of the grid, and climb from each promising top, or all."""
        for spacing in (COARSE, FINE):
            points = self._line(start, moving, spacing)
            best = max(peak.value for peak in [start, *self.peaks])
            values, shares = self.terrain.probe(points, start.shares, best, PROBE_TOLERANCE)
            lowest = values[values > -np.inf].min(initial=np.inf)
            if values.max(initial=-np.inf) > lowest + DECISIVE:
                break
        around = np.concatenate([[-np.inf], values, [-np.inf]])
        (tops,) = ((values > around[:-2]) & (values >= around[2:])).nonzero()
        if spacing == FINE:  # a scale may do better as two, but only once both have moved apart
            tops = np.union1d(tops, self._splitting(points))
        for top in tops[np.argsort(-values[tops])]:
            best = max(peak.value for peak in [start, *self.peaks])
            margin = math.inf if from_every_top else max(MARGIN, SHARE * (best - lowest))
            if values[top] > max(best - margin, lowest + CLIMB_TOLERANCE):
                self.climb_from(points[top], shares[top])

    def scan_each_rate(self) -> None:
        """In turn, until every one has been moved from the best peak with no gain."""
        waiting = self.free.tolist()
        while waiting:
            before, rate = self.peaks[0], waiting.pop(0)
            self.scan_rates(before, np.array([rate]))
            if self.peaks[0].value > before.value + 10 * CLIMB_TOLERANCE:
                waiting = [other for other in self.free.tolist() if other != rate]

    def refined_best_peak(self) -> Peak:
        """The best peak, to full precision."""
        return self.terrain.climb(self.peaks[0].point, self.peaks[0].shares, self.limits)

    def allowed_points(self, point: Floats, logs: Floats) -> Floats:
        """The point with each row of free log rates, as far as the constraints allow."""
        constraints = self.terrain.constraints
        order, logs = constraints.freedom.order, logs.copy()
        for family in self.part.families if len(order) else ():
            columns = np.isin(self.free, family.rates[:, 0])
            logs[:, columns] = -np.sort(-logs[:, columns])
        logs = np.minimum(np.maximum(logs, self.limits[0]), self.limits[1])
        points = constraints.with_rates(point, np.exp(logs))
        in_order = points[:, order[:, 0]] >= points[:, order[:, 1]] * (1 - 1e-12)
        positive = points[:, constraints.freedom.rates] > 0
        return np.asarray(points[in_order.all(axis=1) & positive.all(axis=1)])

    def _line(self, start: Peak, moving: Integers, spacing: float) -> Floats:
        """The start with the moving rates at each place of the grid, and where they are now."""
        present, is_moving = np.log(start.point[self.free]), (self.free[:, None] == moving).any(1)
        line = {*np.arange(*self._span, spacing).tolist(), *present[is_moving].tolist()}
        for other in present[~is_moving].tolist() if len(self.part.rates) > 1 else ():
            line |= {other - BESIDE, other + BESIDE}
        logs = np.where(is_moving, np.array(sorted(line))[:, None], present)
        return self.allowed_points(start.point, logs)

    def _splitting(self, points: Floats) -> Integers:
        """The points at which two rates of a family lie beside each other."""
        found = np.zeros(len(points), bool)
        for family in self.part.families:
            logs = np.sort(np.log(points[:, np.intersect1d(family.rates[:, 0], self.free)]))
            found |= (abs(np.diff(logs) - BESIDE) < 1e-9).any(axis=1)
        return np.flatnonzero(found)

    def _place(self, point: Floats) -> Floats:
        """The log rates, whichever scale has which."""
        rates = point[self.terrain.constraints.freedom.rates].reshape(-1, self.part.rates.shape[1])
        return np.log(np.sort(rates, axis=0).ravel())

    def _is_near(self, point: Floats, other: Floats) -> bool:
        return bool(abs(self._place(point) - self._place(other)).max() < SAME_PLACE)

    def _visit(self, point: Floats) -> bool:
        """Note the place, and say whether it is new."""
        place = self._place(point)
        if any(abs(place - other).max() < SAME_PLACE for other in self._visited):
            return False
        self._visited.append(place)
        return True
