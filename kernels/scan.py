"""Probes of the profile likelihood, placed so that no better peak can hide between them.

A peak cannot be arbitrarily sharp. By EM's lower bound, at a distance h in log beta it has
fallen by at most w * (exp(h) - 1 - h), where w events are due to excitation there. So a probe far
below the best value rules out a better peak anywhere near it.

That bound lets the coefficients of excitation scale with beta. Where a restriction forbids this,
the fall is at most w * (2 * cosh(h) - 2), and w also counts the excitation that it forces.
"""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.jit import allocating, inlined, subroutine
from hawkes_study.kernels.regressors import Workspace, sweep
from hawkes_study.kernels.restricted import Equalities, Search, maximise_coefficients

# A gap narrower than NARROW * sqrt(deficit), in log beta and within these limits, is left to the
# climb. Peaks that lie close together come from noise, and differ little in height.
NARROW, FINEST, COARSEST = 0.12, 0.04, 0.6
PROBE_TOLERANCE = 1e-4
NEGLIGIBLE = 1e-6  # events that are due to forced excitation
BIAS = 1023  # of a float's exponent


class Probes(NamedTuple):
    """In order of log beta. The first and last only mark the ends, and have the value -inf."""

    places: Floats  # [probe]
    values: Floats  # [probe]
    rows: Integers  # [probe]: where its shares are
    shares: Floats  # [row, block, regressor]
    shorter: Integers  # [biased exponent of a float]: how many gaps have it or a lower one
    forced: float  # as in `Search`


@allocating
def scan(
    design: Design, work: Workspace, equalities: Equalities | None, search: Search, low: float
) -> Probes:
    """Probe the most promising gap in log beta until each is ruled out or narrow."""
    blocks, width = len(design.counts), len(design.rules.regressors)
    shorter = np.zeros(2048, np.int64)
    for bits in design.gaps[: len(design.kinds)].view(np.uint64):
        shorter[bits >> np.uint64(52)] += 1
    # At a peak, 1 / beta is at least the mean delay of the excited events, and so the least gap.
    # A gap of 0, which has the exponent 0, leads to an unscored event and sets no limit.
    high, below = math.log(2 / design.duration), shorter[0]
    for power in range(1, len(shorter)):
        if shorter[power]:
            high = max(high, (BIAS + 1 - power) * math.log(2.0))
            below += shorter[power]
        shorter[power] = below
    high = min(max(high, math.log(search.forced / NEGLIGIBLE)), math.log(search.fastest))
    low = max(min(low, high - 1), math.log(search.slowest))
    high = max(high, low)

    capacity = int(4 * (high - low) / FINEST) + 4
    places, values, rows = np.empty(capacity), np.empty(capacity), np.zeros(capacity, np.int64)
    shares, point = np.empty((capacity, blocks, width)), np.empty(blocks * width + 1)
    probes = Probes(places, values, rows, shares, shorter, search.forced)
    places[0], places[1], values[0], values[1] = low, high, -math.inf, -math.inf
    for b in range(blocks):
        for j in range(width):
            shares[0, b, j] = design.counts[b] / width

    count, best = 2, -math.inf
    gap, place = 0, (low + high) / 2
    while gap >= 0:
        row, source = count - 1, rows[gap if values[gap] > values[gap + 1] else gap + 1]
        for b in range(blocks):
            for j in range(width):
                shares[row, b, j] = shares[source, b, j]
        point[-1] = math.exp(place)
        sweep(design, point[-1], 0, search.floor, work)
        value, gain = maximise_coefficients(
            design, work, equalities, shares[row], point, best, PROBE_TOLERANCE
        )
        best = max(best, value + gain)

        for i in range(count, gap + 1, -1):
            places[i], values[i], rows[i] = places[i - 1], values[i - 1], rows[i - 1]
        places[gap + 1], values[gap + 1], rows[gap + 1] = place, value + gain, row
        count += 1

        gap, place = next_probe(probes, count, best)
    return Probes(places[:count], values[:count], rows[:count], shares, shorter, search.forced)


@subroutine
def next_probe(probes: Probes, count: int, best: float) -> tuple[int, float]:
    """The open gap beside the highest probe, or -1 if none is left, and where to probe it."""
    values, gap, promise, place = probes.values, -1, -math.inf, 0.0
    if best == -math.inf and probes.places[1] - probes.places[0] > COARSEST:
        # Without a base rate, only a slower decay can give every event an intensity.
        return 0, (probes.places[0] + probes.places[1]) / 2
    for i in range(count - 1):
        higher, lower = max(values[i], values[i + 1]), min(values[i], values[i + 1])
        if higher > promise and probes.places[i + 1] - probes.places[i] > FINEST:
            left, right = open_gap(probes, i, best)
            known = lower if lower > -math.inf else higher
            if right - left > min(max(NARROW * math.sqrt(best - known), FINEST), COARSEST):
                # Cut the gap into as many pieces as probes would need, and take the middle one.
                below, above = reach(probes, (best - higher) / most_excited(probes, left) + 1e-9)
                pieces = math.ceil((right - left) / (below + above))
                share = (pieces // 2 + below / (below + above)) / pieces
                gap, promise, place = i, higher, left + (right - left) * min(max(share, 0.25), 0.75)
    return gap, place


@inlined
def open_gap(probes: Probes, i: int, best: float) -> tuple[float, float]:
    """The part between probes i and i + 1 where a peak above `best` could lie."""
    left = probes.places[i]
    for _ in range(2):  # once the gap has shrunk, fewer events can be excited in it
        excited = most_excited(probes, left)
        left = probes.places[i] + reach(probes, (best - probes.values[i]) / excited)[1]
    return left, probes.places[i + 1] - reach(probes, (best - probes.values[i + 1]) / excited)[0]


@inlined
def most_excited(probes: Probes, place: float) -> float:
    """A bound on w at any peak above this log beta.

    The mean delay is at most 1 / beta, so half of those events follow a gap under 2 / beta.
    """
    power = max(BIAS + 1 + math.floor(-place / math.log(2.0)), 0)
    forced = probes.forced * math.exp(-place) if probes.forced else 0.0
    return float(min(2 * probes.shorter[power] + 1 + forced, probes.shorter[-1]))


@inlined
def reach(probes: Probes, deficit: float) -> tuple[float, float]:
    """How far below and above itself a probe rules out a better peak, given its deficit per event.

    These are the two roots of exp(h) - 1 - h = deficit, rounded towards 0.
    """
    if not 0 < deficit < math.inf:
        return 0.0, 0.0
    if probes.forced:
        distance = math.acosh(1 + deficit / 2)
        return distance, distance
    root = math.sqrt(2 * deficit)
    return math.log1p(deficit + math.log1p(root)), deficit - math.expm1(-root)
