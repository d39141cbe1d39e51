"""The global maximum over one decay rate: a scan that no peak can slip through, and climbs."""

import math
from collections.abc import Sequence

import numpy as np

from hawkes_study import kernels
from hawkes_study.estimators.search.terrain import SLOWEST, Peak, Terrain

NO_EXCITATION = 1e-4  # events


def peaks_of_one_rate(terrain: Terrain) -> list[Peak]:
    """Those that could have been the maximum, from the highest down."""
    constraints = terrain.constraints
    if not len(constraints.freedom.free):
        return [terrain.at_fixed_rates()]
    ((slowest,), (fastest,)), rate = constraints.ranges.tolist(), constraints.freedom.free.item()
    start, forced = terrain.equal_shares(), terrain.forced_excitation()
    *probes, shares, tops = kernels.scan.scan(terrain.problem, start, slowest, fastest, forced)
    places, values = (array.tolist() for array in probes)
    terrain.effort.evaluations += len(places) - 2
    lowest = min(math.log(max(SLOWEST / terrain.design.duration, slowest)), places[0])

    peaks, point = [], np.zeros(len(start))
    for top in tops.tolist() or [1]:
        limits = np.array([places[top - 1] if top > 1 else lowest, places[top + 1]])[:, None]
        for place in (_vertex(places[top - 1 : top + 2], values[top - 1 : top + 2]), places[top]):
            point[rate] = math.exp(place)
            peak = terrain.climb(point, shares[top], limits)
            if peak.value >= values[top] - kernels.scan.PROBE_TOLERANCE:
                break
        # Forced excitation that the path does not bear out drives the rate to infinity.
        if forced and forced < NO_EXCITATION * peak.point[rate]:
            peak.unidentified[rate] = True
        peaks.append(peak)
    return sorted(peaks, key=lambda peak: -peak.value)


def _vertex(places: Sequence[float], values: Sequence[float]) -> float:
    """The top of the parabola through three probes, of which the middle one is the highest."""
    (left, middle, right), (before, top, after) = places, values
    if not (math.isfinite(before + after) and left < middle < right):
        return middle
    rise, fall = (top - before) / (middle - left), (top - after) / (right - middle)
    return middle + (rise * (right - middle) - fall * (middle - left)) / (2 * (rise + fall))
