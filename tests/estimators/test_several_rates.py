"""`profile`, and the other estimators, on models with several decay rates."""

import os

import numpy as np
import pytest
from oracles import many_starts
from scipy import stats
from support.cases import SET1
from support.hawkes_models import MODELS, truth_of

import hawkes_study as hs
from hawkes_study.components import shipped, shipped_names

TWO = hs.BidAskHawkes(scales=2)
TRUTH = truth_of(TWO)
PATH = TWO.simulate(TRUTH, 4000, seed=1)
FIT = TWO.fit(PATH)
DENSE_PATHS = int(os.environ.get("HAWKES_STUDY_DENSE_PATHS", "4"))  # the docs report 300


def awkward_case(seed):
    """Two or three scales, which may lie close together, on a path that may be short."""
    rng, scales, kind = np.random.default_rng([15, seed]), 2 + seed % 2, seed // 2 % 3
    steps = rng.choice([1.5, 2, 3, 5, 10, 30, 100], scales - 1)
    rates = 10 ** rng.uniform(2, 3.5) / np.cumprod([1, *steps])
    total = rng.dirichlet([2] * scales) * rng.uniform(0.4, 0.85) * rates
    if kind:
        alpha = np.moveaxis(rng.dirichlet([1] * kind, (scales, kind)), 0, -1) * total
        model, params = hs.ClassicalHawkes(kind, scales=scales), {"mu": 0.1, "alpha": alpha}
    else:
        shares = [*rng.dirichlet([1] * 3, scales).T, *rng.uniform(0, 0.6, (3, scales))]
        names = ["alpha_s1", "alpha_s2", "alpha_m", "alpha_w1", "alpha_w2", "xi"]
        model = hs.BidAskHawkes(scales=scales)
        params = {"mu": 0.08, "eta": 0.1} | {
            n: s * total for n, s in zip(names, shares, strict=True)
        }
    path = model.simulate(params | {"beta": rates}, int(rng.choice([50, 100, 300, 1000])), seed)
    if kind:
        return model, path, many_starts.classical(path.times, path.types, kind)
    spreads = path.ask_ticks - path.bid_ticks
    mids = (path.ask_ticks + path.bid_ticks) * path.tick / 2
    return model, path, many_starts.bid_ask(path.times, path.types, 100 * (spreads - 1) / mids)


@pytest.mark.slow
def test_it_matches_a_dense_search_from_many_starts():
    leads = []
    for seed in range(DENSE_PATHS):
        model, path, arrays = awkward_case(seed)
        fit = model.fit(path)
        assert fit.converged
        assert fit.log_likelihood == pytest.approx(model.log_likelihood(fit.params, path), abs=1e-6)
        leads.append(fit.log_likelihood - many_starts.best_of_many(arrays, model.scales))
    behind, ahead = (np.flatnonzero(sign * np.array(leads) > 0.01) for sign in (-1, 1))
    print(f"behind on {behind}, by up to {-min(leads):.3f}; ahead on {len(ahead)} of {len(leads)}")
    assert len(behind) <= len(leads) // 100
    assert np.median(leads) < 1e-3, "the dense search is too weak to tell"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_more_scales_never_give_a_lower_likelihood(seed):
    model, path, _ = awkward_case(seed)
    options = {"dimension": model.dimension} if isinstance(model, hs.ClassicalHawkes) else {}
    fits = [type(model)(scales=k, **options).fit(path) for k in range(1, 6)]
    assert (np.diff([fit.log_likelihood for fit in fits]) > -1e-7).all()
    assert (np.diff([fits[-1].params[f"beta_{k}"] for k in range(1, 6)]) <= 0).all()


def test_a_scale_that_the_data_do_not_support_is_unidentified():
    assert FIT.unidentified == ()
    for seed in range(5):
        path = hs.BidAskHawkes().simulate(SET1, 3000, seed)
        assert {"beta_1", "beta_2"} & {*TWO.fit(path).unidentified}
    regular = hs.ClassicalHawkes(scales=2).fit(hs.EventPath(np.arange(1.0, 200)))
    assert {"beta_1", "beta_2"} <= {*regular.unidentified}


