"""The sizes of observed jumps, and the distribution that they were drawn from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.quotes import EVENT_TYPES, QuotePath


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
    """The distinct sizes, and under them the sum of each weight."""
    distinct = np.unique(sizes)
    places = distinct.searchsorted(sizes)
    return np.array([distinct, *(np.bincount(places, weight) for weight in weights)], np.int64)


def jump_table(days: Sequence[list[Integers]]) -> pd.DataFrame:
    """For each event type and size in ticks: its `count`, `share` and uncapped `probability`.

    Args:
        days: What `count_jumps` gave for each day.
    """
    tables = []
    for name, *counts in zip(EVENT_TYPES, *days, strict=True):
        size, count, capped = totals(*np.concatenate(counts, axis=1))
        if len(size):
            columns = {"type": name, "size": size, "count": count, "share": count / count.sum()}
            tables.append(pd.DataFrame(columns | {"probability": uncapped(count, capped)}))
    return pd.concat(tables, ignore_index=True)


def uncapped(count: Integers, capped: Integers) -> Floats:
    """Kaplan and Meier's estimate: a capped jump shows only that the draw was at least that size.

    What is left over goes to the largest size seen.
    """
    at_risk = count[::-1].cumsum()[::-1] - capped
    hazard = np.append((count - capped)[:-1] / at_risk[:-1], 1.0)
    return np.asarray(hazard * np.append(1.0, np.cumprod(1 - hazard[:-1])))
