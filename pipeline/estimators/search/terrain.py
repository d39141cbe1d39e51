"""The profile likelihood of one part of a model, as something to probe and to climb."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hawkes_study import kernels
from hawkes_study.estimators.search.constraints import Constraints
from hawkes_study.kernels.arrays import Flags, Floats, Integers

SLOWEST = 1e-10  # of a rate times the duration
ELSEWHERE = 0.5  # in some log rate
FLAT = 1e-9  # the log-likelihood left to gain where there is no peak to home in on


class Peak(NamedTuple):
    """Arrays cover all the model's parameters, and are 0 for those of its other parts."""

    point: Floats
    shares: Floats  # as `kernels.concave` defines them
    value: float
    information: Floats
    on_boundary: Flags
    unidentified: Flags
    converged: bool
    rival: tuple[Floats, float] | None = None  # the next peak's point, and how far it falls short

    def with_rival(self, others: Sequence[Peak], rates: Integers) -> Peak:
        """With the first of these that lies elsewhere."""
        for other in others:
            ratios = np.sort(other.point[rates], 0) / np.sort(self.point[rates], 0)
            if abs(np.log(ratios)).max() > ELSEWHERE:
                return self._replace(rival=(other.point, self.value - other.value))
        return self


@dataclass
class Effort:
    evaluations: int = 0
    gradient_evaluations: int = 0


class Terrain:
    def __init__(
        self,
        rules: kernels.design.Rules,
        design: kernels.design.Design,
        constraints: Constraints,
        effort: Effort,
    ) -> None:
        self.rules, self.design, self.constraints, self.effort = rules, design, constraints, effort
        size = len(constraints.equalities.fixed)
        work = kernels.workspace.workspace_for(rules, design, size, stores=True)
        self.problem = kernels.concave.Problem(rules, design, work, constraints.equalities)

    def equal_shares(self) -> Floats:
        """A start, at which every coefficient explains as many events."""
        size = len(self.constraints.equalities.fixed)
        shares = np.zeros(size)
        shares[self.rules.members] = len(self.design.places) / size
        return shares

    def probe(
        self, points: Floats, shares: Floats, rival: float, tolerance: float
    ) -> tuple[Floats, Floats]:
        """The profile and its shares at each point's rates. Far below `rival` they are rough."""
        self.effort.evaluations += len(points)
        return kernels.scan.probe(self.problem, points, shares, rival, tolerance)

    def climb(self, point: Floats, shares: Floats, limits: Floats, tolerance: float = FLAT) -> Peak:
        """The peak above the point's rates. `limits` is [low or high, free rate], in logs."""
        point, shares = point.copy(), shares.copy()
        value, information, on_boundary, unidentified, steps = kernels.climb.climb(
            self.problem, self.constraints.freedom, limits, point, shares, tolerance
        )
        self.effort.evaluations += steps
        self.effort.gradient_evaluations += steps
        converged = steps < kernels.climb.MAX_STEPS and value > -math.inf
        return Peak(point, shares, value, information, on_boundary, unidentified, converged)

    def at_fixed_rates(self) -> Peak:
        shares = self.equal_shares()
        return self.climb(np.zeros(len(shares)), shares, np.empty((2, 0)))

    @cached_property
    def fastest_peak(self) -> float:
        """At a peak, 1 / rate is the mean delay of the events that it excites, or more."""
        gaps = self.design.intervals.gaps
        return float(2 / gaps[gaps > 0].min())

    @property
    def fastest_free_rate(self) -> float:
        """A free rate may pass `fastest_peak` while a slower one that is tied to it has not."""
        basis = self.constraints.freedom.basis
        return self.fastest_peak / float(basis[basis > 0].min(initial=1))

    def widest_limits(self) -> Floats:
        """For a climb that may go anywhere."""
        fastest = max(self.fastest_free_rate, self.forced_excitation() / kernels.scan.NEGLIGIBLE)
        lowest, highest = self.constraints.ranges
        low = np.minimum(np.maximum(lowest, SLOWEST / self.design.duration), highest)
        return np.log([low, np.maximum(np.minimum(highest, fastest), low)])

    def forced_excitation(self) -> float:
        """A generous estimate of a rate times the events that the equalities force to be excited.

        It is 0 if they still hold when all rates and coefficients of sums are scaled together.
        """
        intervals, (targets, base_weights) = self.design.intervals, self.constraints.forcing
        forced = targets + base_weights * len(intervals.gaps) / self.design.duration
        return forced and forced * max(len(intervals.gaps), float(intervals.levels.sum()))
