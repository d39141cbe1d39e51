import numpy as np
import pandas as pd
import pytest
from support.cases import SET1, columns

import hawkes_study as hs

FAST = {name: 1000 * value for name, value in SET1.items() if name not in ("mu", "eta")}


def test_quotes_round_trip():
    path = hs.BidAskHawkes().simulate(SET1, duration=300, seed=1)
    again = hs.QuotePath.from_quotes(*columns(path))
    for name in ("times", "types", "bids", "asks", "end"):
        assert np.array_equal(getattr(again, name), getattr(path, name))


def test_a_move_of_both_sides_never_locks_the_book():
    quotes = [0, 1, 2], [10, 10.05, 9.9], [10.01, 10.06, 9.91]
    path = hs.QuotePath.from_quotes(*quotes)
    assert path.types.tolist() == [0, 2, 3, 1]
    assert (path.times.tolist(), path.scored.tolist()) == ([1, 1, 2, 2], [True, False] * 2)
    assert np.array_equal(columns(path), quotes)
    spread = hs.QuotePath.from_quotes(*quotes, resolution=0.5, ties="spread")
    assert (spread.times.tolist(), spread.scored) == ([1, 1.25, 2, 2.25], None)


@pytest.mark.parametrize("origin", [0, 36_000, 1.7e9])
def test_rows_of_one_stamp_are_merged_on_a_fine_clock_only(origin):
    prices = [10] * 4, [10.01, 10.02, 10.03, 10.04]
    fine = hs.QuotePath.from_quotes(origin + np.array([0, 1.000001, 1.000001, 2]), *prices)
    assert fine.asks.tolist() == [10.03, 10.04]
    coarse = hs.QuotePath.from_quotes(origin + np.array([0, 1.01, 1.01, 2]), *prices)
    assert coarse.elapsed == pytest.approx([1.01, 1.015, 2], abs=1e-6)


def test_a_second_half_takes_no_room_among_spread_rows():
    path = hs.QuotePath.from_quotes([0, 1, 1, 2], [10, 9.99, 9.98, 9.98], [10.01] + [10.02] * 3)
    assert (path.times.tolist(), path.scored.tolist()) == ([1, 1, 1.5], [True, False, True])


@pytest.mark.parametrize("digits", [1, 3, 6])
def test_rounding_a_path_is_reading_its_rounded_quotes(digits):
    path = hs.BidAskHawkes().simulate(SET1 | FAST, duration=2000, seed=1)
    time, bid, ask = columns(path)
    stamps = np.floor(time * 10**digits) / 10**digits
    assert (np.diff(stamps) == 0).any()
    expected, rounded = hs.QuotePath.from_quotes(stamps, bid, ask), path.rounded(10.0**-digits)
    assert rounded.times == pytest.approx(expected.times, abs=1e-10)
    for name in ("types", "bids", "asks", "scored", "end"):
        assert np.array_equal(getattr(rounded, name), getattr(expected, name))
    assert (len(rounded) == len(path)) == (digits < 6)


def test_rounding_events():
    path = hs.EventPath([0.3, 0.31, 0.39, 0.52], [0, 1, 0, 1], start=0, end=1)
    rounded = path.rounded(0.1)
    assert rounded.times == pytest.approx([0.3, 0.3 + 0.1 / 3, 0.3 + 0.2 / 3, 0.5])
    assert (rounded.types.tolist(), rounded.end, path.times[1]) == ([0, 1, 0, 1], 1, 0.31)
    assert path.rounded(0) is path


def test_times_alone_or_by_type():
    assert hs.EventPath(pd.Series([1.0, 2.5], index=[7, 3])).types.tolist() == [0, 0]
    path = hs.EventPath([np.array([1.0, 4.0]), [], [2, 3]])
    assert (path.times.tolist(), path.types.tolist()) == ([1, 2, 3, 4], [0, 2, 2, 0])
    with pytest.raises(hs.InputError, match="type 1 must be one sorted"):
        hs.EventPath([[1], [3, 2]])


