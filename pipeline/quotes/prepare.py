"""From a day's rows to its valid quotes, with a count for each rule."""

from dataclasses import dataclass

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.models.quotes import QuotePath
from hawkes_study.models.ties import TieRule, common_divisor
from hawkes_study.quotes.options import QuoteOptions
from hawkes_study.quotes.rows import Rows
from hawkes_study.quotes.ticks import find_tick, is_on
from hawkes_study.quotes.times import time_text
from hawkes_study.quotes.window import SECOND

SHORTEST_BREAK = 60 * SECOND
BREAK_RATIO = 15  # to the pace: a Poisson process waits that long once in e^30 gaps
MOST_BREAKS = 0.02  # as a share of the gaps

Counts = dict[str, float]


@dataclass(frozen=True)
class CleanQuotes:
    """Valid quotes in ticks. Each stands from its start to its end; all other time is cut out."""

    starts: Integers
    ends: Integers
    bids: Integers
    asks: Integers
    tick: float
    rule: TieRule

    def between(self, start: int, end: int) -> "CleanQuotes":
        """The quotes that stand in this range of time, cut to fit it."""
        rows = slice(self.ends.searchsorted(start), self.starts.searchsorted(end))
        starts, ends = np.maximum(self.starts[rows], start), np.minimum(self.ends[rows], end)
        return CleanQuotes(starts, ends, self.bids[rows], self.asks[rows], self.tick, self.rule)

    def path(self) -> QuotePath | None:
        """In seconds on a clock that runs only while a quote stands. None if nothing moves."""
        clock = np.append(0, np.cumsum(self.ends - self.starts)) / SECOND
        if not clock[-1] or not differs(self.bids, self.asks)[1:].any():
            return None
        seen = np.append(True, self.starts[1:] == self.ends[:-1])
        return QuotePath.from_ticks(
            clock[:-1], self.bids, self.asks, self.tick, clock[-1], self.rule, seen
        )


def prepare(rows: Rows, options: QuoteOptions) -> tuple[CleanQuotes, Counts]:
    """The day's valid quotes within its window, and how many rows or seconds each rule touched."""
    if len(rows.times) > 2 and rows.times[0] == rows.times[-1]:
        when = time_text(rows.times[0], rows.zone)
        raise InputError(f"every quote has the time {when}: check --time-column")
    inside = np.zeros(len(rows.times), bool)
    for start, end in rows.window:
        inside[rows.times.searchsorted(start) : rows.times.searchsorted(end, "right")] = True
    bids, asks, touched = best_quotes(rows, options)
    (changes,) = differs(bids, asks).nonzero()
    step = common_divisor(np.diff(rows.times[changes[inside[changes]]])) or 1
    rule = TieRule(options.ties, options.resolution or step / SECOND, options.seed)

    quoted = (bids > 0) & (asks < np.inf)
    priced = changes[(quoted & inside)[changes]]
    tick = find_tick(bids[priced], asks[priced], options)
    on_tick = is_on(bids[changes], tick) & is_on(np.where(quoted, asks, 0)[changes], tick)
    off_tick = quoted & ~np.repeat(on_tick, np.diff(changes, append=len(bids)))
    crossed = quoted & ~off_tick & (asks - bids < tick / 2)
    touched = {"outside_window": ~inside} | touched
    touched |= {"off_tick": off_tick, "locked_or_crossed": crossed}
    counts: Counts = {"rows": len(bids)} | {
        name: np.count_nonzero(flags if name == "outside_window" else flags & inside)
        for name, flags in touched.items()
    }
    if counts["locked_or_crossed"] > 0.9 * inside.sum():
        raise InputError(
            "nearly every bid is at or above its ask: check --bid-column and --ask-column, "
            "or choose one --exchange"
        )

    # From here on, prices are in ticks and 0 is no quote. A row off the tick is as if never sent.
    changes = changes[~off_tick[changes]]
    valid = (quoted & ~crossed)[changes]
    bid_ticks, ask_ticks = (
        np.rint(np.where(valid, side[changes], 0) / tick).astype(np.int64) for side in (bids, asks)
    )
    times = rows.times[changes]
    counts["tied"] = np.count_nonzero((np.diff(times) == 0) & inside[changes[1:]])
    picked, starts, ends = standing_quotes(times, bid_ticks, ask_ticks, rows, rule)
    valid, lengths = valid[picked], ends - starts
    for name, cause in [("halted", ~quoted), ("crossed", crossed)]:
        counts[f"{name}_seconds"] = lengths[cause[changes[picked]]].sum() / SECOND
    picked, starts, ends, lengths = picked[valid], starts[valid], ends[valid], lengths[valid]
    silent = is_break(lengths)
    counts["silent_seconds"] = lengths[silent].sum() / SECOND
    bid_ticks, ask_ticks = bid_ticks[picked], ask_ticks[picked]
    counts["split"] = np.count_nonzero((np.diff(bid_ticks) != 0) & (np.diff(ask_ticks) != 0))
    ends = np.where(silent, starts, ends)
    return CleanQuotes(starts, ends, bid_ticks, ask_ticks, tick, rule), counts


