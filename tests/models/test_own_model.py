"""The public model interface, and the example of docs/own-model.md against the wheel."""

import math
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import chance

import hawkes_study as hs

ROOT = Path(__file__).parents[2]
DATA = np.random.default_rng(0).normal(3, 2, 500)


class Normal(hs.Model):
    parameters = ("mu", "sigma")
    bounds = {"sigma": (0, None)}  # noqa: RUF012

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["mu"], params["sigma"], size)

    def log_likelihood(self, params, data):
        squares = (((data - params["mu"]) / params["sigma"]) ** 2).sum()
        return -len(data) * math.log(params["sigma"]) - squares / 2

    def derived(self, params):
        return {"ratio": params["mu"] / params["sigma"]}


def variant(base=Normal, **members):
    return type("Mine", (base,), members)()


def moments(self, data):
    return {"mu": data.mean(), "sigma": data.std()}


@pytest.mark.parametrize("estimator", [None, "nelder_mead", "trust_region"])
def test_a_log_likelihood_is_enough_for_a_fit(estimator):
    fit, sigma = Normal().fit(DATA, estimator=estimator), DATA.std()
    assert fit.converged
    assert fit.params == pytest.approx({"mu": DATA.mean(), "sigma": sigma}, abs=1e-3)
    assert fit.std_errors == pytest.approx(
        {"mu": sigma / 500**0.5, "sigma": sigma / 1000**0.5}, rel=1e-3
    )
    error = math.sqrt((1 + (DATA.mean() / sigma) ** 2 / 2) / 500)
    assert Normal().derived_estimates(fit)[1] == pytest.approx({"ratio": error}, rel=1e-3)


@given(st.integers(-9, 9), st.sampled_from([0, 1, -1e6]), st.sampled_from([5, 100_000]))
def test_standard_errors_do_not_depend_on_unit_or_origin(power, origin, size):
    draws = np.random.default_rng(1).normal(size=size)
    data = (draws - draws.mean() + origin) * 10.0**power
    fit, error = Normal().fit_at(moments(None, data), data), data.std() / size**0.5
    expected = {"mu": error, "sigma": error / 2**0.5}
    assert fit.std_errors == pytest.approx(expected, rel=1e-3, abs=0)


def test_a_derived_error_survives_an_estimate_next_to_zero():
    model, data = variant(derived=lambda self, p: {"top": p["mu"] + p["sigma"]}), DATA - DATA.mean()
    errors = model.derived_estimates(model.fit_at(moments(None, data), data))[1]
    assert errors["top"] == pytest.approx(data.std() * math.sqrt(1.5 / 500), rel=1e-4)


def test_an_estimate_on_a_bound_has_no_standard_error():
    fit = variant(bounds={"mu": (None, 1), "sigma": (0, None)}).fit(DATA)
    sigma = np.sqrt(((DATA - 1) ** 2).mean())
    assert (fit.on_boundary, fit.params["mu"]) == (("mu",), 1)
    assert math.isnan(fit.std_errors["mu"])
    assert fit.std_errors["sigma"] == pytest.approx(sigma / 1000**0.5, rel=1e-4)


def test_an_exception_inside_the_bounds_is_not_hidden():
    assert Normal().likelihood(DATA).value(np.array([0.0, 0.0])) == -math.inf
    with pytest.raises(ZeroDivisionError):
        variant(log_likelihood=lambda self, params, data: 1 / 0).fit(DATA)


def test_a_plain_dataclass_can_key_a_cache():
    @dataclass
    class Mine(Normal):
        setting: int = 1

    model = Mine()
    assert {model: 1}[model] == 1


def test_an_own_fit_may_build_on_the_general_one():
    class Mine(Normal):
        def fit(self, data):
            return super().fit(data[:100])

    assert Mine().default_estimator == "own"
    assert Mine().fit_with("own", DATA) == Normal().fit(DATA[:100])


class Moments(hs.Model):
    parameters, simulate, fit = Normal.parameters, Normal.simulate, moments


