"""The sizes of observed jumps, and the distribution that they were drawn from."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.models.bid_ask import NARROWING
from hawkes_study.models.quotes import EVENT_TYPES, QuotePath


def jump_table(paths: Sequence[QuotePath]) -> pd.DataFrame:
    """For each event type and size in ticks: its `count`, `share` and uncapped `probability`."""
    tables = []
    for name, *days in zip(EVENT_TYPES, *map(jumps_by_type, paths), strict=True):
        sizes, capped = map(np.concatenate, zip(*days, strict=True))
        if len(sizes):
            size, count = np.unique(sizes, return_counts=True)
            stopped = np.bincount(size.searchsorted(sizes[capped]), minlength=len(size))
            columns = {"size": size, "count": count, "share": count / len(sizes)}
            tables.append(
                pd.DataFrame({"type": name, **columns, "probability": uncapped(count, stopped)})
            )
    return pd.concat(tables, ignore_index=True)


def jumps_by_type(path: QuotePath) -> Iterator[tuple[Integers, Flags]]:
    """The sizes, and whether each may have been cut short by the minimum spread."""
    spreads = path.ask_ticks - path.bid_ticks
    for kind in range(len(EVENT_TYPES)):
        events = np.flatnonzero(path.types == kind)
        after = spreads[events + 1]
        yield np.abs(after - spreads[events]), (after == 1) & (kind in NARROWING)


def uncapped(count: Integers, capped: Integers) -> Floats:
    """Kaplan and Meier's estimate: a capped jump shows only that the draw was at least that size.

    What is left over goes to the largest size seen.
    """
    at_risk = count[::-1].cumsum()[::-1] - capped
    hazard = np.append((count - capped)[:-1] / at_risk[:-1], 1.0)
    return np.asarray(hazard * np.append(1.0, np.cumprod(1 - hazard[:-1])))
