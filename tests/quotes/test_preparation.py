"""From rows to a path: which quotes count, and which time is on the clock."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cases import SET1, SET2

import hawkes_study as hs
from hawkes_study.quotes.options import QuoteOptions
from hawkes_study.quotes.prepare import is_break, prepare
from hawkes_study.quotes.read import read_days
from hawkes_study.quotes.sources import sources_of

TEN = 36_000


def prepared(rows, names=("time", "bid", "ask"), halted=(), **options):
    """The path and counts of rows whose times are seconds after 10:00."""
    frame = pd.DataFrame(rows, columns=list(names))
    options = QuoteOptions(**{"blank_side": "empty"} | options)
    (source,) = sources_of(frame.assign(time=frame["time"] + TEN))
    (day,) = read_days(source, options)[0].values()
    day.halted[list(halted)] = True
    quotes, counts = prepare(day, options)
    return quotes.path(), counts


def test_each_rule():
    path, counts = prepared(
        [
            (-9, 9.00, 9.05),
            (-5, 10.00, 10.02),  # opens the window
            (1, 10.00, 10.03),
            (2, 10.00, 10.03),
            (3, 0, 10.03),
            (4, 10.00, np.nan),
            (5, 10.03, 10.03),
            (6, 10.04, 10.03),
            (7, 10.00, 10.03),
            (8, 10.005, 10.03),
            (9, 10.04, 10.06),  # the ask must move first
            (20_000, 11.00, 11.01),
        ],
        tick=0.01,
    )
    assert counts == {
        "rows": 12,
        "outside_window": 3,
        "empty_side": 1,
        "zero_price": 1,
        "not_firm": 0,
        "halted": 0,
        "off_tick": 1,
        "locked_or_crossed": 2,
        "tied": 0,
        "split": 1,
        "halted_seconds": 2,
        "crossed_seconds": 2,
        "silent_seconds": 0,
    }
    assert (path.elapsed.tolist(), path.duration) == ([1, 5, 5], 19_796)
    assert (path.types.tolist(), path.scored.tolist()) == ([0, 0, 2], [True, True, False])


def test_halts_are_cut_from_the_clock():
    rows = [(0, 10, 10.02), (5, 10, 10.03), (10, 10, 10.03), (20, 10, 10.03), (21, 10, 10.04)]
    rows += [(30, 0, 0), (330, 10, 10.04), (331, 10, 10.05)]
    path, counts = prepared(rows, halted=[2])
    assert path.elapsed.tolist() == [5, 11, 21]
    assert (counts["halted"], counts["halted_seconds"]) == (1, 310)


def test_a_halt_at_either_end_of_the_window():
    rows = [(-200, 10, 10.02), (-100, 0, 0), (50, 10, 10.02), (51, 10, 10.03), (60, 0, 0)]
    path, _ = prepared([*rows, (500, 0, 0)])
    assert (path.elapsed.tolist(), path.duration) == ([1], 10)


def test_a_move_between_two_ranges_is_not_scored():
    rows = [(0, 10, 10.02), (10, 10, 10.03), (70, 10, 10.09), (125, 10, 10.04), (999, 10, 10.05)]
    path, counts = prepared(rows, window="10:00-10:01, 10:02-10:03")
    assert (path.elapsed.tolist(), path.duration) == ([10, 60, 65], 120)
    assert (path.scored.tolist(), counts["outside_window"]) == ([True, False, True], 2)


def test_a_sweep_through_a_crossed_book_is_one_move():
    rows = [(0, 10, 10.02), (1 + 1e-9, 10.03, 10.02), (1 + 1e-9, 10.03, 10.04), (2, 10.03, 10.05)]
    path, counts = prepared(rows)
    assert (path.scored.tolist(), counts["crossed_seconds"]) == ([True, False, True], 0)


def test_no_scored_event_follows_a_cut_without_a_gap():
    rows = [(0, 10, 10.02), (1, 10.03, 10.02), (5, 10, 10.03), (5, 10, 10.04), (9, 10, 10.05)]
    path, _ = prepared(rows)
    assert (path.elapsed.tolist(), path.scored.tolist()) == ([1, 1.5, 5], [False, True, True])


def test_an_unchanged_side_is_that_of_the_same_venue():
    rows = [(0, 10, 10.05, "N"), (1, 9, 10.04, "P"), (2, 0, 10.03, "N"), (3, None, 11, "N")]
    path, _ = prepared(rows, ("time", "bid", "ask", "ex"), blank_side="unchanged")
    assert (path.bids.tolist(), path.asks.tolist()) == ([10] * 3, [10.04, 10.03, 10.04])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(0, 4)), max_size=30))
def test_the_best_quotes_across_venues(updates):
    rows = [(0, 10.0, 10.09, 4), (1, 10.0, 10.08, 4)]
    for time, (venue, bid, ask) in enumerate(updates, 2):
        rows.append((time, bid and 10 + bid / 100, ask and 10.03 + ask / 100, venue))
    book, expected = {}, []
    for _, bid, ask, venue in rows:
        book[venue] = (round(bid * 100), round(ask * 100) or 9999)
        best = max(b for b, _ in book.values()), min(a for _, a in book.values())
        if best[0] < best[1] and best not in expected[-1:]:
            expected.append(best)
    path, _ = prepared(rows, ("time", "bid", "ask", "ex"), tick=0.01)
    whole_moves = np.append(np.diff(path.elapsed, prepend=0) > 0, True)
    found = zip(path.bid_ticks[whole_moves], path.ask_ticks[whole_moves], strict=True)
    assert list(found) == expected


@pytest.mark.parametrize("params", [SET1, SET2, SET2 | {"mu": 0.002, "eta": 0.002}])
@pytest.mark.parametrize("events", [100, 5000])
def test_breaks_are_found_and_nothing_else(params, events):
    for seed in range(20):
        gaps = np.diff(hs.BidAskHawkes().simulate(params, events, seed).times * 1e9).astype(int)
        assert not is_break(gaps).any()
        gaps[[10, 50]] = 40 * gaps.max(), 400 * gaps.max()
        assert is_break(gaps).nonzero()[0].tolist() == [10, 50]


@pytest.mark.parametrize("window", ["10:00", "10:00-10:00", "10:00-12:00,11:00-13:00", "9-10", ""])
def test_bad_windows(window):
    with pytest.raises(hs.InputError, match="the window must be"):
        QuoteOptions(window=window)
