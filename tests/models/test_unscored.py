"""An unscored event changes the state and excites later events, but adds no log-intensity term."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import plain_hawkes
from oracles.differences import central_differences
from scipy.optimize import minimize
from support.cases import SET1, seeds, stable_parameters

import hawkes_study as hs

MODEL = hs.BidAskHawkes()


def with_double_moves(path, seed):
    """The path with a fifth of its events unscored, each at the time of the event before it."""
    scored = np.random.default_rng(seed).random(len(path)) > 0.2
    scored[0] = True
    times = np.maximum.accumulate(path.elapsed * scored)
    result = hs.QuotePath.unchecked(times, path.types, np.inf)
    result = result.priced(path.bid_ticks, path.ask_ticks, path.tick)
    result.scored = scored
    terms = plain_hawkes.terms_of(result)
    return result, lambda point: terms(point).sum()


@given(stable_parameters(), st.integers(1, 300), seeds)
def test_the_likelihood_matches_the_naive_oracle(params, events, seed):
    path, oracle = with_double_moves(MODEL.simulate(params, events, seed), seed)
    expected = oracle(MODEL.point(params))
    assert MODEL.log_likelihood(params, path) == pytest.approx(expected, rel=1e-11, abs=1e-9)


def test_derivatives_match_finite_differences():
    path, oracle = with_double_moves(MODEL.simulate(SET1, 300, seed=1), seed=1)
    point = MODEL.point(SET1)
    slopes = central_differences(oracle, point)
    curves = central_differences(lambda x: MODEL.gradient(MODEL.named(x), path), point)
    assert MODEL.gradient(SET1, path) == pytest.approx(slopes, rel=1e-6, abs=1e-6)
    assert MODEL.hessian(SET1, path) == pytest.approx(curves, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("estimator", ["profile", "bfgs"])
def test_estimators_reach_the_maximum_of_the_oracle(estimator):
    path, oracle = with_double_moves(MODEL.simulate(SET1, 200, seed=2), seed=2)
    fit = MODEL.fit(path, SET1, estimator)
    point = MODEL.point(fit.params)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(oracle(point), abs=1e-7)
    better = minimize(lambda x: -oracle(x * point), np.ones(9), bounds=[(0.5, 2)] * 9)
    assert -better.fun < fit.log_likelihood + 1e-3
    assert 10 < fit.params["beta"] < 250  # gaps of 0 do not draw it upwards