def test_one_scale_names_the_rival_peak_where_two_weigh_alike():
    source, rates = hs.ClassicalHawkes(scales=2), np.array([1e4, 1.0])
    truth = {"mu": 0.02, "alpha": [0.3, 0.6] * rates, "beta": rates}
    fits = [hs.ClassicalHawkes().fit(source.simulate(truth, 2000, seed)) for seed in range(20)]
    rivalled = [fit for fit in fits if fit.rival]
    assert {fit.params["beta"] > 100 for fit in rivalled} == {True, False}
    for fit in rivalled:
        at_rival = fit.origin.model.fit(fit.origin.data, restrict=f"beta = {fit.rival['beta']}")
        assert at_rival.log_likelihood == pytest.approx(fit.rival["log_likelihood"], abs=1e-6)
        assert (fit.rival["beta"] > 100) != (fit.params["beta"] > 100)
        assert "another peak, at beta = " in str(fit.summary())
    assert FIT.rival is None


@pytest.mark.parametrize(
    "restriction",
    [
        ["beta_1 = 900", "beta_2 = 30"],
        ["beta_2 = 50"],
        ["beta_1 = 20 * beta_2"],
        ["beta_1 - beta_2 = 800"],
        ["beta_1 + beta_2 = 1000"],
        ["xi_2 = 0", "alpha_w1_1 = alpha_s1_1"],
        ["alpha_s1_2 + alpha_m_2 = 0.1 * beta_2"],
    ],
)
def test_a_restricted_maximum_is_that_of_a_general_optimiser(restriction):
    fit = TWO.fit(PATH, restrict=restriction)
    other = TWO.fit(PATH, TRUTH, "trust_region", restriction)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(other.log_likelihood, abs=2e-3)
    assert fit.params == pytest.approx(other.params, rel=0.02)


def test_a_restriction_cannot_be_met_by_swapping_scales():
    fit = TWO.fit(PATH, restrict=f"beta_1 = {FIT.params['beta_2']}")
    assert fit.params["beta_2"] <= fit.params["beta_1"]
    assert fit.log_likelihood < FIT.log_likelihood - 100
    with pytest.raises(hs.InputError, match="slower scale's rate above a faster one's"):
        TWO.fit(PATH, restrict=["beta_1 = 1", "beta_2 = 2"])


@pytest.mark.parametrize("estimator", ["bfgs", "lbfgsb"])
def test_a_local_estimator_reports_the_fastest_scale_first(estimator):
    other = {"1": "2", "2": "1"}
    swapped = {n[:-1] + other[n[-1]] if n[-2] == "_" else n: v for n, v in TRUTH.items()}
    fit = TWO.fit(PATH, swapped, estimator)
    assert fit.params == pytest.approx(FIT.params, rel=0.05)
    assert fit.std_errors == pytest.approx(FIT.std_errors, rel=0.05)


@pytest.mark.parametrize("start", shipped_names("start"))
def test_every_start_gives_a_point_with_a_likelihood(start):
    for model in MODELS.values():
        truth = truth_of(model)
        path = model.simulate(truth, 300, seed=1)
        drawn = shipped("start", start)(model, path, truth, np.random.default_rng(0))
        for point in drawn if isinstance(drawn, list) else [drawn]:
            assert np.isfinite(model.log_likelihood(point, path))


@pytest.mark.slow
def test_tests_and_intervals_agree_with_each_other():
    model = hs.ClassicalHawkes(scales=2)
    fit = model.fit(model.simulate(truth_of(model), 5000, seed=1))
    wald = fit.conf_int().iloc[:-1]
    lengths = (wald["upper"] - wald["lower"]).to_numpy()[:, None]
    for method in ("robust", "profile", "bootstrap"):
        other = fit.conf_int(method, draws=79, seed=1).iloc[:-1]
        assert (abs(other - wald).to_numpy() < 0.3 * lengths).all()
    at_end = fit.test(f"beta_2 = {fit.conf_int('profile').loc['beta_2', 'upper']}", "lr")
    assert at_end.statistic == pytest.approx(stats.chi2(1).isf(0.05), rel=0.01)
    with pytest.raises(hs.InputError, match="leaves beta_2 unidentified"):
        fit.test("alpha_0_0_2 = 0", "lr")
    assert fit.test("alpha_0_0_2 = 0", "bootstrap", draws=19, seed=1).p_value == 0.05


