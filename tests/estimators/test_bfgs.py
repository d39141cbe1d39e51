"""`bfgs` against R's own optimiser, and its shared passes against single fits."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import definitions
from oracles.definitions import NAMES
from support.cases import REFERENCE, SET1, SET2, columns, reference_path, seeds, stable_parameters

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


@pytest.mark.parametrize("start", [SET1, None])
def test_reaches_the_maximum_from_a_good_start(start):
    path = reference_path("slow.csv")
    fit, exact = MODEL.fit(path, start, "bfgs"), MODEL.fit(path)
    assert fit.converged
    assert fit.params == pytest.approx(exact.params, rel=1e-3)
    assert fit.std_errors == pytest.approx(exact.std_errors, rel=1e-3)


@pytest.mark.parametrize("in_r", pd.read_csv(REFERENCE / "optim.csv").to_dict("records"))
def test_takes_the_steps_of_rs_optim(in_r):
    start, end = ({name: in_r[f"{at}.{name}"] for name in NAMES} for at in ("start", "end"))
    fit = MODEL.fit(reference_path(in_r["file"]), start, Bfgs(max_iterations=in_r["iterations"]))
    assert fit.converged == in_r["converged"]
    assert fit.gradient_evaluations == in_r["gradient_evaluations"]
    # At the end, rounding decides how often the last line search shrinks its step.
    assert abs(fit.evaluations - in_r["evaluations"]) <= (20 if fit.converged else 0)
    # Rounding errors grow from step to step, and fastest far from the maximum.
    tolerance = {6: 1e-7, 30: 1e-4, 200: 1e-6}[in_r["iterations"]]
    assert fit.log_likelihood == pytest.approx(in_r["log_likelihood"], rel=tolerance)
    assert fit.params == pytest.approx(end, rel=tolerance)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_first_step_is_the_gradient_shrunk_by_fifths_in_every_model(model):
    """`bfgs` has kernels of its own for the value and the gradient."""
    point = stable_point(model)
    likelihood = model.likelihood(model.simulate(model.named(point), 1000, seed=1))
    for start in scattered(point, 4):
        fit = Bfgs(max_iterations=2)(likelihood, start)
        end, refused_steps = model.point(fit.params), fit.evaluations - 2
        gradient = likelihood.value_and_gradient(start)[1]
        assert end - start == pytest.approx(gradient / 5**refused_steps, rel=1e-7)
        assert fit.log_likelihood == pytest.approx(likelihood.value(end), rel=1e-11)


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


@pytest.mark.slow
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
