import numpy as np
import pytest
from scipy import stats
from support.cases import SET1

import hawkes_study as hs

ABSOLUTE = hs.BidAskHawkes("absolute", jumps="unit")
LINEAR = SET1 | {"alpha_w1": 0, "alpha_w2": 0, "xi": 0}


@pytest.mark.parametrize("variant", ["relative", "absolute", "constant"])
def test_widening_and_narrowing_rates(variant):
    model, params = hs.BidAskHawkes(variant, jumps="unit"), SET1 | {"eta": 0.5}
    path = model.simulate(params, 400_000, seed=1)
    expected = 50 * 0.08 / (50 - 35)
    assert model.event_rates(params) == pytest.approx([expected] * 4)
    assert np.bincount(path.types) / path.end == pytest.approx([expected] * 4, rel=0.02)


def test_rates_when_the_constant_variants_spread_runs_away():
    model = hs.BidAskHawkes("constant", jumps="unit", bid=5000, ask=5000.02)
    params = SET1 | {"eta": 0.01}
    path, rates = model.simulate(params, 400_000, seed=1), model.event_rates(params)
    assert rates[1] < 0.6 * rates[0]
    assert np.bincount(path.types) / path.end == pytest.approx(rates, rel=0.02)


def test_mean_spread():
    path = ABSOLUTE.simulate(LINEAR, 1_000_000, seed=1)
    expected = 0.01 * (1 + 50 * 0.08 / (0.1 * (50 - 35)))
    assert ABSOLUTE.mean_spread(LINEAR) == pytest.approx(expected)
    assert np.average(path.spreads[:-1], weights=np.diff(path.times)) == pytest.approx(
        expected, rel=0.01
    )


def test_the_spreads_mean_dynamics():
    model, times = hs.BidAskHawkes("absolute", jumps="unit", ask=160.20), [1, 5, 20, 60]
    paths = [model.simulate(LINEAR, 250, seed) for seed in range(2000)]
    spreads = np.array([np.r_[0.2, p.spreads][p.times.searchsorted(times)] for p in paths])
    expected = model.spread_dynamics(LINEAR, times)["spread"]
    assert (np.abs(spreads.mean(axis=0) - expected) < 4 * stats.sem(spreads)).all()


def test_far_from_the_minimum_spread_the_mid_price_is_a_symmetric_process():
    params = {"mu": 0.3, "eta": 0.2, "alpha_s1": 8, "alpha_s2": 15, "alpha_m": 6}
    params |= {"alpha_w1": 10, "alpha_w2": 11, "beta": 50, "xi": 4}
    path = hs.BidAskHawkes("constant", bid=5000, ask=5100).simulate(params, 200_000, seed=1)
    fit = hs.SymmetricHawkes().fit(path)
    for name, value in {"mu": 0.5, "alpha_s": 19, "alpha_c": 10, "beta": 50}.items():
        assert abs(fit.params[name] - value) < 4 * fit.std_errors[name] < 0.05 * value


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [(hs.BidAskHawkes("absolute"), LINEAR, "unit jumps"), (ABSOLUTE, SET1, "xi = 0")],
)
def test_results_are_refused_where_they_do_not_hold(model, params, message):
    with pytest.raises(hs.InputError, match=message):
        model.mean_spread(params)


def test_the_plot_shows_the_intensities():
    path = hs.QuotePath.from_quotes([0, 1, 1.5, 2], [160] * 4, [160.01, 160.02, 160.01, 160.01])
    panel = hs.plot_path(ABSOLUTE, SET1, path).axes[1]
    times, narrowing = panel.lines[1].get_data()
    widened = (times > 1) & (times <= 1.5)
    assert narrowing == pytest.approx(np.where(widened, 0.1 + 11 * np.exp(-50 * (times - 1)), 0))


def test_the_residual_test_matches_scipy():
    path = ABSOLUTE.simulate(SET1, 3000, seed=1)
    expected = stats.kstest(np.concatenate(ABSOLUTE.residuals(SET1, path)), "expon").pvalue
    assert ABSOLUTE.residual_p_value(SET1, path) == pytest.approx(expected, abs=0.005)