def test_datetimes_become_seconds():
    stamps = pd.to_datetime(["2024-11-03 05:59:59.5", "2024-11-03 06:00:01.000000001"])
    zoned = pd.Series(stamps.tz_localize("UTC").tz_convert("America/New_York"))  # clocks go back
    for times in (stamps, stamps.to_numpy(), list(stamps), zoned, [stamps[:1], stamps[1:]]):
        assert hs.EventPath(times).times.tolist() == [0, 1.500000001]
    path = hs.EventPath(stamps, start="2024-11-03 05:59:59", end="2024-11-03 06:00:09")
    assert (path.times[0], path.duration) == (0.5, 10)
    assert hs.QuotePath.from_quotes(zoned, [10, 10], [11, 12]).duration == 1.500000001
    with pytest.raises(hs.InputError, match="start and end must be too"):
        hs.EventPath(stamps, start=0)


def test_where_both_orders_would_do_the_seed_chooses():
    quotes = [0, 1], [10, 9.99], [10.01, 10.02]
    orders = {tuple(hs.QuotePath.from_quotes(*quotes, seed=seed).types) for seed in range(20)}
    assert orders == {(0, 3), (3, 0)}


@pytest.mark.parametrize(
    ("quotes", "message"),
    [
        (([0, 2, 1], [1, 1, 1], [2, 3, 4]), r"times\[2\] = 1 follows 2"),
        (([0, 1], [1, 2], [2, 2]), "row 1 has bid 2 and ask 2"),
        (([0, 1], [1, 1.005], [2, 2]), r"bid\[1\] = 1.005 is not a positive multiple"),
        (([0, 1], [1, np.nan], [2, 2]), r"bid\[1\] = nan"),
        (([0, 1], [1, 1], [2, 2]), "never change"),
        (([0, 1], [1], [2, 2]), "2 times, 1 bids and 2 asks"),
        (([], [], []), "empty"),
    ],
)
def test_bad_quotes(quotes, message):
    with pytest.raises(hs.InputError, match=message):
        hs.QuotePath.from_quotes(*quotes)


def test_integer_stamps_keep_their_nanoseconds():
    start = 1_700_000_000_000_000_000
    path = hs.EventPath(start + np.array([1, 2, 7]), [0, 1, 0], start=start, end=start + 9)
    assert (path.elapsed.tolist(), path.duration) == ([1, 2, 7], 9)


def test_ties_are_spread_within_the_clocks_resolution():
    path = hs.EventPath([10, 10, 10, 10, 12, 20], [0, 1, 0, 1, 0, 1])
    assert path.times.tolist() == [10, 10.5, 11, 11.5, 12, 20]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([2, 1], [0, 0]), "must be sorted"),
        (([1, np.inf], [0, 0]), r"times\[1\] = inf"),
        (([1, 2], [0, -1]), r"types\[1\] = -1"),
        (([1, 2], [0, 0.5]), r"types\[1\] = 0.5"),
        (([1, 2], ["up", "down"]), "types must be one sequence of numbers"),
        (([1, 2], [0]), "2 times but 1 types"),
        (([1, 2], [0, 0], 0, 1.5), "ends at 1.5, before the last event at 2"),
        (([1, 2], [0, 0], 1.5), "starts at 1.5, after the first event"),
        ((np.arange(34200, 34300), np.zeros(100)), "give the window's `start`"),
        (([], []), "at least one event"),
    ],
)
def test_bad_events(arguments, message):
    with pytest.raises(hs.InputError, match=message):
        hs.EventPath(*arguments)


@pytest.mark.parametrize("events", [30, 300, 3000])
def test_shifted_times_need_a_start(events):
    model = hs.ClassicalHawkes(1)
    for seed in range(20):
        drawn = model.simulate({"mu": [1], "alpha": [[5]], "beta": 10}, events, seed)
        assert hs.EventPath(drawn.times, drawn.types).start == 0
        with pytest.raises(hs.InputError, match="give the window's `start`"):
            hs.EventPath(drawn.times + 1000, drawn.types)


def test_a_path_without_a_scored_event_cannot_be_made():
    path = hs.EventPath([1.0, 2.0, 3.0])
    for flags, message in [([False] * 3, "at least one scored"), ([True], "each of the 3")]:
        with pytest.raises(hs.InputError, match=message):
            path.scored = flags
    # On a clock of a microsecond the scored move is undone within its stamp.
    path = hs.QuotePath.from_quotes([0, 1e-8, 2e-8, 1], [9, 8, 9, 8], [10] * 4, tick=1)
    path.scored = [True, True, False]
    with pytest.raises(hs.InputError, match="at least one scored"):
        path.rounded(1e-6)
