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