def best_quotes(rows: Rows, options: QuoteOptions) -> tuple[Floats, Floats, dict[str, Flags]]:
    """The best bid and ask after each row, and the rows that each rule touched.

    An empty side is a bid of 0 or an infinite ask.
    """
    bids, asks, withdrawn = rows.bids, rows.asks, rows.withdrawn
    if options.blank_side == "unchanged":
        bids, asks = carried_forward(bids, rows.venues), carried_forward(asks, rows.venues)
    several_venues = len(rows.venue_names) > 1
    if several_venues and options.exchange is None:
        withdrawn = withdrawn | ((bids > asks) & (asks > 0))  # a venue that crosses itself
    touched = {
        "empty_side": ~(np.isfinite(bids) & np.isfinite(asks)),
        "zero_price": (bids <= 0) | (asks <= 0),
        "not_firm": withdrawn,
        "halted": rows.halted,
    }
    bids = np.where((bids > 0) & (bids < np.inf) & ~withdrawn, bids, 0)
    asks = np.where((asks > 0) & ~withdrawn, asks, np.inf)
    if several_venues:
        kernels.book.consolidate(bids, asks, rows.venues, len(rows.venue_names))
    bids[rows.halted] = 0
    return bids, asks, touched


def carried_forward(prices: Floats, venues: Integers) -> Floats:
    """A blank or zero price becomes the last one that its venue gave."""
    filled = prices.copy()
    for venue in np.unique(venues):
        (own,) = (venues == venue).nonzero()
        filled[own] = prices[np.maximum.accumulate(np.where(prices[own] > 0, own, own[0]))]
    return filled


def standing_quotes(
    times: Integers, bids: Integers, asks: Integers, rows: Rows, rule: TieRule
) -> tuple[Integers, Integers, Integers]:
    """Which of these quotes stand within the window, and from when to when.

    The quote in force opens each range, and the day's last row closes it at the latest.
    """
    pieces = [np.empty((3, 0), np.int64)]
    for start, end in rows.window:
        end = min(end, int(rows.times[-1]))
        picked = np.arange(max(times.searchsorted(start) - 1, 0), times.searchsorted(end, "right"))
        if start < end and len(picked):
            picked = picked[rule.rows_that_count(np.maximum(times[picked], start))]
            picked = picked[differs(bids[picked], asks[picked])]
            starts = np.maximum(times[picked], start)
            pieces.append(np.stack([picked, starts, np.append(starts[1:], end)]))
    picked, starts, ends = np.concatenate(pieces, axis=1)
    return picked, starts, ends


def is_break(gaps: Integers) -> Flags:
    """Which gaps between moves the day's own pace rules out, as it does a lunch break.

    The pace is the length of the gap that a random moment falls into, which bursts of moves do
    not shorten. Each long gap is judged by the shorter ones, so two breaks do not hide each other.
    """
    if gaps.max(initial=0) < SHORTEST_BREAK or len(gaps) < 20:
        return np.zeros(len(gaps), bool)
    ordered = np.sort(gaps).astype(float)
    pace = np.cumsum(ordered**2) / np.maximum(np.cumsum(ordered), 1)
    suspects = int(len(gaps) * MOST_BREAKS) + 2
    longest, limits = ordered[-suspects:], BREAK_RATIO * pace[-suspects - 1 : -1]
    breaks = longest[longest >= np.maximum(limits, SHORTEST_BREAK)]
    return np.asarray(gaps >= breaks.min(initial=np.inf))


def differs(bids: Floats | Integers, asks: Floats | Integers) -> Flags:
    """Whether each quote is other than the one before."""
    flags = np.ones(len(bids), bool)
    flags[1:] = (bids[1:] != bids[:-1]) | (asks[1:] != asks[:-1])
    return flags
