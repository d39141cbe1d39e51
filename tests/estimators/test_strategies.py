"""One contract for every start and estimator, and what SciPy's estimators promise besides."""

import math
import re
import shlex
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from support.cases import SET2
from support.gated import Gated

import hawkes_study as hs
from hawkes_study.components import build
from hawkes_study.config.plan import load_plan
from hawkes_study.estimators.scipy_methods import Lbfgsb, NelderMead, TrustRegion
from hawkes_study.runner.replicate import Replicator
from hawkes_study.runner.streams import START
from hawkes_study.runner.tasks import Assignment, Setup, Task
from hawkes_study.starts.multistart import best_fit

STARTS, ESTIMATORS = (
    sorted(
        file.name.removesuffix(".yaml") for file in (files("hawkes_study.conf") / group).iterdir()
    )
    for group in ("start", "estimator")
)
# The starts and estimators that cannot fit a Hawkes model, and those that cannot fit another.
UNABLE = {True: ["own"], False: ["paper", "uniform", "log_uniform", "profile", "bfgs"]}
MODEL = hs.BidAskHawkes()
SCIPY = [
    method(coordinates)
    for method in (Lbfgsb, NelderMead, TrustRegion)
    for coordinates in ("log", "raw")
]


def study_of(is_hawkes, overrides):
    overrides = overrides | {"grid.parameter_set": "set2", "grid.sample_size": 300}
    if not is_hawkes:
        overrides |= {"model": Gated(), "~parameter_sets.set2": None}
        overrides["+parameter_sets.set2"] = {"mean": -3, "variance": 4, "chance": 0.8}
    return load_plan("table1", overrides).study


def able(names, is_hawkes):
    return [name for name in names if name not in UNABLE[is_hawkes]]


@cache
def every_pair(is_hawkes):
    """A study with a cell for each start and estimator that can fit the model."""
    overrides = {"starts.multistart.best_of": 2, "starts.fixed.point": 0.5}
    overrides["grid.start"] = able(STARTS, is_hawkes)
    overrides["grid.estimator"] = able(ESTIMATORS, is_hawkes)
    return study_of(is_hawkes, overrides)


def replicator_of(study, cell):
    """With the cell's one fitting."""
    task = Task(cell.scenario, (Assignment(0, cell.method, ("",)),), range(1))
    replicator = Replicator(Setup(study.parameters, study.quantities, {}, {}), task)
    return replicator, replicator.fittings.of_cell[0]


def fits_of(replicator, fitting):
    """From each of the start's points, one at a time."""
    path, rng = replicator.simulate(0), replicator.streams.generator(START, 0)
    truth = replicator.task.scenario.truth
    starts = np.atleast_1d(
        fitting.start(fitting.model, path, truth, rng) if fitting.start else None
    )
    return [fitting.model.fit_with(fitting.estimator, path, start) for start in starts]


@pytest.mark.parametrize(("is_hawkes", "name"), [(k, name) for k in UNABLE for name in UNABLE[k]])
def test_one_that_cannot_fit_the_model_is_refused(is_hawkes, name):
    overrides = {"grid.start": "data", "grid.estimator": "lbfgsb"}
    overrides["grid.start" if name in STARTS else "grid.estimator"] = name
    with pytest.raises(
        hs.InputError, match="to define fit" if is_hawkes else "needs a Hawkes model"
    ):
        study_of(is_hawkes, overrides)


@pytest.mark.parametrize(
    ("is_hawkes", "start", "estimator"),
    [(k, start, one) for k in UNABLE for start in able(STARTS, k) for one in able(ESTIMATORS, k)],
)
def test_contract(is_hawkes, start, estimator):
    study = every_pair(is_hawkes)
    (cell,) = (
        c for c in study.cells if (c.axes["start"], c.axes["estimator"]) == (start, estimator)
    )
    replicator, fitting = replicator_of(study, cell)
    model, path, truth = fitting.model, replicator.simulate(0), cell.scenario.truth

    def points(truth):
        given = build(cell.method.start)(model, path, truth, np.random.default_rng(1))
        return np.array([model.point(one) for one in np.atleast_1d(given)])

    likelihood = model.likelihood(path)
    assert ((likelihood.lower < points(truth)) & (points(truth) < likelihood.upper)).all()
    halved = {name: value / 2 for name, value in truth.items()}
    assert (points(truth) != points(halved)).any() == (cell.axes.get("uses_truth") == "yes")

    fit, best = best_fit(fits_of(replicator, fitting)), model.fit(path)
    assert replicator.replicate(0)["", 0]["log_likelihood"] == fit.log_likelihood
    assert tuple(fit.params) == tuple(fit.std_errors) == tuple(model.parameters)
    assert fit.log_likelihood == pytest.approx(likelihood.value(model.point(fit.params)), abs=1e-6)
    assert all(math.isnan(fit.std_errors[name]) for name in fit.on_boundary)
    assert fit.evaluations > 0 or estimator == "own"
    if estimator != "bfgs":  # which has no bounds
        assert fit.log_likelihood <= best.log_likelihood + 1e-6
        if start in ("truth", "perturbed") or not is_hawkes:
            assert fit.converged
            assert fit.log_likelihood == pytest.approx(best.log_likelihood, abs=1e-3)
            assert fit.std_errors == pytest.approx(best.std_errors, rel=0.02, nan_ok=True)


