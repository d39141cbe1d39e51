"""The best bid and offer across venues."""

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.jit import kernel


@kernel
def consolidate(bids: Floats, asks: Floats, venues: Integers, count: int) -> None:
    """Replace each row's quote by the best of the `count` venues' latest ones.

    An empty side is a bid of 0 or an infinite ask.
    """
    latest_bids, latest_asks = np.zeros(count), np.full(count, np.inf)
    for row, venue in enumerate(venues):
        latest_bids[venue], latest_asks[venue] = bids[row], asks[row]
        bid, ask = 0.0, np.inf
        for other in range(count):
            bid, ask = max(bid, latest_bids[other]), min(ask, latest_asks[other])
        bids[row], asks[row] = bid, ask
