"""Paths of best bid and ask quotes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study.checks import InputError, positive
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.paths import EventPath, checked_times, column, frozen

if TYPE_CHECKING:
    import pandas as pd

EVENT_TYPES = ("ask_up", "ask_down", "bid_up", "bid_down")
OFF_TICK = 0.01  # in ticks: more than single precision loses on any usual price


class QuotePath(EventPath):
    """Moves of the best quotes. Types 0 to 3 are ask up, ask down, bid up and bid down."""

    tick: float
    bid_ticks: Integers  # the opening quote, and then the one after each event
    ask_ticks: Integers

    @classmethod
    def from_quotes(
        cls,
        time: ArrayLike,
        bid: ArrayLike,
        ask: ArrayLike,
        tick: float = 0.01,
        *,
        end: float | None = None,
        resolution: float | None = None,
        seed: int = 0,
    ) -> QuotePath:
        """The first row opens the window. The last closes it, unless `end` is given.

        A row that changes neither price is no event. One that changes both is two events, in an
        order that never locks the book, drawn from `seed` where both orders would do.
        """
        stamps = checked_times(time)
        bids, asks = in_ticks("bid", bid, tick), in_ticks("ask", ask, tick)
        if not len(stamps) == len(bids) == len(asks):
            raise InputError(
                f"there are {len(stamps)} times, {len(bids)} bids and {len(asks)} asks"
            )
        if (crossed := asks <= bids).any():
            i = int(crossed.argmax())
            raise InputError(
                f"the ask must be above the bid, but row {i} has bid {bids[i] * tick:.10g} "
                f"and ask {asks[i] * tick:.10g}"
            )
        rows, bids, asks = single_moves(bids, asks, seed)
        if len(rows) == 1:
            raise InputError("the quotes never change, and a path needs at least one event")
        bid_moves, ask_moves = np.diff(bids), np.diff(asks)
        types = (ask_moves < 0) + 2 * (bid_moves > 0) + 3 * (bid_moves < 0)
        end = stamps[-1].item() if end is None else end
        path = cls(stamps[rows[1:]], types, stamps[0].item(), end, resolution)
        return path.priced(bids, asks, tick)

    def priced(self, bid_ticks: Integers, ask_ticks: Integers, tick: float) -> QuotePath:
        self.bid_ticks, self.ask_ticks, self.tick = frozen(bid_ticks), frozen(ask_ticks), tick
        return self

    @property
    def bids(self) -> Floats:
        """The bid after each event."""
        return self._prices(self.bid_ticks[1:])

    @property
    def asks(self) -> Floats:
        """The ask after each event."""
        return self._prices(self.ask_ticks[1:])

    @property
    def mid_prices(self) -> Floats:
        """The mid-price after each event."""
        return self._prices(self.bid_ticks[1:] + self.ask_ticks[1:]) / 2

    @property
    def spreads(self) -> Floats:
        """Ask less bid after each event."""
        return self._prices(self.ask_ticks[1:] - self.bid_ticks[1:])

    def to_quotes(self) -> pd.DataFrame:
        """Columns time, bid and ask, from which `from_quotes` rebuilds this path."""
        import pandas as pd

        closes_later = self.duration > self.elapsed[-1]
        times = np.concatenate([[self.start], self.times, [self.end] * int(closes_later)])
        rows = np.minimum(np.arange(len(times)), len(self))
        bids, asks = self._prices(self.bid_ticks[rows]), self._prices(self.ask_ticks[rows])
        return pd.DataFrame({"time": times, "bid": bids, "ask": asks})

    def _prices(self, ticks: Integers) -> Floats:
        return ticks / (1 / self.tick)  # 16002 / 100 is 160.02, while 16002 * 0.01 is not


def in_ticks(name: str, prices: ArrayLike, tick: float) -> Integers:
    values = column(name, prices)
    exact = values.astype(float) / positive("tick", tick)
    ticks: Floats = np.rint(exact)
    if (bad := (np.abs(exact - ticks) > OFF_TICK) | (ticks <= 0) | (ticks > 2**50)).any():
        i = int(bad.argmax())
        place = f"{name}[{i}]" if len(values) > 1 else name
        raise InputError(f"{place} = {values[i]} is not a positive multiple of the tick {tick}")
    return ticks.astype(np.int64)


def single_moves(bids: Integers, asks: Integers, seed: int) -> tuple[Integers, Integers, Integers]:
    """The opening quote and one quote for each move of one side, with the row that each is from."""
    moves = np.append(1, (np.diff(bids) != 0).astype(np.int8) + (np.diff(asks) != 0))
    rows = np.repeat(np.arange(len(bids)), moves)
    bids, asks = bids[rows], asks[rows]
    (halves,) = (np.diff(rows) == 0).nonzero()
    old_bids, old_asks = bids[halves - 1], asks[halves - 1]
    coin = np.random.default_rng(seed).random(len(halves)) < 0.5
    ask_first = (asks[halves] > old_bids) & (coin | (bids[halves] >= old_asks))
    bids[halves[ask_first]] = old_bids[ask_first]
    asks[halves[~ask_first]] = old_asks[~ask_first]
    return rows, bids, asks
