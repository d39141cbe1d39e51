import numpy as np
import pytest
from cases import SET1, columns

import hawkes_study as hs


def test_quotes_round_trip():
    path = hs.BidAskHawkes().simulate(SET1, duration=300, seed=1)
    again = hs.QuotePath.from_quotes(*columns(path))
    for name in ("times", "types", "bids", "asks", "end"):
        assert np.array_equal(getattr(again, name), getattr(path, name))


def test_a_move_of_both_sides_never_locks_the_book():
    path = hs.QuotePath.from_quotes(
        [0, 1, 2], [10, 10.05, 9.9], [10.01, 10.06, 9.91], resolution=0.5
    )
    assert path.types.tolist() == [0, 2, 3, 1]
    assert path.times.tolist() == [1, 1.25, 2, 2.25]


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
