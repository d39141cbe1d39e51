import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import definitions, nash
from support.cases import SET1, SET2, columns, reference_path, seeds, stable_parameters

import hawkes_study as hs
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.kernels.batch import POINTS

MODEL = hs.BidAskHawkes()
MODELS = {
    "relative": MODEL,
    "constant": hs.BidAskHawkes("constant"),
    "symmetric": hs.SymmetricHawkes(),
    "nine types": hs.ClassicalHawkes(9),
}


def stable_point(model):
    rng = np.random.default_rng(1)
    width = model.table.intensities[model.event_types[0]].count("+") + 1
    params = {name: 100 * rng.uniform(0.3, 0.9) / width for name in model.parameters}
    return model.point(params | dict.fromkeys(model.table.base_rates, 0.2) | {"beta": 100})


def scattered(point, count, seed=0):
    return point * np.random.default_rng(seed).lognormal(size=(count, len(point)))


def bits(fits):
    return [(repr(fit), fit.covariance.tobytes()) for fit in fits]


def assert_follows_nash(likelihood, start, iterations, rel, spare_values=0):
    """The oracle takes its gradient from a kernel that `bfgs` does not use."""
    with np.errstate(all="ignore"):
        point, value, converged, values, gradients = nash.minimise(
            lambda x: -likelihood.value(x),
            lambda x: -likelihood.value_and_gradient(x)[1],
            start,
            max_iterations=iterations,
        )
    fit = Bfgs(max_iterations=iterations)(likelihood, start)
    assert (fit.converged, fit.gradient_evaluations) == (converged, gradients)
    assert abs(fit.evaluations - values) <= spare_values
    assert fit.log_likelihood == pytest.approx(-value, rel=rel)
    assert list(fit.params.values()) == pytest.approx(point, rel=rel)


@pytest.mark.parametrize("start", [SET1, None])
def test_reaches_the_maximum_from_a_good_start(start):
    path = reference_path("slow.csv")
    fit, exact = MODEL.fit(path, start, "bfgs"), MODEL.fit(path)
    assert fit.converged
    assert fit.params == pytest.approx(exact.params, rel=1e-3)
    assert fit.std_errors == pytest.approx(exact.std_errors, rel=1e-3)


def test_takes_the_steps_of_the_plain_algorithm_to_the_end():
    """At the maximum, rounding decides how often the last line search shrinks its step."""
    likelihood = MODEL.likelihood(reference_path("slow.csv"))
    for start in scattered(MODEL.point(SET1), 6):
        assert_follows_nash(likelihood, start, 200, rel=1e-6, spare_values=20)


def test_returns_to_the_identity_when_the_plain_algorithm_does():
    likelihood = MODEL.likelihood(reference_path("fast.csv"))
    for start in scattered(MODEL.point(SET2), 6):
        assert_follows_nash(likelihood, start, 30, rel=1e-4)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_takes_the_first_steps_of_the_plain_algorithm_in_every_model(model):
    """Rounding errors grow from step to step, so only a few steps can be compared sharply."""
    point = stable_point(model)
    likelihood = model.likelihood(model.simulate(model.named(point), 1000, seed=1))
    for start in scattered(point, 4):
        assert_follows_nash(likelihood, start, 6, rel=1e-7)


@given(stable_parameters(), stable_parameters(), st.integers(1, 300), seeds)
def test_its_likelihood_matches_the_naive_oracle(truth, start, events, seed):
    path = MODEL.simulate(truth, events, seed)
    fit = MODEL.fit(path, start, Bfgs(max_iterations=1))
    expected = definitions.bid_ask_log_likelihood(start, *columns(path))
    assert fit.log_likelihood == pytest.approx(expected, rel=1e-11, abs=1e-9)


@pytest.mark.parametrize("beta", [-0.01, 1e-12, 1e9])
def test_its_likelihood_holds_at_extreme_decay_rates(beta):
    path, start = MODEL.simulate(SET1, 200, seed=2), SET1 | {"beta": beta}
    fit = Bfgs(max_iterations=1)(MODEL.likelihood(path), MODEL.point(start))
    expected = definitions.bid_ask_log_likelihood(start, *columns(path))
    assert fit.log_likelihood == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("change", [{"mu": -1}, {"eta": 0, "beta": 1e9}])
def test_a_start_with_no_likelihood_is_a_failure(change):
    fit = MODEL.fit(reference_path("slow.csv"), SET1 | change, "bfgs")
    assert not fit.converged
    assert fit.log_likelihood == -np.inf


@settings(max_examples=12)
@given(st.sampled_from([0.14, 0]), st.integers(1, 20), seeds)
def test_a_fit_does_not_depend_on_the_others(eta, count, seed):
    likelihood = MODEL.likelihood(MODEL.simulate(SET2 | {"eta": eta}, 500, seed))
    starts, rng = scattered(MODEL.point(SET2), count, seed), np.random.default_rng(seed)
    starts[rng.random(starts.shape) < 0.03] *= -1  # some have no likelihood
    alone = bits(Bfgs()(likelihood, start) for start in starts)
    assert bits(Bfgs().fit_many(likelihood, starts)) == alone
    some = rng.integers(count, size=count)
    assert bits(Bfgs().fit_many(likelihood, starts[some])) == [alone[k] for k in some]


def ends_of_searches():
    likelihood = MODEL.likelihood(reference_path("fast.csv"))
    fits = Bfgs().fit_many(likelihood, scattered(MODEL.point(SET2), 11))
    return repr(fits)


def test_a_fit_does_not_depend_on_the_width_of_the_registers(tmp_path):
    """Compiles the passes at the width that this CPU does not use."""
    probe = """
from hawkes_study.kernels import jit
other = "" if "+avx512f" in jit.cpu_features() else "+avx512f"
jit.cpu_features = lambda: other
import test_bfgs
from hawkes_study.kernels.batch import POINTS
print(POINTS, test_bfgs.ends_of_searches())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": ".."}
    line = [sys.executable, "-c", probe]
    printed = subprocess.check_output(line, cwd=Path(__file__).parent, env=environment, text=True)
    assert printed == f"{4 if POINTS == 8 else 8} {ends_of_searches()}\n"


def test_starts_must_be_rows_of_parameters():
    likelihood = MODEL.likelihood(reference_path("slow.csv"))
    assert Bfgs().fit_many(likelihood, np.empty((0, 9))) == []
    with pytest.raises(hs.InputError, match=r"\(starts, 9\), not \(9,\)"):
        Bfgs().fit_many(likelihood, np.ones(9))
