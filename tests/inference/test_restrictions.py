"""Restrictions are read safely, and every estimator keeps to them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import plain_hawkes
from scipy.optimize import minimize
from support.cases import SET1, SET2, seeds

import hawkes_study as hs
from hawkes_study.baselines.poisson import Poisson
from hawkes_study.estimators import Own, check_estimator, fit_from_each
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.restrictions import parse_restriction
from hawkes_study.models import for_study

MODEL = hs.BidAskHawkes()
PATH = MODEL.simulate(SET1, 2000, seed=1)

# Each restriction, and the same as expressions that must be 0.
RESTRICTIONS = {
    "xi = 0": lambda p: [p["xi"] - 1e-10],
    "alpha_w1 = alpha_w2": lambda p: [p["alpha_w1"] - p["alpha_w2"]],
    "beta = 80": lambda p: [p["beta"] - 80],
    "alpha_s2 = 15": lambda p: [p["alpha_s2"] - 15],
    "2*alpha_s1 = alpha_s2 + 1": lambda p: [2 * p["alpha_s1"] - p["alpha_s2"] - 1],
    "mu = eta, alpha_m = xi": lambda p: [p["mu"] - p["eta"], p["alpha_m"] - p["xi"]],
    "alpha_s1 + alpha_m = 3": lambda p: [p["alpha_s1"] + p["alpha_m"] - 3],
    "alpha_s1 = 30 * mu": lambda p: [p["alpha_s1"] - 30 * p["mu"]],
    "beta = alpha_s2 + 10": lambda p: [p["beta"] - p["alpha_s2"] - 10],
    "beta + alpha_m = 40": lambda p: [p["beta"] + p["alpha_m"] - 40],
    "alpha_s1 + alpha_s2 + alpha_m = beta / 2": lambda p: [
        p["alpha_s1"] + p["alpha_s2"] + p["alpha_m"] - p["beta"] / 2
    ],
    "alpha_s1 + alpha_w2 = alpha_s2 + xi, alpha_w1 = alpha_m + xi": lambda p: [
        p["alpha_s1"] + p["alpha_w2"] - p["alpha_s2"] - p["xi"],
        p["alpha_w1"] - p["alpha_m"] - p["xi"],
    ],
}


@pytest.mark.parametrize(
    ("text", "fixed", "count"),
    [
        ("alpha_w1 == alpha_w2 = 9", ("alpha_w1", "alpha_w2"), 2),
        (["mu = eta", "eta = mu", " 2e0*(mu - eta)=0\n"], (), 1),
        ("alpha_s1 + alpha_m = 0", ("alpha_s1", "alpha_m"), 2),
        ("alpha_s1 + alpha_m + xi = 0", ("alpha_s1", "alpha_m", "xi"), 3),
        ("0.1 * mu = 0.3 * eta, mu = 3 * eta", (), 1),
        ("mu + eta = 3, mu - eta = 1", ("mu", "eta"), 2),
    ],
)
def test_what_a_restriction_fixes(text, fixed, count):
    restriction = parse_restriction(text, MODEL)
    assert (restriction.fixed, restriction.count) == (fixed, count)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("betta = 50", "Did you mean 'beta'"),
        ("beta = 50, beta = 60", "contradict"),
        ("xi = -1", "0 <= xi"),
        ("xi + mu = -1", "within the bounds"),
        ("xi + mu + eta = -1", "within the bounds"),
        ("beta = 0", "must be positive"),
        ("beta", "must consist of equalities"),
        ("beta = 1,200", "must consist of equalities"),
        ("beta >= 50", "cannot read"),
        ("beta = ", "cannot read"),
        ("alpha_m / beta = 0.5", "must be linear"),
        ("beta = 9 ** 9 ** 9", "must be linear"),
        ("beta = 1 / 0", "not finite"),
        ("beta = beta", "restricts no parameter"),
        ("beta = truth", "truth has no value"),
        ("beta = print(1)", "unknown parameter 'print'"),
        ("beta = mu(1)", "cannot read"),
        ("beta = " + "1 + " * 1000 + "1", "2,000 characters"),
        ({"beta": 50}, "give an equality"),
    ],
)
def test_a_bad_restriction_gets_a_clear_error(text, message):
    with pytest.raises(hs.InputError, match=message):
        MODEL.fit(PATH, restrict=text)


def test_truth_is_the_true_value_of_the_left_side():
    restriction = parse_restriction(["beta = truth", "alpha_w1 - alpha_w2 = truth"], MODEL, SET1)
    assert restriction.holds_at(SET1)
    assert restriction.holds_at(SET1 | {"alpha_w1": 4.3, "alpha_w2": 0.3})
    assert not restriction.holds_at(SET1 | {"beta": 50.001})


def test_names_need_not_be_python_names():
    class Odd(hs.Model):
        parameters = ("lambda", "ar.L1", "e")

    restriction = parse_restriction("lambda = 1e1 * ar.L1 + e", Odd())
    assert restriction.holds_at({"lambda": 23, "ar.L1": 2, "e": 3})


@pytest.mark.slow
@pytest.mark.parametrize("text", RESTRICTIONS)
def test_profile_matches_an_independent_optimiser(text):
    fit = MODEL.fit(PATH, restrict=text)
    expected = plain_hawkes.maximum(PATH, RESTRICTIONS[text], [SET1])
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-5)
    assert np.abs(RESTRICTIONS[text](fit.params)).max() < 1e-9
    at_estimates = plain_hawkes.terms_of(PATH)(MODEL.point(fit.params)).sum()
    assert fit.log_likelihood == pytest.approx(at_estimates, abs=1e-7)


@pytest.mark.slow
@given(st.sampled_from(list(RESTRICTIONS)), st.sampled_from([SET1, SET2]), seeds)
def test_no_start_beats_profile_on_a_short_path(text, truth, seed):
    path = MODEL.simulate(truth, 60, seed)
    fit = MODEL.fit(path, restrict=text)
    starts = [SET1 | {k: v * c for k, v in list(SET1.items())[2:]} for c in (0.1, 1, 10, 100)]
    assert fit.converged
    assert min(fit.params.values()) >= 0
    assert (
        -np.inf < plain_hawkes.maximum(path, RESTRICTIONS[text], starts) < fit.log_likelihood + 1e-3
    )


def powell(likelihood, start):
    bounds = list(zip(likelihood.lower + 1e-6, np.minimum(likelihood.upper, 200), strict=True))
    found = minimize(
        lambda x: -likelihood.value(x), start, method="Powell", bounds=bounds, tol=1e-9
    )
    return likelihood.fit_at(found.x, -found.fun, found.success)


@pytest.mark.parametrize(
    "estimator", ["lbfgsb", "trust_region", "nelder_mead", Bfgs(tolerance=1e-14), powell]
)
def test_every_estimator_keeps_to_a_restriction(estimator):
    restrict = ["alpha_w1 = alpha_w2", "beta = 50", "2 * alpha_s1 = alpha_m + 1"]
    fit, exact = (MODEL.fit(PATH, SET1, one, restrict) for one in (estimator, "profile"))
    assert fit.params == pytest.approx(exact.params, rel=2e-3)
    assert fit.std_errors == pytest.approx(exact.std_errors, rel=5e-3, nan_ok=True)
    assert (fit.params["beta"], fit.free_parameters) == (50, 6)
    assert np.isnan(fit.std_errors["beta"])
    assert fit.std_errors["alpha_m"] == pytest.approx(2 * fit.std_errors["alpha_s1"])


def test_many_starts_at_once_give_the_same_restricted_fits():
    restriction, starts = parse_restriction("mu = eta, xi = 2", MODEL), [SET1, SET2]
    fits = fit_from_each(MODEL, Bfgs(), PATH, starts, restriction)
    alone = [MODEL.fit_with("bfgs", PATH, start, restriction) for start in starts]
    assert [fit.params for fit in fits] == [fit.params for fit in alone]
    assert fits[0].test("beta = 50", "lr") == alone[0].test("beta = 50", "lr")


def test_a_start_is_moved_into_the_bounds_that_a_restriction_implies():
    for text in ["alpha_s1 + alpha_s2 = 3", "alpha_s1 + alpha_s2 + alpha_m = 20"]:
        fit, exact = MODEL.fit(PATH, SET2, "lbfgsb", text), MODEL.fit(PATH, restrict=text)
        assert fit.log_likelihood == pytest.approx(exact.log_likelihood, abs=1e-3)


@pytest.mark.slow
def test_ties_across_the_blocks_of_a_classical_model():
    dimension = 9
    model, types = hs.ClassicalHawkes(dimension), range(dimension)
    path = model.simulate({"mu": 0.5, "alpha": 5 / dimension, "beta": 10}, 3000, seed=2)
    ties = [" = ".join(f"mu_{i}" for i in types)]
    ties.append(" = ".join(f"alpha_{i}_{j}" for i in types for j in types))
    fit = model.fit(path, restrict=ties)
    # With equal intensities the types are coin tosses, and the rest is a process of one type.
    pooled = hs.ClassicalHawkes(1).fit(hs.EventPath(path.times, 0 * path.types))
    assert fit.log_likelihood == pytest.approx(pooled.log_likelihood - 3000 * np.log(dimension))
    for name, pooled_name, share in [("alpha_1_0", "alpha_0_0", dimension), ("beta", "beta", 1)]:
        assert fit.params[name] * share == pytest.approx(pooled.params[pooled_name], rel=1e-5)
        error = pooled.std_errors[pooled_name]
        assert fit.std_errors[name] * share == pytest.approx(error, rel=1e-3)


def test_a_tie_identifies_a_parameter_whose_source_never_occurs():
    model, times = hs.ClassicalHawkes(9), PATH.times
    path = hs.EventPath(times, np.zeros(len(times), int))
    fit = model.fit(path, restrict="alpha_1_1 = 2 * alpha_0_0")
    free = hs.ClassicalHawkes(1).fit(path)
    assert fit.params["alpha_1_1"] == pytest.approx(2 * free.params["alpha_0_0"], rel=1e-5)
    assert "alpha_0_1" in fit.unidentified
    assert "alpha_1_1" not in fit.unidentified


def test_a_restriction_that_rules_the_path_out():
    assert not MODEL.fit(PATH, restrict="mu = 0, eta = 0").converged
    assert MODEL.fit(PATH).test("mu = 0, eta = 0", "bootstrap").p_value == 0


def test_a_direct_maximum_gives_way_but_a_users_fit_is_refused():
    class Mine(Poisson):
        def fit(self, path):
            return {"rate": 1.0}

    restriction = parse_restriction("rate = 2", Poisson())
    for model in (Poisson(), Mine()):
        fit = model.fit(PATH, restrict=restriction)
        assert fit.log_likelihood == pytest.approx(2000 * np.log(2) - 2 * PATH.duration)
    with pytest.raises(hs.InputError, match="takes no restriction"):
        check_estimator(Own(), Mine(), "rate = 2")
    assert for_study.exact_estimator(Poisson(), restriction) is None
    assert for_study.exact_estimator(MODEL, parse_restriction("xi = 0", MODEL)) == "profile"
