"""Probes of the profile likelihood of one rate beta, placed so that no better peak can hide.

A peak cannot be arbitrarily sharp. By EM's lower bound, at a distance h in log beta it has
fallen by at most w * (exp(h) - 1 - h), where w events are due to excitation there. So a probe far
below the best value rules out a better peak anywhere near it.

That bound lets the coefficients of excitation scale with beta. Where a restriction forbids this,
the fall is at most w * (2 * cosh(h) - 2), and w also counts the excitation that it forces.
"""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.kernels.concave import maximise_coefficients
from hawkes_study.kernels.design import Design, Rules
from hawkes_study.kernels.jit import allocating, inlined, subroutine
from hawkes_study.kernels.ties import Equalities
from hawkes_study.kernels.workspace import Workspace

# A gap narrower than NARROW * sqrt(deficit), in log beta and within these limits, is left to the
# climb. Peaks that lie close together come from noise, and differ little in height.
NARROW, FINEST, COARSEST = 0.12, 0.04, 0.6
PROBE_TOLERANCE = 1e-4
SLOWEST_PROBE = 0.02  # of beta * duration: below it the profile is close to linear in beta
NEGLIGIBLE = 1e-6  # events that are due to forced excitation
BIAS = 1023  # of a float's exponent


class Probes(NamedTuple):
    """In order of log beta. The first and last only mark the ends, and have the value -inf."""

    places: Floats  # [probe]
    values: Floats  # [probe]
    settled: Flags  # [probe]: the gap after it needs no more, which a higher best cannot undo
    shorter: Integers  # [biased exponent of a float]: how many gaps have it or a lower one
    forced: float  # at most forced / beta events are due to excitation that cannot scale with beta


@allocating
def scan(
    rules: Rules,
    design: Design,
    work: Workspace,
    equalities: Equalities,
    slowest: float,
    fastest: float,
    forced: float,
) -> tuple[Floats, Floats, Floats, Integers]:
    """Probe the most promising gap in log beta until each is ruled out or narrow.

    Returns the places, values and shares of the probes, and those that may lead to the maximum.
    """
    size = len(equalities.fixed)
    point = np.zeros(size)
    shorter, high = _count_gaps(design)
    high = min(max(high, math.log(forced / NEGLIGIBLE)), math.log(fastest))
    low = max(min(math.log(SLOWEST_PROBE / design.duration), high - 1), math.log(slowest))
    high = max(high, low)

    capacity = int(4 * (high - low) / FINEST) + 4
    places, values, shares = np.empty(capacity), np.empty(capacity), np.empty((capacity, size))
    probes = Probes(places, values, np.zeros(capacity, np.bool_), shorter, forced)
    places[0], places[1], values[0], values[1] = low, high, -math.inf, -math.inf
    for j in range(size):
        shares[0, j] = shares[1, j] = 0.0
    for j in rules.members:  # at first, every coefficient explains as many events
        shares[0, j] = shares[1, j] = len(design.places) / size

    count, best = 2, -math.inf
    gap, place = 0, (low + high) / 2
    while gap >= 0:
        neighbour = gap if values[gap] > values[gap + 1] else gap + 1
        for i in range(count, gap, -1):
            source = i - 1 if i > gap + 1 else neighbour
            places[i], values[i] = places[source], values[source]
            probes.settled[i] = probes.settled[i - 1]
            for j in range(size):
                shares[i, j] = shares[source, j]
        new, count = gap + 1, count + 1
        places[new], point[rules.rates[0]] = place, math.exp(place)
        values[new] = maximise_coefficients(
            rules, design, work, equalities, shares[new], point, best, PROBE_TOLERANCE
        )
        best = max(best, values[new])
        gap, place = next_probe(probes, count, best)

    peaks, found = np.empty(count, np.int64), 0
    for i in range(1, count - 1):
        peaks[found] = i
        found += may_lead_to_maximum(probes, i, best)
    if not found:  # no probe gave the path a likelihood
        peaks[0], found = 1, 1
    return places[:count], values[:count], shares[:count], peaks[:found]


@allocating
def _count_gaps(design: Design) -> tuple[Integers, float]:
    """`Probes.shorter`, and the highest log beta at which there can be a peak."""
    shorter = np.zeros(2 * BIAS + 2, np.int64)
    for bits in design.intervals.gaps.view(np.uint64):
        shorter[bits >> np.uint64(52)] += 1
    # At a peak, 1 / beta is at least the mean delay of the excited events, and so the least gap.
    # A gap of 0, which has the exponent 0, leads to an unscored event and sets no limit.
    high, below = math.log(2 / design.duration), shorter[0]
    for power in range(1, len(shorter)):
        if shorter[power]:
            high = max(high, (BIAS + 1 - power) * math.log(2.0))
            below += shorter[power]
        shorter[power] = below
    return shorter, high


@inlined
def may_lead_to_maximum(probes: Probes, i: int, best: float) -> bool:
    """Whether the probe tops its neighbours, and a peak above `best` could lie beside it."""
    values = probes.values
    if not values[i - 1] < values[i] >= values[i + 1]:
        return False
    for gap in range(i - 1, i + 1):
        left, right = open_gap(probes, gap, best)
        if left < right:
            return True
    # As beta falls to 0, no event's log intensity can gain more than beta * duration.
    slowness = SLOWEST_PROBE * math.exp(probes.places[1] - probes.places[0])
    return bool(values[i] == best or (i == 1 and best - values[1] < slowness * probes.shorter[-1]))


@subroutine
def next_probe(probes: Probes, count: int, best: float) -> tuple[int, float]:
    """The open gap beside the highest probe, or -1 if none is left, and where to probe it."""
    values, gap, promise, place = probes.values, -1, -math.inf, 0.0
    if best == -math.inf and probes.places[1] - probes.places[0] > COARSEST:
        # Without a base rate, only a slower decay can give every event an intensity.
        return 0, (probes.places[0] + probes.places[1]) / 2
    for i in range(count - 1):
        higher, lower = max(values[i], values[i + 1]), min(values[i], values[i + 1])
        if higher > promise and not probes.settled[i]:
            left, right = open_gap(probes, i, best)
            known = lower if lower > -math.inf else higher
            narrow = min(max(NARROW * math.sqrt(best - known), FINEST), COARSEST)
            probes.settled[i] = not right - left > narrow
            if not probes.settled[i]:
                # Cut the gap into as many pieces as probes would need, and take the middle one.
                below, above = reach(probes, (best - higher) / most_excited(probes, left) + 1e-9)
                pieces = math.ceil((right - left) / (below + above))
                share = (pieces // 2 + below / (below + above)) / pieces
                gap, promise, place = i, higher, left + (right - left) * min(max(share, 0.25), 0.75)
    return gap, place


@subroutine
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
