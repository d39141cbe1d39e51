"""Each baseline against closed forms, scipy.stats and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support import chance

import hawkes_study as hs
from hawkes_study.baselines.compound_cox import CompoundCox
from hawkes_study.baselines.decomposition import Decomposition
from hawkes_study.baselines.mixed_poisson import MixedPoisson
from hawkes_study.baselines.nonsynchronous import Nonsynchronous
from hawkes_study.baselines.ordered_probit import OrderedProbit
from hawkes_study.baselines.poisson import Poisson, UShapedPoisson

U_SHAPE = {"opening": 12.0, "midday": 2.0, "closing": 8.0}
COX = {"shape": 2.0, "rate": 0.4, "jump_variance": 0.25}
PROBIT = OrderedProbit().named(np.array([0.8, -0.5, -1.5, -0.6, 0.6, 1.5]))
PARTS = Decomposition().named(np.array([-0.8, 1.0, 0.3, -1.2, 1.0, 0.3, 0.8, -0.1]))
LEVEL = chance.level(checks=3)  # the p-values of this file


def vector(by_name):
    return np.array(list(by_name.values()))


def assert_mean(draws, expected):
    """Within four standard errors, from batches long enough to be independent."""
    means = draws[: len(draws) // 100 * 100].reshape(100, -1).mean(axis=1)
    assert abs(means.mean() - expected) < 4 * stats.sem(means)


def test_poisson_has_its_closed_form():
    fit = Poisson().fit(hs.EventPath([1, 2, 4, 7], [0, 0, 1, 0], end=8))
    assert fit.params == {"rate": 0.5}
    assert fit.std_errors["rate"] == pytest.approx(0.5 / np.sqrt(4), rel=1e-4)
    assert fit.log_likelihood == pytest.approx(4 * np.log(0.5) - 4)


def u_shape(time):
    from_noon = time % 10 / 5 - 1
    return 2 + (10 if from_noon < 0 else 6) * from_noon**2


def test_u_shaped_likelihood_agrees_with_quadrature():
    path = hs.EventPath([3.5, 9, 12, 17, 24], [0] * 5, start=3, end=27)
    area = integrate.quad(u_shape, 3, 27, points=[5, 10, 15, 20, 25])[0]
    expected = sum(np.log(u_shape(time)) for time in path.times) - area
    assert UShapedPoisson(day=10).log_likelihood(U_SHAPE, path) == pytest.approx(expected)


def test_one_morning_leaves_the_closing_rate_unidentified():
    model = UShapedPoisson(day=100)
    fit = model.fit(model.simulate(U_SHAPE, 220, seed=1))
    assert fit.unidentified == ("closing",)
    assert abs(fit.params["opening"] - 12) < 4 * fit.std_errors["opening"]


def test_u_shaped_events_follow_the_intensity():
    times = UShapedPoisson(day=10).simulate(U_SHAPE, 50_000, seed=1).times
    days = times[-1] // 10
    counts = np.bincount((times[times < 10 * days] % 10).astype(int))
    expected = days * np.array([integrate.quad(u_shape, hour, hour + 1)[0] for hour in range(10)])
    assert stats.chi2(10).sf(((counts - expected) ** 2 / expected).sum()) > LEVEL


@pytest.mark.parametrize(
    ("model", "params"), [(Poisson(), {"rate": 3}), (UShapedPoisson(day=10), U_SHAPE)]
)
def test_residuals_are_unit_exponential(model, params):
    path = model.simulate(params, 20_000, seed=2)
    p_value = stats.kstest(model.residuals(params, path), "expon").pvalue
    assert p_value > LEVEL
    assert model.residual_p_value(params, path) == pytest.approx(p_value, abs=0.01)


def test_residuals_reject_a_constant_rate_for_a_u_shaped_day():
    path = UShapedPoisson(day=10).simulate(U_SHAPE, 20_000, seed=2)
    assert Poisson().residual_p_value(Poisson().fit(path).params, path) < 1e-6


def test_mixed_poisson_is_negative_binomial_and_over_dispersed():
    model, params = MixedPoisson(window=3), {"shape": 1.5, "rate": 2}
    counts, law = model.simulate(params, 100_000, seed=3), stats.nbinom(1.5, 2 / (2 + 3))
    assert model.log_likelihood(params, counts) == pytest.approx(law.logpmf(counts).sum())
    assert_mean(counts == 0, law.pmf(0))
    assert_mean(counts, 3 * 1.5 / 2)
    assert_mean((counts - law.mean()) ** 2, 3 * 1.5 / 2 + 3**2 * 1.5 / 2**2)
    assert model.derived(params)["dispersion"] == pytest.approx(law.var() / law.mean())


def test_mixed_poisson_agrees_with_statsmodels():
    counts = MixedPoisson().simulate({"shape": 2, "rate": 0.5}, 2000, seed=4)
    fit = MixedPoisson().fit(counts)
    theirs = sm.NegativeBinomial(counts, np.ones(len(counts))).fit(disp=0, gtol=1e-10)
    shape = 1 / theirs.params[1]
    assert vector(fit.params) == pytest.approx([shape, shape / np.exp(theirs.params[0])], rel=1e-5)
    assert fit.std_errors["shape"] == pytest.approx(theirs.bse[1] * shape**2, rel=1e-4)


@pytest.mark.parametrize("counts", [[0, 0, 0], [3], [2, 3, 2, 3, 4]])
def test_counts_without_over_dispersion_have_no_maximum(counts):
    assert not MixedPoisson().fit(counts).converged


def test_compound_cox_has_its_moments_and_likelihood():
    counts, changes = data = CompoundCox().simulate(COX, 200_000, seed=5)
    mean, variance = 2 / 0.4, 2 / 0.4**2  # of the total intensity
    assert_mean(changes, 0)
    assert_mean(changes**2, 0.25 * mean)
    assert_mean(changes**4, 3 * 0.25**2 * (mean + variance + mean**2))
    active = counts > 0
    expected = stats.nbinom(2, 0.4 / 1.4).logpmf(counts).sum()
    expected += stats.norm(0, np.sqrt(0.25 * counts[active])).logpdf(changes[active]).sum()
    assert CompoundCox().log_likelihood(COX, data) == pytest.approx(expected)


def test_loss_quantiles_agree_with_jumps_drawn_one_by_one():
    rng = np.random.default_rng(6)
    counts = rng.poisson(rng.gamma(2 * 3, 1 / 0.4, 40_000))
    jumps = rng.normal(0, 0.5, (len(counts), counts.max()))
    losses = (jumps * (np.arange(counts.max()) < counts[:, None])).cumsum(axis=1)
    risk = CompoundCox(horizon=3, level=0.9).derived(COX)
    assert_mean(losses[:, -1] > risk["value_at_risk"], 0.1)
    assert 0.07 < (losses.max(axis=1) > risk["dynamic_var"]).mean() < 0.1


@pytest.mark.parametrize("level", [0.9, 0.99])
def test_dynamic_var_of_many_small_jumps_with_an_exponential_intensity(level):
    horizon, jumps_per_period, sigma = 4, 1e6, 1e-3
    params = {"shape": 1 / horizon, "rate": 1 / horizon / jumps_per_period}
    risk = CompoundCox(horizon, level).derived(params | {"jump_variance": sigma**2})
    limit = sigma * np.sqrt(jumps_per_period * horizon / 2) * np.log(1 / (1 - level))
    assert risk["dynamic_var"] == pytest.approx(limit, rel=1e-4)


def test_no_loss_is_at_risk_where_jumps_are_rare():
    assert CompoundCox().derived(COX | {"rate": 1000})["value_at_risk"] == 0


@pytest.mark.parametrize("lag", [0, 1, 2, 3])
def test_nonsynchronous_autocovariance(lag):
    params = {"mu": 1.5, "variance": 2, "no_trade": 0.6}
    expected = -(1.5**2) * 0.6**lag if lag else 2 + 2 * 0.6 * 1.5**2 / (1 - 0.6)
    centred = Nonsynchronous().simulate(params, 400_000, seed=7) - 1.5
    assert_mean(centred * np.roll(centred, lag), expected)
    assert Nonsynchronous().autocovariance(params, lag) == pytest.approx(expected)


def test_nonsynchronous_likelihood_period_by_period():
    waits = np.array([2, 1, 3])
    expected = stats.norm(0.2 * waits, np.sqrt(1.5 * waits)).logpdf([0.5, -1, 2]).sum()
    expected += 4 * np.log(0.3) + 3 * np.log(0.7)
    params, returns = {"mu": 0.2, "variance": 1.5, "no_trade": 0.3}, [0, 0.5, -1, 0, 0, 2, 0]
    assert Nonsynchronous().log_likelihood(params, returns) == pytest.approx(expected)


def test_an_asset_that_always_trades_is_on_the_boundary():
    returns = np.random.default_rng(8).normal(1, 2, 400)
    fit = Nonsynchronous().fit(returns)
    assert fit.on_boundary == ("no_trade",)
    assert fit.std_errors["mu"] == pytest.approx(returns.std() / 20, rel=1e-5)


def test_ordered_probit_agrees_with_statsmodels():
    data = OrderedProbit().simulate(PROBIT, 1000, seed=9)
    fit, peer = OrderedProbit().fit(data), OrderedModel(*data)
    theirs = peer.fit(method="bfgs", gtol=1e-7, disp=0)
    expected = [*theirs.params[:2], *peer.transform_threshold_params(theirs.params)[1:-1]]
    assert vector(fit.params) == pytest.approx(expected, abs=1e-5)
    assert fit.log_likelihood == pytest.approx(theirs.llf, abs=1e-7)
    # Its later thresholds are logs of increments.
    assert vector(fit.std_errors)[:3] == pytest.approx(theirs.bse[:3], rel=1e-4)


def test_decomposition_agrees_with_statsmodels():
    now = Decomposition().simulate(PARTS, 5000, seed=10)
    last = np.append(0, now[:-1])
    regressions = [(now != 0, last != 0), (now[now != 0] > 0, np.sign(last[now != 0]))]
    for side in (now > 0, now < 0):  # each tick is a trial, and the last one a success
        sizes = abs(now[side])
        stops = np.concatenate([np.arange(1, size + 1) == size for size in sizes])
        regressions.append((stops, abs(last[side]).repeat(sizes)))
    theirs = [sm.Logit(1.0 * y, sm.add_constant(1.0 * x)).fit(disp=0) for y, x in regressions]
    fit = Decomposition().fit(now)
    assert vector(fit.params) == pytest.approx(np.ravel([t.params for t in theirs]), abs=1e-7)
    assert vector(fit.std_errors) == pytest.approx(np.ravel([t.bse for t in theirs]), rel=1e-6)
    assert fit.log_likelihood == pytest.approx(sum(t.llf for t in theirs))


def test_a_separated_regression_has_no_estimate():
    fit = Decomposition().fit(np.sign(Decomposition().simulate(PARTS, 500, seed=11)))
    assert not fit.converged
    assert np.isnan(vector(fit.params)).tolist() == [False] * 4 + [True] * 4


def test_a_separated_probit_has_not_converged():
    x = np.linspace(-1, 1, 30)[:, None]
    assert not OrderedProbit(1, 3).fit((np.arange(30) // 10, x)).converged


def test_exploding_sizes_fail_the_simulation():
    with pytest.raises(hs.SimulationError, match="explode"):
        Decomposition().simulate(PARTS | {"up_size_1": -2, "down_size_1": -2}, 10_000, seed=12)


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (Poisson(), [1.0, 2.0], "must be an EventPath, not list"),
        (MixedPoisson(), [1, 2.5], r"counts\[1\] must be a whole number"),
        (MixedPoisson(), [1, -2], r"counts\[1\] must be at least 0"),
        (MixedPoisson(), [], "counts is empty"),
        (CompoundCox(), ([1, 0], [0.5, 0.1]), r"changes\[1\] = 0.1, but counts\[1\] = 0"),
        (CompoundCox(), ([1, 2], [0.5]), "equally long"),
        (Nonsynchronous(), [0.1, np.nan], r"returns\[1\] = nan"),
        (Nonsynchronous(), [0, 0, 0.1], "at least 2 returns"),
        (OrderedProbit(1, 3), ([0, 1, 3], [[1], [2], [3]]), r"category\[2\] must be at most 2"),
        (OrderedProbit(1, 3), ([0, 2, 2], [[1], [2], [3]]), "category 1 never occurs"),
        (OrderedProbit(2, 2), ([0, 1], [[1], [2]]), "2 columns"),
        (Decomposition(), [0, 0.01], r"changes\[1\] must be a whole number"),
    ],
)
def test_bad_data_is_named(model, data, message):
    with pytest.raises(hs.InputError, match=message):
        model.fit(data)
