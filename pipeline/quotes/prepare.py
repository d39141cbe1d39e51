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
from hawkes_study.quotes.ticks import find_tick, is_on_tick
from hawkes_study.quotes.times import time_text
from hawkes_study.quotes.window import SECOND

SHORTEST_BREAK = 60 * SECOND
# A break is this many times the day's pace (see `is_break`). A Poisson process waits that long once
# in e^30 gaps.
BREAK_RATIO = 15
MOST_BREAKS = 0.02  # as a share of the gaps

ONE_SIDED, OFF_GRID, CROSSED = -1, -2, -3  # states of the book that stand in place of prices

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

    def path(self, opening: int | None = None) -> QuotePath | None:
        """The quotes as a path, or None if no move is seen.

        Its clock is in seconds, and runs only while a quote stands. Its `pauses` are the time that
        is cut out, counted from `opening` if that is given.
        """
        clock = np.append(0, np.cumsum(self.ends - self.starts)) / SECOND
        seen = np.append(True, self.starts[1:] == self.ends[:-1])
        if not clock[-1] or not (seen & quote_changes(self.bids, self.asks))[1:].any():
            return None
        path = QuotePath.from_ticks(
            clock[:-1], self.bids, self.asks, self.tick, clock[-1], self.rule, seen
        )
        waits = self.starts - np.append(
            self.starts[0] if opening is None else opening, self.ends[:-1]
        )
        path.pauses = np.column_stack([clock[:-1], waits / SECOND])[waits > 0].tolist()
        return path


@dataclass(frozen=True)
class Book:
    """The best quotes at each row that changes them. An empty bid is 0, an empty ask infinite."""

    rows: Integers
    bids: Floats
    asks: Floats

    @property
    def two_sided(self) -> Flags:
        return (self.bids > 0) & (self.asks < np.inf)

    def take(self, wanted: Flags) -> "Book":
        return Book(self.rows[wanted], self.bids[wanted], self.asks[wanted])


def prepare(rows: Rows, options: QuoteOptions) -> tuple[CleanQuotes, Counts]:
    """The day's valid quotes within its window, and how many rows or seconds each rule touched."""
    if len(rows.times) > 2 and rows.times[0] == rows.times[-1]:
        when = time_text(rows.times[0], rows.zone)
        raise InputError(f"every quote has the time {when}: check --time-column")
    inside = np.zeros(len(rows.times), bool)
    for start, end in rows.window:
        inside[rows.times.searchsorted(start) : rows.times.searchsorted(end, "right")] = True
    book, touched = best_quotes(rows, options)
    counts: Counts = {"rows": len(inside), "outside_window": count(~inside)}
    counts |= {name: count(flags & inside) for name, flags in touched.items()}

    gaps = np.diff(rows.times[book.rows[inside[book.rows]]])
    rule = TieRule(
        options.ties, options.resolution or (common_divisor(gaps) or 1) / SECOND, options.seed
    )
    priced = book.take(book.two_sided & inside[book.rows])
    tick = find_tick(priced.bids, priced.asks, options)

    bids, asks = in_ticks_or_state(book, tick)
    for name, state in [("off_tick", OFF_GRID), ("locked_or_crossed", CROSSED)]:
        counts[name] = rows_in_state(bids == state, book.rows, inside)
    if counts["locked_or_crossed"] > 0.9 * count(inside):
        raise InputError(
            "nearly every bid is at or above its ask: check --bid-column and --ask-column, "
            "or choose one --exchange"
        )
    kept = bids != OFF_GRID  # such a row is as if never sent
    starts, ends, bids, asks = quotes_in_window(
        rows.times[book.rows[kept]], bids[kept], asks[kept], rows, rule
    )
    counts["tied"] = count(gaps == 0)
    for name, state in [("halted_seconds", ONE_SIDED), ("crossed_seconds", CROSSED)]:
        counts[name] = int((ends - starts)[bids == state].sum()) / SECOND
    starts, ends, bids, asks = (values[bids > 0] for values in (starts, ends, bids, asks))
    silent = is_break(ends - starts)
    counts["silent_seconds"] = int((ends - starts)[silent].sum()) / SECOND
    counts["split"] = count((np.diff(bids) != 0) & (np.diff(asks) != 0))
    return CleanQuotes(starts, np.where(silent, starts, ends), bids, asks, tick, rule), counts


def count(flags: Flags) -> int:
    return int(np.count_nonzero(flags))


def rows_in_state(in_state: Flags, changes: Integers, inside: Flags) -> int:
    """The number of rows inside the window after which the book is in a given state."""
    if not in_state.any():
        return 0
    return count(np.repeat(in_state, np.diff(changes, append=len(inside))) & inside)


def in_ticks_or_state(book: Book, tick: float) -> tuple[Integers, Integers]:
    """Bids and asks in ticks. Where the quote is not valid, both hold the state that says why."""
    two_sided = book.two_sided
    bids, asks = book.bids, np.where(two_sided, book.asks, 0)
    faults = [
        ~two_sided,
        ~(is_on_tick(bids, tick) & is_on_tick(asks, tick)),
        asks - bids < tick / 2,
    ]
    bid_ticks, ask_ticks = (
        np.select(faults, [ONE_SIDED, OFF_GRID, CROSSED], np.rint(side / tick)).astype(np.int64)
        for side in (bids, asks)
    )
    return bid_ticks, ask_ticks


def best_quotes(rows: Rows, options: QuoteOptions) -> tuple[Book, dict[str, Flags]]:
    """The best of the venues' latest quotes, and the rows that each rule touched."""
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
    (changes,) = quote_changes(bids, asks).nonzero()
    return Book(changes, bids[changes], asks[changes]), touched


def carried_forward(prices: Floats, venues: Integers) -> Floats:
    """A blank or zero price becomes the last one that its venue gave."""
    filled = prices.copy()
    for venue in np.unique(venues):
        (own,) = (venues == venue).nonzero()
        filled[own] = prices[np.maximum.accumulate(np.where(prices[own] > 0, own, own[0]))]
    return filled


def quotes_in_window(
    times: Integers, bids: Integers, asks: Integers, rows: Rows, rule: TieRule
) -> Integers:
    """The starts, ends, bids and asks of those quotes that stand within the window.

    The quote in force opens each range, and the day's last row closes it at the latest.
    """
    pieces = [np.empty((4, 0), np.int64)]
    for start, end in rows.window:
        end = min(end, int(rows.times[-1]))
        in_force = max(int(times.searchsorted(start)) - 1, 0)
        picked = np.arange(in_force, times.searchsorted(end, "right"))
        if start < end and len(picked):
            picked = picked[rule.rows_that_count(np.maximum(times[picked], start))]
            picked = picked[quote_changes(bids[picked], asks[picked])]
            starts = np.maximum(times[picked], start)
            pieces.append(
                np.stack([starts, np.append(starts[1:], end), bids[picked], asks[picked]])
            )
    return np.concatenate(pieces, axis=1)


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


def quote_changes(bids: Floats | Integers, asks: Floats | Integers) -> Flags:
    """Whether each quote differs from the one before. The first always does."""
    flags = np.ones(len(bids), bool)
    flags[1:] = (bids[1:] != bids[:-1]) | (asks[1:] != asks[:-1])
    return flags
