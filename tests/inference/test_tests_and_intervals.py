"""Tests, intervals and robust errors of Hawkes fits, against plain versions and by simulation."""

import numpy as np
import pytest
from hypothesis import given
from oracles import plain_hawkes
from oracles.definitions import NAMES, classical_log_likelihood
from oracles.differences import central_differences
from scipy import stats
from support import chance
from support.cases import SET1, seeds

import hawkes_study as hs
from hawkes_study.estimators.restrictions import parse_restriction
from hawkes_study.inference import for_study

MODEL = hs.BidAskHawkes()
NULL = SET1 | {"alpha_w1": 9, "alpha_w2": 9, "xi": 0}
PATH = MODEL.simulate(SET1, 2000, seed=1)
LEVEL = chance.level(checks=8)  # the rejection rates that this file tests


def null_fits(count, events=2000):
    return (MODEL.fit(MODEL.simulate(NULL, events, seed)) for seed in range(count))


def boundary_fit():
    return next(fit for fit in null_fits(20) if fit.on_boundary == ("xi",))


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_profile_interval_ends_where_an_independent_optimiser_says(name):
    path = MODEL.simulate(SET1, 500, seed=3)
    fit = MODEL.fit(path)
    for end in fit.conf_int("profile", level=0.9).loc[name]:
        top = plain_hawkes.maximum(path, lambda p, end=end: [p[name] - end], [SET1])
        assert 2 * (fit.log_likelihood - top) == pytest.approx(stats.chi2.ppf(0.9, 1), abs=2e-3)


@pytest.mark.slow
@given(seeds)
def test_every_converged_fit_has_intervals_and_p_values(seed):
    fit = MODEL.fit(MODEL.simulate(NULL, 40, seed))
    for method in ["wald", "robust", "profile"]:
        lower, upper = fit.conf_int(method).loc[NAMES].to_numpy().T
        point = MODEL.point(fit.params)
        assert ((lower >= 0) & (lower <= point) & (point <= upper) & (lower < upper)).all()
    for method in ["wald", "robust", "lr"]:
        for hypothesis in ["xi = 0", "alpha_w1 = alpha_w2", "beta = 50"]:
            assert 0 <= fit.test(hypothesis, method).p_value <= 1


def test_on_a_boundary_the_interval_starts_there_with_the_full_information():
    fit = boundary_fit()
    hessian = MODEL.hessian(fit.params, fit.origin.data)
    errors = np.sqrt(np.linalg.inv(-hessian).diagonal())
    assert np.isnan(fit.std_errors["xi"])
    assert list(for_study.interval_errors(fit, False)[0].values()) == pytest.approx(errors, 1e-3)
    assert fit.conf_int().loc["xi"].tolist() == pytest.approx([0, 1.96 * errors[-1]], rel=1e-3)
    assert fit.conf_int("profile").loc["xi", "lower"] == 0
    assert {fit.test("xi = 0", method).p_value for method in for_study.TEST_METHODS} == {1}


@pytest.mark.parametrize("resolution", [0, 0.002])
def test_robust_errors_match_differences_of_the_plain_likelihood(resolution):
    path = MODEL.simulate(SET1, duration=1500, seed=2)
    time, bid, ask = path.to_quotes().to_numpy().T
    kept = np.diff(time, append=np.inf) > resolution  # which merges moves, so some are not scored
    path = hs.QuotePath.from_quotes(time[kept], bid[kept], ask[kept])
    assert (path.scored is None) == (resolution == 0)
    fit, terms, blocks = MODEL.fit(path), plain_hawkes.terms_of(path), round(len(path) ** 0.5)
    assert not fit.on_boundary
    cuts = np.arange(blocks) * len(path) // blocks
    scores = central_differences(lambda x: np.add.reduceat(terms(x), cuts), MODEL.point(fit.params))
    expected = np.sqrt((fit.covariance @ scores @ scores.T @ fit.covariance).diagonal())
    assert list(fit.robust_std_errors.values()) == pytest.approx(expected, rel=1e-5)