@pytest.mark.parametrize("estimator", SCIPY, ids=repr)
def test_estimates_on_a_bound_are_flagged(estimator):
    path = MODEL.simulate(SET2 | {"eta": 0}, 1000, seed=1)
    fit = MODEL.fit(path, estimator=estimator)
    assert (fit.params["eta"], fit.on_boundary, fit.converged) == (0, ("eta",), True)
    fit = Gated().fit_with(estimator, (np.arange(20.0), 20))
    assert (fit.params["chance"], fit.on_boundary, fit.converged) == (1, ("chance",), True)


@pytest.mark.parametrize("variance", [1e-12, 1e-4, 1, 1e8])
@pytest.mark.parametrize("mean", [0, -1e-3, 50, 1e5])
def test_lbfgsb_does_not_depend_on_units(mean, variance):
    model = Gated()
    data = model.simulate({"mean": mean, "variance": variance, "chance": 0.01}, 5000, seed=1)
    fit, exact = model.fit_with("lbfgsb", data), model.fit(data)
    assert fit.converged
    for name, error in exact.std_errors.items():
        assert abs(fit.params[name] - exact.params[name]) < 0.01 * error


class Walled(hs.Model):
    """A peak at 0.01, beside a region with no likelihood that no bound declares."""

    parameters = ("x",)

    def log_likelihood(self, params, data):
        return np.log(params["x"]) - 100 * params["x"]


@pytest.mark.parametrize("estimator", SCIPY[::2], ids=repr)
def test_values_that_are_not_finite(estimator):
    fit = Walled().fit_with(estimator, (), {"x": 3.0})
    assert fit.converged
    assert fit.params["x"] == pytest.approx(0.01, rel=1e-2)
    assert not Walled().fit_with(estimator, (), {"x": -1.0}).converged


@pytest.mark.parametrize("method", [Lbfgsb, NelderMead, TrustRegion])
def test_tolerance_and_iteration_limit(method):
    path = MODEL.simulate(SET2, 500, seed=1)
    usual, loose = (MODEL.fit(path, estimator=e) for e in (method(), method(tolerance=0.1)))
    assert loose.evaluations < usual.evaluations
    assert not MODEL.fit(path, estimator=method(max_iterations=1)).converged


def test_best_of_k_keeps_the_best_fit_and_adds_up_the_cost():
    overrides = {"grid.start": "multistart", "grid.scatter": 1000, "grid.estimator": "bfgs"}
    study = study_of(True, overrides)
    replicator, fitting = replicator_of(study, *study.cells)
    record, tried = replicator.replicate(0)["", 0], fits_of(replicator, fitting)
    assert len({fit.log_likelihood for fit in tried}) == 8
    assert record["log_likelihood"] == max(fit.log_likelihood for fit in tried)
    assert record["evaluations"] == sum(fit.evaluations for fit in tried)
    assert record["gradient_evaluations"] == sum(fit.gradient_evaluations for fit in tried)


@pytest.mark.slow
def test_the_docs_own_start_and_estimator(tmp_path, command):
    page = (Path(__file__).parents[2] / "docs" / "estimators.md").read_text(encoding="utf-8")
    *blocks, line = re.findall(r"```\w+\n(.*?)```", page.split("## Your own")[1], re.DOTALL)
    for name, text in zip(
        ["mine.py", "start/jittered.yaml", "estimator/powell.yaml"], blocks, strict=True
    ):
        (tmp_path / "my_conf" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "my_conf" / name).write_text(text)
    smaller = ["replications=2", "grid.sample_size=300", "grid.parameter_set=set2", "output=out"]
    done = command(*shlex.split(line.replace("\\\n", ""))[1:], *smaller, "cluster.workers=1")
    assert done.returncode == 0, done.stderr
    results = hs.open_results(tmp_path / "out")
    assert list(results["noise"].values) == [0.1, 1, 0.1, 1]
    assert list(results["estimator"].values) == ["powell", "powell", "lbfgsb", "lbfgsb"]
    assert np.isfinite(results["log_likelihood"]).all()
