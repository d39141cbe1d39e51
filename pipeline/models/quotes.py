"""Paths of best bid and ask quotes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study.checks import InputError, positive
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.models.paths import (
    EventPath,
    Moment,
    as_numbers,
    check_window,
    checked_times,
    column,
    frozen,
    spread_ties,
)
from hawkes_study.models.ties import TieRule, clock_step

if TYPE_CHECKING:
    import pandas as pd

EVENT_TYPES = ("ask_up", "ask_down", "bid_up", "bid_down")
OFF_TICK = 0.01  # in ticks: more than single precision loses on any usual price


class QuotePath(EventPath):
    """A path of best bid and ask quotes. Build one with `from_quotes`, or simulate it.

    Each event moves one side. Types 0 to 3 are ask up, ask down, bid up and bid down.

    Attributes:
        tick: The step of the prices.
        bid_ticks: The opening bid and then the bid after each event, in ticks.
        ask_ticks: The same for the ask.
    """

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
        end: Moment | None = None,
        resolution: float | None = None,
        seed: int = 0,
        ties: str = "merge",
    ) -> QuotePath:
        """Build a path from rows of quotes. A row that changes neither price is no event.

        Args:
            time: Sorted seconds or datetimes. The first row opens the window.
            bid: The best bid of each row.
            ask: The best ask of each row.
            tick: The step of the prices.
            end: When the window closes: by default at the last row.
            resolution: The clock's step in seconds: by default the common step of the times.
            seed: A row that moves both sides becomes two events. This seed draws their order,
                where neither order locks the book.
            ties: What becomes of events that share a time. Under "merge", the second half of a
                move of both sides is not scored, and on a clock of a microsecond or finer only the
                last row of a stamp counts; on a coarser clock the rows are spread evenly over its
                step. Under "spread", the paper's rule, all rows and halves are spread.

        Raises:
            InputError: If the times are not sorted, a price is not a multiple of the tick, an ask
                is not above its bid, or the quotes never change.

        Example:
            The ask rises, and then the bid::

                path = hs.QuotePath.from_quotes(
                    time=[0.0, 0.4, 1.3], bid=[9.99, 9.99, 10.0], ask=[10.0, 10.01, 10.01]
                )
        """
        values, _, close = as_numbers(np.asarray(time), None, end)
        stamps = checked_times(values)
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
        start, last = stamps[0].item(), stamps[-1].item()
        close = last if close is None else close
        (moves,) = ((np.diff(bids) != 0) | (np.diff(asks) != 0)).nonzero()
        if len(moves):
            check_window(start, close, start, stamps[moves[-1] + 1].item())
        rule = TieRule(ties, clock_step(stamps) if resolution is None else resolution, seed)
        rows = rule.rows_that_count(stamps)
        elapsed = (stamps[rows] - start).astype(float)
        path = cls.from_ticks(elapsed, bids[rows], asks[rows], tick, close - start, rule)
        path.start = start
        return path

    @classmethod
    def from_ticks(
        cls,
        elapsed: Floats,
        bids: Integers,
        asks: Integers,
        tick: float,
        duration: float,
        rule: TieRule,
        seen: Flags | None = None,
    ) -> Self:
        """Build a path from quotes that are already checked. `from_quotes` takes raw ones.

        Args:
            elapsed: Each row's time since the opening, for the rows in `rule.rows_that_count`.
            bids: Each row's bid, in ticks.
            asks: Each row's ask, in ticks.
            tick: The step of the prices.
            duration: The length of the window.
            rule: What becomes of events that share a time.
            seen: False for a row that was reached during a pause, and so is not scored.
        """
        rows, bids, asks = single_moves(bids, asks, rule.seed)
        if len(rows) == 1:
            raise InputError("the quotes never change, and a path needs at least one event")
        bid_moves, ask_moves = np.diff(bids), np.diff(asks)
        types = (ask_moves < 0) + 2 * (bid_moves > 0) + 3 * (bid_moves < 0)
        scored = np.diff(rows) > 0 if rule.ties == "merge" else np.ones(len(types), bool)
        if seen is not None:
            scored &= seen[rows[1:]]
        times = elapsed[rows[1:]]
        if not rule.merges_rows:
            times = spread_ties(times, rule.resolution, scored)
        path = cls.unchecked(times, types.astype(np.uint8), max(duration, times[-1]))
        path.scored, path.resolution = scored, rule.resolution
        return path.priced(bids, asks, tick)

    def _restamped(self, stamps: Floats, resolution: float) -> Self:
        rule, stamps = TieRule("merge", resolution), np.append(0.0, stamps)
        rows = rule.rows_that_count(stamps)
        scored = np.ones(len(self), bool) if self.scored is None else self.scored
        seen = np.diff(np.append(0, scored.cumsum())[rows], prepend=0) > 0
        bids, asks = self.bid_ticks[rows], self.ask_ticks[rows]
        path = self.from_ticks(stamps[rows], bids, asks, self.tick, self.duration, rule, seen)
        path.start, path.pauses = self.start, self.pauses
        return path

    def priced(self, bid_ticks: Integers, ask_ticks: Integers, tick: float) -> Self:
        """Give a path from `unchecked` its `bid_ticks`, `ask_ticks` and `tick`, and return it."""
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
        """The path as rows of quotes, from which `from_quotes` rebuilds it.

        Returns:
            A DataFrame with the columns `time`, `bid` and `ask`. Its first row is the opening
            quote. If the window closes after the last event, a last row marks that time.
        """
        import pandas as pd

        closes_later = self.duration > self.elapsed[-1]
        times = np.concatenate([[self.start], self.times, [self.end] * int(closes_later)])
        rows = np.minimum(np.arange(len(times)), len(self))
        if self.scored is not None:  # a move of both sides is one row
            first_halves = np.flatnonzero(~self.scored[1:] & (np.diff(self.elapsed) == 0)) + 1
            times, rows = np.delete(times, first_halves), np.delete(rows, first_halves)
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