@pytest.mark.slow
def test_a_study_uses_an_own_fit_by_default(tmp_path, blank_figures):
    (tmp_path / "mine.py").write_text(
        "import numpy as np, hawkes_study as hs\n"
        "class Mine(hs.Model):\n"
        "    parameters = ['top']\n"
        "    def simulate(self, params, size, seed):\n"
        "        return np.random.default_rng(seed).uniform(0, params['top'], size)\n"
        "    def fit(self, data):\n"
        "        return {'top': data.max()}\n"
    )
    (study := tmp_path / "mine.yaml").write_text(
        "{model: {_target_: mine.Mine}, replications: 40, grid: {top: 2, sample_size: 99}}"
    )
    hs.run_study(study, [f"output={tmp_path / 'out'}", "cluster.workers=1"])
    (row,) = pd.read_csv(tmp_path / "out" / "table.csv").to_dict("records")
    assert (row["estimator"], row["n"]) == ("own", 40)
    assert row["mean"] == pytest.approx(2 * 99 / 100, abs=0.012)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (variant(hs.Model), "Mine.parameters must list distinct names"),
        (variant(parameters="mu"), "not 'mu'"),
        (variant(parameters=["mu", "mu"]), "distinct names"),
        (variant(hs.Model, parameters=["a"]), r"must define simulate\(params, size, seed\)"),
        (variant(Moments, fit=hs.Model.fit), r"log_likelihood\(params, data\) or fit\(data\)"),
        (variant(simulate=lambda self, params, size: 0), r"simulate\(self, params, size, seed\)"),
        (variant(bounds={"sgima": (0, 1)}), "Did you mean 'sigma'"),
        (variant(bounds={"mu": (1, 0)}), "bounds of mu must be"),
        (variant(bounds={"mu": 0}), "bounds of mu must be"),
        (variant(bounds=[(0, 1), (0, 1)]), "bounds must be a dict"),
        (variant(derived=lambda self, params: 1.0), "derived must return a dict"),
        (variant(derived=lambda self, params: {"mu": 1}), "mu, which is a parameter"),
        (variant(derived=lambda self, params: {"a": params["nu"]}), "KeyError"),
    ],
)
def test_a_bad_class_is_named(model, message):
    with pytest.raises(hs.InputError, match=message):
        model.validate()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"log_likelihood": lambda self, params, data: -data}, "must return one number"),
        ({"log_likelihood": lambda self, params, data: None}, "must return one number"),
        ({"guess": lambda self, data: [0, 1]}, "must be a dict by name"),
        ({"guess": lambda self, data: {"mu": 0}}, "no value for sigma"),
        ({"fit": lambda self, data: (0, 1)}, "fit must return a dict of numbers"),
        ({"fit": lambda self, data: {"mu": 0}}, "fit gave no value for sigma"),
        ({"fit": lambda self, data: {"mu": 0, "sd": 1}}, "unknown parameter from Mine.fit 'sd'"),
    ],
)
def test_a_bad_result_is_named(members, message):
    model = variant(**members)
    with pytest.raises(hs.InputError, match=message):
        model.fit_with(model.default_estimator, DATA)


def test_an_estimator_needs_its_method():
    with pytest.raises(hs.InputError, match="must define log_likelihood"):
        Moments().fit_with("lbfgsb", DATA)
    with pytest.raises(hs.InputError, match="needs Normal to define fit"):
        Normal().fit_with("own", DATA)


@pytest.mark.slow
def test_the_documented_example_runs_against_the_wheel(tmp_path):
    def python(*arguments, **options):
        line = [sys.executable, *map(str, arguments)]
        run = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, **options)
        assert run.returncode == 0, run.stderr
        return run.stdout

    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("pipeline", "kernels", "conf"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, wheel)

    page = (ROOT / "docs" / "own-model.md").read_text(encoding="utf-8")
    module, study = (
        re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("python", "yaml")
    )
    assert (module + study).count("\n") < 40
    (tmp_path / "acd.py").write_text(module)
    (tmp_path / "acd.yaml").write_text(study)
    env = os.environ | {"PYTHONPATH": str(site)}
    assert str(site) in python("-c", "import hawkes_study.conf as c; print(c.__file__)", env=env)
    smaller = ["replications=30", "cluster.workers=1"]
    python(site / "bin" / "hawkes-study", "run", "acd.yaml", *smaller, env=env)

    table = pd.read_csv(tmp_path / "results" / "acd" / "table.csv").query("sample_size == 4000")
    assert list(table["parameter"]) == ["omega", "alpha", "beta", "persistence"]
    assert "beta0" not in table
    assert (table["n"] == 30).all()
    assert (table["bias"].abs() < 4 * table["std"] / 30**0.5).all()
    squares = 29 * (table["std"] / table["mean_std_error"]) ** 2
    assert squares.between(*stats.chi2(29).interval(1 - chance.level(checks=4))).all()
