"""Distributions of jump sizes, in ticks, as the simulator's lookup tables and as a path shows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study.checks import InputError, number, one_of, whole
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.quotes import EVENT_TYPES, QuotePath

Histogram = Sequence[float] | Mapping[int, float] | Mapping[str, float]
Jumps = str | Histogram | Mapping[str, Histogram]

MAX_JUMP = 1_000_000


def jump_tables(jumps: Jumps, unit_probability: float) -> tuple[Floats, Integers]:
    """The tables from which the simulator draws a jump in constant time, by Walker's alias method.

    It picks a column at random, and then one of `sizes[type, column]` by `odds[type, column]`.
    """
    chance = number("unit_jump_probability", unit_probability, 0.01, 1)
    if isinstance(jumps, str):
        geometric = one_of("jumps", jumps, ["geometric", "unit"]) == "geometric" and chance < 1
        # The tail that is left out is too thin for a random float to reach.
        longest = math.ceil(-53 * math.log(2) / math.log1p(-chance)) if geometric else 1
        jumps = [(1 - chance) ** k for k in range(longest)]
    if isinstance(jumps, Mapping) and not all(str(key).isdigit() for key in jumps):
        by_type = {str(name): histogram for name, histogram in jumps.items()}
        for name in by_type:
            one_of("event type in jumps", name, EVENT_TYPES)
        if missing := [name for name in EVENT_TYPES if name not in by_type]:
            raise InputError(f"jumps has no histogram for {', '.join(missing)}")
        histograms = [weights(f"jumps.{name}", by_type[name]) for name in EVENT_TYPES]
    else:
        histograms = [weights("jumps", jumps)] * len(EVENT_TYPES)
    columns = max(map(len, histograms))
    odds, sizes = zip(*(alias_table(histogram, columns) for histogram in histograms), strict=True)
    return np.array(odds), np.array(sizes)


def weights(name: str, histogram: object) -> dict[int, float]:
    """Weights by size, from such a mapping or from a list for the sizes 1, 2, ..."""
    if isinstance(histogram, str) or not isinstance(histogram, Mapping | Sequence | np.ndarray):
        raise InputError(f"{name} must list weights for the sizes 1, 2, ..., not {histogram!r}")
    pairs = histogram.items() if isinstance(histogram, Mapping) else enumerate(histogram, 1)
    result = {
        whole(f"a size in {name}", int(size) if str(size).isdigit() else size, high=MAX_JUMP): (
            number(f"a weight in {name}", weight, low=0)
        )
        for size, weight in pairs
    }
    if not any(result.values()):
        raise InputError(f"{name} needs a positive weight, and is {histogram!r}")
    return {size: weight for size, weight in sorted(result.items()) if weight}


def alias_table(histogram: dict[int, float], columns: int) -> tuple[Floats, Integers]:
    padding = columns - len(histogram)
    odds = np.pad(list(histogram.values()), (0, padding)) * (columns / sum(histogram.values()))
    own = np.pad(list(histogram), (0, padding), mode="edge")
    alias = own.copy()
    short, tall = list(np.flatnonzero(odds < 1)), list(np.flatnonzero(odds >= 1))
    while short and tall:
        low, high = short.pop(), tall.pop()
        alias[low] = own[high]
        odds[high] -= 1 - odds[low]
        (short if odds[high] < 1 else tall).append(high)
    return odds, np.stack([alias, own], axis=1)


def observed_jumps(path: QuotePath) -> Jumps:
    """The distribution of each type's jumps on the path. A type that never occurs jumps by 1."""
    return {
        name: dict(zip(size.tolist(), uncapped(count, capped).tolist(), strict=True))
        if len(size)
        else {1: 1.0}
        for name, (size, count, capped) in zip(EVENT_TYPES, count_jumps(path), strict=True)
    }


def count_jumps(path: QuotePath) -> list[Integers]:
    """For each event type: its jump sizes, their counts, and how many ended at the least spread.

    Events that are not scored are left out, since some sum up the moves of a whole break.
    """
    spreads = path.ask_ticks - path.bid_ticks
    sizes = np.abs(np.diff(spreads))
    counts = []
    for kind in range(len(EVENT_TYPES)):
        (events,) = (
            (path.types == kind) & (True if path.scored is None else path.scored)
        ).nonzero()
        counts.append(totals(sizes[events], np.ones(len(events)), spreads[events + 1] == 1))
    return counts


def totals(sizes: Integers, *weights: ArrayLike) -> Integers:
    """A matrix whose first row has the distinct sizes, and each further row a weight's sums."""
    distinct = np.unique(sizes)
    places = distinct.searchsorted(sizes)
    return np.array([distinct, *(np.bincount(places, weight) for weight in weights)], np.int64)


def uncapped(count: Integers, capped: Integers) -> Floats:
    """The probability of each jump size without the spread's cap, by Kaplan and Meier's estimate.

    A jump that ended at the minimum spread shows only that the draw was at least that size. The
    probability that is left over goes to the largest size seen.
    """
    at_risk = count[::-1].cumsum()[::-1] - capped
    hazard = np.append((count - capped)[:-1] / at_risk[:-1], 1.0)
    return np.asarray(hazard * np.append(1.0, np.cumprod(1 - hazard[:-1])))