def test_robust_errors_of_a_classical_model_with_many_types():
    model = hs.ClassicalHawkes(9)
    path = model.simulate({"mu": 0.5, "alpha": 0.8, "beta": 10}, 100, seed=1)
    restrict = [" = ".join(model.parameters[:9]), " = ".join(model.parameters[9:-1])]
    fit = model.fit(path, restrict=restrict)

    def by_block(x):
        mu, alpha = np.full(9, x[0]), np.full((9, 9), x[1])
        heads = [(path.times[:n], path.types[:n], path.times[n - 1]) for n in range(10, 101, 10)]
        return np.diff([classical_log_likelihood(mu, alpha, x[2], *h) for h in heads], prepend=0)

    places = [0, 9, 90]
    scores = central_differences(by_block, model.point(fit.params)[places])
    inverse = fit.covariance[np.ix_(places, places)]
    expected = np.sqrt((inverse @ scores @ scores.T @ inverse).diagonal())
    assert model.point(fit.robust_std_errors)[places] == pytest.approx(expected, rel=1e-5)


def coverage(paths):
    """[usual or robust, parameter]: of 95% intervals, around the mean estimates."""
    rows = []
    for path in paths:
        fit = MODEL.fit(path)
        rows.append([MODEL.point(x) for x in (fit.params, fit.std_errors, fit.robust_std_errors)])
    estimates, *errors = np.moveaxis(rows, 1, 0)
    return (abs(estimates - estimates.mean(axis=0)) < 1.96 * np.array(errors)).mean(axis=1)


@pytest.mark.slow
def test_robust_intervals_cover_whether_or_not_the_model_is_right():
    rng = np.random.default_rng(0)
    right = coverage(MODEL.simulate(SET1, 10_000, rng) for _ in range(400))
    quotes = (plain_hawkes.three_scales(rng, 10_000) for _ in range(400))
    wrong = coverage(hs.QuotePath.from_quotes(*columns, resolution=1e-12) for columns in quotes)
    for robust in (right[1], wrong[1]):
        assert 0.90 <= robust.min() <= robust.max() <= 0.98
    assert wrong[0].min() < 0.7


@pytest.mark.slow
@pytest.mark.parametrize("hypothesis", ["alpha_w1 = alpha_w2", "xi = 0", "xi = 0, beta = 50"])
def test_the_likelihood_ratio_holds_its_level(hypothesis):
    p_values = np.array([fit.test(hypothesis, "lr").p_value for fit in null_fits(600)])
    for level in (0.05, 0.25):
        assert stats.binomtest(int((p_values <= level).sum()), 600, level).pvalue > LEVEL


def test_a_wald_test_is_the_square_of_the_standardised_difference():
    fit = MODEL.fit(PATH)
    (first, both), (_, second) = fit.covariance[5:7, 5:7]
    z = (fit.params["alpha_w1"] - fit.params["alpha_w2"] - 3) / np.sqrt(first + second - 2 * both)
    assert fit.test("alpha_w1 = alpha_w2 + 3").p_value == pytest.approx(2 * stats.norm.sf(abs(z)))
    z = fit.params["alpha_s1"] / fit.std_errors["alpha_s1"]
    assert fit.test("alpha_s1 = 0").p_value == pytest.approx(stats.norm.sf(z), rel=1e-6, abs=0)


def test_a_test_on_a_restricted_fit_is_of_the_further_restriction():
    fit = MODEL.fit(PATH, restrict="alpha_w1 = alpha_w2")
    further = MODEL.fit(PATH, restrict="alpha_w1 = alpha_w2 = 0")
    result = fit.test("alpha_w1 = alpha_w2 = 0", "lr")
    assert result.statistic == pytest.approx(2 * (fit.log_likelihood - further.log_likelihood))
    assert result.distribution == "equal mixture of chi2(0) and chi2(1)"
    for hypothesis in ["alpha_w2 = alpha_w1", "alpha_w1 = alpha_w2 + 1"]:
        with pytest.raises(for_study.NotTestable):
            fit.test(hypothesis)


