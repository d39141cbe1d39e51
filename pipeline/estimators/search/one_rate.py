"""The global maximum over one decay rate: a scan that no peak can slip through, and climbs."""

import math

import numpy as np

from hawkes_study import kernels
from hawkes_study.estimators.search.terrain import SLOWEST, Peak, Terrain
from hawkes_study.kernels.arrays import Floats

NO_EXCITATION = 1e-4  # events


def peaks_of_one_rate(terrain: Terrain) -> list[Peak]:
    """Those that could have been the maximum, from the highest down."""
    design, freedom = terrain.design, terrain.constraints.freedom
    point = np.zeros(len(terrain.constraints.equalities.fixed))
    if not len(freedom.free):
        return [terrain.at_fixed_rates()]
    (slowest, fastest), rate = terrain.constraints.ranges[:, 0].tolist(), int(freedom.free[0])
    forced = terrain.forced_excitation()
    places, values, shares, tops = kernels.scan.scan(
        terrain.problem, terrain.equal_shares(), slowest, fastest, forced
    )
    terrain.effort.evaluations += len(places) - 2
    lowest = min(math.log(max(SLOWEST / design.duration, slowest)), places[0])

    peaks = []
    for top in tops.tolist() or [1]:
        limits = np.array([[places[top - 1] if top > 1 else lowest], [places[top + 1]]])
        for place in (_vertex(places[top - 1 : top + 2], values[top - 1 : top + 2]), places[top]):
            point[rate] = math.exp(place)
            peak = terrain.climb(point, shares[top], limits)
            if peak.value >= values[top] - kernels.scan.PROBE_TOLERANCE:
                break
        # Forced excitation that the path does not bear out drives the rate to infinity.
        peak.unidentified[rate] |= 0 < forced < NO_EXCITATION * peak.point[rate]
        peaks.append(peak)
    peaks.sort(key=lambda peak: -peak.value)
    return peaks


def _vertex(places: Floats, values: Floats) -> float:
    """The top of the parabola through three probes, of which the middle one is the highest."""
    (left, middle, right), (before, top, after) = places.tolist(), values.tolist()
    if not (math.isfinite(before + after) and left < middle < right):
        return float(middle)
    rise, fall = (top - before) / (middle - left), (top - after) / (right - middle)
    return float(middle + (rise * (right - middle) - fall * (middle - left)) / (2 * (rise + fall)))
