"""`profile` against a dense scan of beta that shares no code with it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import dense_scan
from support.cases import SET1, SET2, columns, seeds, stable_parameters

import hawkes_study as hs

BID_ASK = hs.BidAskHawkes()
sizes = st.floats(np.log10(30), 2.7).map(lambda power: round(10**power))
strengths = st.sampled_from([1, 1, 0.05, 0])  # of the excitation: 0 is a Poisson process


def assert_global(model, path):
    if model is BID_ASK:
        best, _ = dense_scan.bid_ask(*columns(path))
    else:
        time = np.r_[path.start, path.times, path.end]
        best, _ = dense_scan.classical(time, path.types, model.dimension)
    fit = model.fit(path)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(model.log_likelihood(fit.params, path), abs=1e-6)
    assert best - 1e-4 < fit.log_likelihood < best + 0.01  # the second shows that the scan is sharp
    return fit


def two_scales(events, slow, fast, fast_share, seed):
    """Event times of a Hawkes process whose kernel is the sum of two exponentials."""
    rng = np.random.default_rng(seed)
    generations = [rng.exponential(size=events).cumsum()]
    while len(parents := generations[-1]):
        parents = np.repeat(parents, rng.poisson(0.7, len(parents)))
        rates = np.where(rng.random(len(parents)) < fast_share, fast, slow)
        generations.append(parents + rng.exponential(1 / rates))
    return np.sort(np.concatenate(generations))[:events]


@pytest.mark.slow
@pytest.mark.parametrize("truth", [SET1, SET2])
def test_a_long_path_of_each_of_the_papers_sets(truth):
    assert_global(BID_ASK, BID_ASK.simulate(truth, 5000, seed=1))


@given(stable_parameters(), strengths, sizes, seeds)
def test_bid_ask(truth, strength, events, seed):
    weakened = {k: v * strength for k, v in truth.items() if k.startswith(("alpha", "xi"))}
    assert_global(BID_ASK, BID_ASK.simulate(truth | weakened, events, seed))


@pytest.mark.slow
@settings(max_examples=4)
@given(stable_parameters(), st.integers(500, 5000), seeds)
def test_long_bid_ask_paths(truth, events, seed):
    assert_global(BID_ASK, BID_ASK.simulate(truth, events, seed))


@given(st.sampled_from([1, 2, 4]), st.floats(-1, 4.5), strengths, sizes, seeds)
def test_classical(dimension, log_beta, strength, events, seed):
    model, rng, beta = hs.ClassicalHawkes(dimension), np.random.default_rng(seed), 10**log_beta
    alpha = rng.random((dimension, dimension)) * strength * beta / dimension
    truth = {"mu": rng.uniform(0.02, 2, dimension), "alpha": alpha, "beta": beta}
    assert_global(model, model.simulate(truth, events, seed))


@pytest.mark.slow
@given(sizes, st.floats(0.5, 4), st.floats(0.05, 0.6), seeds)
def test_two_time_scales(events, decades, fast_share, seed):
    times = two_scales(events, 2, 2 * 10**decades, fast_share, seed)
    assert_global(hs.ClassicalHawkes(1), hs.EventPath(times, np.zeros(events), start=0))
    _, bids, asks = columns(BID_ASK.simulate(SET1, events, seed))
    assert_global(BID_ASK, hs.QuotePath.from_quotes(np.r_[0, times], bids, asks))


@pytest.mark.parametrize(("fast_share", "fast_wins"), [(0.03, False), (0.1, True)])
def test_the_higher_of_two_peaks_wins(fast_share, fast_wins):
    model = hs.ClassicalHawkes(1)
    path = hs.EventPath(two_scales(1000, 2, 1e5, fast_share, seed=1), np.zeros(1000))
    slow, fast = (
        model.fit(path, {"mu": 1, "alpha": beta / 4, "beta": beta}, "trust_region")
        for beta in (2, 1e5)
    )
    assert fast.params["beta"] > 1000 * slow.params["beta"]
    winner = fast if fast_wins else slow
    assert assert_global(model, path).params == pytest.approx(winner.params, rel=1e-4)
