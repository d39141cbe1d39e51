"""The profile likelihood of one part of a model, as something to probe and to climb."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hawkes_study import kernels
from hawkes_study.estimators.search.constraints import Constraints
from hawkes_study.kernels.arrays import Flags, Floats, Integers

ELSEWHERE = 0.5  # a peak is distinct from another if some log rate differs by this much
NO_EXCITATION = 1e-4  # events


class Peak(NamedTuple):
    """Arrays cover all the model's parameters, and are 0 for those of its other parts."""

    point: Floats
    shares: Floats  # the number of events that each coefficient explains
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
    """The profile likelihood: the maximum over the coefficients, as a function of the rates."""

    def __init__(
        self,
        rules: kernels.design.Rules,
        design: kernels.design.Design,
        constraints: Constraints,
        effort: Effort,
    ) -> None:
        self.rules, self.design, self.constraints, self.effort = rules, design, constraints, effort
        stored = kernels.workspace.stored_for(rules, design)
        self.problem = kernels.search.Problem(rules, design, stored, constraints.equalities)

    def peaks_of_one_rate(self) -> list[Peak]:
        """Those that could have been the global maximum, from the highest down."""
        freedom = self.constraints.freedom
        if not len(freedom.free):
            return [self.at_fixed_rates()]
        ((slowest,), (fastest,)), forced = (
            self.constraints.ranges.tolist(),
            self.forced_excitation(),
        )
        summits, probes, steps = kernels.search.peaks_of_one_rate(
            self.problem, freedom, slowest, fastest, forced
        )
        self.effort.evaluations += probes + steps
        self.effort.gradient_evaluations += steps
        peaks = [Peak(*summit) for summit in summits]
        # Forced excitation that the path does not bear out drives the rate to infinity.
        for peak in peaks if forced else ():
            peak.unidentified[freedom.free] |= forced < NO_EXCITATION * peak.point[freedom.free]
        return sorted(peaks, key=lambda peak: -peak.value)

    def probe(
        self, points: Floats, shares: Floats, rival: float, tolerance: float
    ) -> tuple[Floats, Floats]:
        """The profile and its shares at each point's rates. Far below `rival` they are rough."""
        self.effort.evaluations += len(points)
        return kernels.search.probe(self.problem, points, shares, rival, tolerance)

    def climb(
        self, point: Floats, shares: Floats, limits: Floats, tolerance: float | None = None
    ) -> Peak:
        """The peak above the point's rates. `limits` is [low or high, free rate], in logs."""
        freedom, tolerance = self.constraints.freedom, tolerance or kernels.search.FLAT
        summit, steps = kernels.search.climb_from(
            self.problem, freedom, limits, point, shares, tolerance
        )
        self.effort.evaluations += steps
        self.effort.gradient_evaluations += steps
        return Peak(*summit)

    def at_fixed_rates(self) -> Peak:
        size = len(self.constraints.equalities.fixed)
        shares = np.zeros(size)
        shares[self.rules.members] = len(self.design.places) / size
        return self.climb(np.zeros(size), shares, np.empty((2, 0)))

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
        slowest = kernels.search.SLOWEST / self.design.duration
        lowest, highest = self.constraints.ranges
        low = np.minimum(np.maximum(lowest, slowest), highest)
        return np.log([low, np.maximum(np.minimum(highest, fastest), low)])

    def forced_excitation(self) -> float:
        """At least rate * the events that an equality such as alpha = 5 forces to be excited.

        It is 0 if the equalities still hold when all rates and excitations are scaled together.
        """
        intervals, constraints = self.design.intervals, self.constraints
        base_rate = len(intervals.gaps) / self.design.duration
        forced = constraints.forced_constant + constraints.forced_per_base_rate * base_rate
        return forced and forced * max(len(intervals.gaps), float(intervals.levels.sum()))
