"""The table of observed jump sizes, with the distribution that they were drawn from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Integers
from hawkes_study.models.jumps import totals, uncapped
from hawkes_study.models.quotes import EVENT_TYPES


def jump_table(days: Sequence[list[Integers]]) -> pd.DataFrame:
    """For each event type and size in ticks: its `count`, `share` and uncapped `probability`.

    `days` has what `count_jumps` gave for each day.
    """
    tables = []
    for name, *counts in zip(EVENT_TYPES, *days, strict=True):
        size, count, capped = totals(*np.concatenate(counts, axis=1))
        if len(size):
            columns = {"type": name, "size": size, "count": count, "share": count / count.sum()}
            tables.append(pd.DataFrame(columns | {"probability": uncapped(count, capped)}))
    return pd.concat(tables, ignore_index=True)
