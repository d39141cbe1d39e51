import numpy as np
import pytest
from scipy import stats
from support import chance
from support.cases import SET1, SET2, columns

import hawkes_study as hs

# The file is one family: nine p-values for each of twelve simulators, and six more.
LEVEL = chance.level(checks=12 * 9 + 6)
EVENTS = 300_000  # enough to make up for so strict a level


def p_values(model, params, path):
    """Of the hypothesis that the path comes from the model with these parameters.

    The residuals should be independent unit exponentials, and the score should be near 0.
    Residuals show a wrong law of the waits, and the score is far sharper on a wrong parameter.
    """
    score = model.gradient(params, path)
    statistic = score @ np.linalg.solve(-model.hessian(params, path), score)
    found = [stats.chi2(len(score)).sf(abs(statistic))]
    for residuals in model.residuals(params, path):
        found.append(stats.kstest(residuals, "expon").pvalue)
        found.append(stats.spearmanr(residuals[1:], residuals[:-1]).pvalue)
    return np.array(found)


@pytest.mark.parametrize("method", ["exact", "thinning"])
@pytest.mark.parametrize("variant", ["relative", "absolute", "constant"])
@pytest.mark.parametrize("params", [SET1, SET2])
def test_paths_follow_the_model(params, variant, method):
    model = hs.BidAskHawkes(variant, method=method)
    assert p_values(model, params, model.simulate(params, EVENTS, seed=1)).min() > LEVEL


@pytest.mark.parametrize("name", SET2)
def test_a_simulator_with_one_parameter_a_tenth_too_large_would_be_caught(name):
    model = hs.BidAskHawkes()
    path = model.simulate(SET2 | {name: 1.1 * SET2[name]}, EVENTS, seed=1)
    assert p_values(model, SET2, path).min() < LEVEL


def test_residuals_reject_wrong_parameters():
    model = hs.BidAskHawkes()
    residuals = model.residuals(SET1 | {"beta": 60}, model.simulate(SET1, EVENTS, seed=1))
    assert stats.kstest(residuals[0], "expon").pvalue < LEVEL


@pytest.mark.slow
def test_the_two_simulators_agree():
    def summaries(method, seeds):
        paths = [hs.BidAskHawkes(method=method).simulate(SET1, 300, seed) for seed in seeds]
        return np.array(
            [
                [p.end, p.spreads.mean(), np.median(np.diff(p.times)), p.mid_prices[-1]]
                for p in paths
            ]
        )

    exact, thinned = summaries("exact", range(1500)), summaries("thinning", range(1500, 3000))
    assert stats.ks_2samp(exact, thinned).pvalue.min() > LEVEL


def jumps(path):
    _, bids, asks = columns(path)
    return np.rint((np.abs(np.diff(bids)) + np.abs(np.diff(asks))) / path.tick).astype(int)


def test_geometric_jumps():
    path = hs.BidAskHawkes().simulate(SET1, 100_000, seed=2)
    counts = np.bincount(np.minimum(jumps(path)[np.isin(path.types, [0, 3])], 6))[1:]
    odds = np.append(stats.geom.pmf(range(1, 6), 0.65), stats.geom.sf(5, 0.65))
    assert stats.chisquare(counts, odds * counts.sum()).pvalue > LEVEL
    assert path.spreads.min() == pytest.approx(0.01)


def test_unit_jumps():
    assert set(jumps(hs.BidAskHawkes(jumps="unit").simulate(SET1, 1000, seed=2))) == {1}


def test_a_histogram_for_each_type():
    histograms = {"ask_up": [1, 0, 3], "ask_down": [1], "bid_up": {9: 1}, "bid_down": {2: 5}}
    path = hs.BidAskHawkes(jumps=histograms).simulate(SET1, 20_000, seed=2)
    sizes = [jumps(path)[path.types == kind] for kind in range(4)]
    assert [set(s) for s in sizes] == [{1, 3}, {1}, set(range(1, 10)), {2}]  # 9 is capped
    assert stats.binomtest(int((sizes[0] == 3).sum()), len(sizes[0]), 0.75).pvalue > LEVEL


def test_a_seed_fixes_the_path_and_a_duration_only_cuts_it():
    model = hs.BidAskHawkes()
    long, short = model.simulate(SET1, 5000, seed=4), model.simulate(SET1, duration=500, seed=4)
    assert np.array_equal(short.times, long.times[long.times <= 500])
    assert not np.array_equal(long.times, model.simulate(SET1, 5000, seed=5).times)


def test_a_bid_that_reaches_zero_is_an_error():
    with pytest.raises(hs.SimulationError, match="bid reached zero"):
        hs.BidAskHawkes(bid=0.05, ask=0.07, level_scale=1e-6).simulate(SET1, 10_000, seed=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"beta": 35}, "35 must be below beta = 35"),
        ({"xi": -1}, "xi must be at least 0, not -1"),
        ({"mu": 0}, "mu must be positive"),
        ({"eta": float("nan")}, "eta must be a finite number"),
        ({"betta": 1}, "Did you mean 'beta'"),
    ],
)
def test_bad_parameters(change, message):
    with pytest.raises(hs.InputError, match=message):
        hs.BidAskHawkes().simulate(SET1 | change, 10)