def test_likelihood_methods_use_the_maximum_even_if_the_estimator_stopped_short():
    exact, rough = MODEL.fit(PATH), MODEL.fit(PATH, SET1, "bfgs")
    assert rough.test("beta = 45", "lr") == exact.test("beta = 45", "lr")
    assert rough.conf_int("profile").equals(exact.conf_int("profile"))


def test_a_hypothesis_without_a_known_null_distribution_needs_the_bootstrap():
    for model, text in [(MODEL, "xi = 0, alpha_m = 0"), (hs.ClassicalHawkes(1), "alpha_0_0 = 0")]:
        for method in ["wald", "robust", "lr"]:
            with pytest.raises(hs.InputError, match="use the method bootstrap"):
                for_study.check_test(model, parse_restriction(text, model), method)
    no_excitation = "alpha_s1 = alpha_s2 = alpha_m = alpha_w1 = alpha_w2 = xi = 0"
    result = MODEL.fit(PATH).test(no_excitation, "bootstrap", draws=19, seed=1)
    assert (result.p_value, result.draws, result.failed) == (0.05, 19, 0)


@pytest.mark.slow
def test_the_bootstrap_agrees_with_the_asymptotic_methods_on_a_long_path():
    fit = MODEL.fit(PATH)
    drawn, wald = fit.conf_int("bootstrap", draws=499, seed=1), fit.conf_int()
    assert ((drawn - wald).abs().max(axis=1) < 0.15 * (wald["upper"] - wald["lower"])).all()
    expected = fit.test("alpha_s1 = alpha_m", "lr").p_value
    result = fit.test("alpha_s1 = alpha_m", "bootstrap", draws=499, seed=1)
    assert result.p_value == pytest.approx(expected, abs=0.07)
    assert result == fit.test("alpha_s1 = alpha_m", "bootstrap", draws=499, seed=1)


def test_a_bootstrap_draws_paths_like_the_fitted_one():
    source = hs.BidAskHawkes(bid=30, ask=30.25, tick=0.05, jumps={1: 1, 7: 1})
    by_size, by_time = source.simulate(SET1, 700, 1), source.simulate(SET1, seed=1, duration=900)
    rng = np.random.default_rng(2)
    assert len(MODEL.simulator_like(SET1, by_size)(rng)) == 700
    drawn = MODEL.simulator_like(SET1, by_time)(rng)
    assert (drawn.duration, drawn.tick, drawn.bid_ticks[0], drawn.ask_ticks[0]) == (
        900,
        0.05,
        600,
        605,
    )
    assert set(np.diff(drawn.ask_ticks)[drawn.types == 0]) == {1, 7}


def test_an_unstable_fit_cannot_be_bootstrapped():
    fit = MODEL.fit(PATH, restrict="alpha_s1 = beta")
    with pytest.raises(hs.InputError, match="cannot simulate this fit: unstable"):
        fit.residual_test()
    observed, drawn = for_study.residual_statistics(fit, np.random.default_rng(0))
    assert observed > 0
    assert np.isnan(drawn)


@pytest.mark.slow
def test_the_residual_test_holds_its_level_and_stops_early():
    results = [fit.residual_test(draws=39, seed=i) for i, fit in enumerate(null_fits(300, 300))]
    for level in (0.05, 0.5):
        rejected = sum(result.p_value <= level for result in results)
        assert stats.binomtest(rejected, 300, level).pvalue > LEVEL
    assert all(result.draws <= 20 for result in results if result.p_value >= 0.5)


def test_the_residual_statistic_is_anderson_and_darlings():
    fit = MODEL.fit(PATH)
    residuals = np.concatenate(MODEL.residuals(fit.params, PATH))
    known = {"loc": 0, "scale": 1}
    expected = stats.goodness_of_fit(stats.expon, residuals, known_params=known, n_mc_samples=2)
    assert fit.residual_test(draws=1).statistic == pytest.approx(expected.statistic)