def test_equal_rates_can_be_tested_only_by_the_bootstrap():
    """The two scales' coefficients then trade off, so chi-square would reject nearly always."""
    for method in ("wald", "lr"):
        with pytest.raises(hs.InputError, match="use the method bootstrap"):
            FIT.test("beta_1 = beta_2", method)
    assert FIT.test("beta_1 = beta_2", "bootstrap", draws=4, seed=1).p_value == 0.2
    with pytest.raises(hs.InputError, match="slower scale's rate above"):
        FIT.test("beta_2 = 2 * beta_1", "lr")


CLASSICAL = (
    hs.ClassicalHawkes(2, scales=2),
    {"mu": 0.3, "alpha": [[[80, 3]] * 2] * 2, "beta": [500, 20]},
)
ALPHAS = dict.fromkeys(["alpha_s1", "alpha_s2", "alpha_m", "alpha_w1", "alpha_w2"], (50, 2))
BID_ASK = TWO, {"mu": 0.08, "eta": 0.1, "beta": [500, 20], "xi": [10, 0.4]} | ALPHAS


@pytest.mark.parametrize(
    ("model", "source", "size", "seed", "restriction", "better"),
    [
        (
            MODELS["source"],
            CLASSICAL,
            600,
            511,
            ["beta_1 + beta_0 = 300", "alpha_0_1 = 0"],
            "beta_0 = 35",
        ),
        (MODELS["target"], CLASSICAL, 30, 1, ["beta_1 = 10 * beta_0"], "beta_0 = 23.6"),
        (MODELS["extension II"], BID_ASK, 30, 81, ["alpha_m = 0.2 * beta"], "beta = 500"),
    ],
)
def test_a_restricted_search_does_not_stop_short(model, source, size, seed, restriction, better):
    path = source[0].simulate(source[1], size, seed)
    at_a_better_rate = model.fit(path, restrict=[*restriction, better]).log_likelihood
    assert model.fit(path, restrict=restriction).log_likelihood >= at_a_better_rate - 1e-6


def test_an_unsupported_scale_has_no_errors_and_widens_the_others():
    model = hs.ClassicalHawkes(scales=2)
    truth = {"mu": 1, "alpha": [100, 0.25], "beta": [400, 4]}
    fits = (model.fit(model.simulate(truth, 1000, seed)) for seed in range(30))
    fit = next(f for f in fits if f.unidentified == ("alpha_0_0_2", "beta_2"))
    assert fit.conf_int().loc["alpha_0_0_2"].tolist() == [0, np.inf]
    at_that_rate = model.fit(fit.origin.data, restrict=f"beta_2 = {fit.params['beta_2']}")
    assert fit.std_errors["mu_0"] == pytest.approx(at_that_rate.std_errors["mu_0"], rel=1e-3)
    assert fit.robust_std_errors["mu_0"] == pytest.approx(
        at_that_rate.robust_std_errors["mu_0"], rel=1e-3
    )


def test_a_tie_across_scales_may_swap_one_types_rates():
    """The tie is false. It costs least if type 4 takes its fast rate in the second scale."""
    model, tie = hs.BidAskHawkes(extension="V", scales=2), "beta_4_2 = beta_2_1"
    for seed in range(6):
        truth, rng = {"mu": 0.1, "eta": 0.1}, np.random.default_rng(seed)
        for rate, coefficients in model.coefficients_by_rate.items():
            typical = 900 if rate.endswith("_1") else 40
            truth[rate] = typical * rng.uniform(0.5, 2)
            truth |= {name: typical * rng.uniform(0.02, 0.12) for name in coefficients}
        path = model.simulate(truth, 3000, seed)
        local = model.fit(path, truth | {"beta_4_1": 40, "beta_4_2": 900}, "lbfgsb", restrict=tie)
        assert model.fit(path, restrict=tie).log_likelihood > local.log_likelihood - 0.01
