"""Studies given as a dict, with objects from a test, a script or a notebook."""

import functools
import importlib
import json
import os
import random
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from scipy import stats
from support.runs import contents

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.estimators.bfgs import Bfgs


@dataclass
class Normal(hs.Model):
    """The shared cluster's workers cannot import this module."""

    scale: float = 1.0
    parameters = ("mean",)

    @functools.cached_property
    def variance(self):
        return squared(self.scale)

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["mean"], self.scale, size)

    def log_likelihood(self, params, data):
        return -((data - params["mean"]) ** 2).sum() / (2 * self.variance)


@functools.cache
def squared(value):
    return value**2


def stay(likelihood, start):
    return likelihood.fit_at(start, likelihood.value(start), True)


def vandal(model, data, truth, rng, fill=7):
    data[:] = fill
    return {"mean": data[0]}


def spread(data, fit, rng):
    return {"range": np.ptp(data), "error": fit.params["mean"] - data.mean(), "u": rng.random()}


@pytest.fixture
def run(tmp_path, cluster):
    def run(output="out", **more):
        study = {"model": Normal(), "replications": 30, "output": tmp_path / output}
        study |= {"parameter_sets": {"a": {"mean": 1}}, "grid": {"sample_size": np.array([50])}}
        return hs.run_study(study, more, client=cluster.client)

    return run


def test_objects_are_axes_and_do_not_disturb_each_other(run):
    alone = run("alone")
    starts = [functools.partial(vandal, fill=9), "data"]
    results = run(grid={"start": starts, "estimator": [stay, "lbfgsb"], "scale": (1, 2)})
    assert (results.sel(start="vandal", estimator="stay")["estimate"] == 9).all()
    plain = results.sel(start="data", estimator="lbfgsb")
    np.testing.assert_array_equal(plain.sel(scale=1)["estimate"], alone["estimate"])
    assert plain.sel(scale=2)["std_error"].values == pytest.approx(2 / 50**0.5, rel=1e-4)


def test_shipped_objects_give_the_cells_of_their_names(tmp_path, cluster):
    small = {"replications": 3, "grid.sample_size": 200, "grid.start": "truth"}
    by_name = {"model.jumps": "unit", "grid.estimator": "bfgs", "grid.tolerance": 1e-4}
    objects = {"model": hs.BidAskHawkes(jumps="unit"), "grid.estimator": [Bfgs(tolerance=1e-4)]}
    for name, overrides in {"names": by_name, "objects": objects}.items():
        overrides |= small | {"output": tmp_path / name}
        hs.run_study("table1", overrides, client=cluster.client)
    assert contents(tmp_path / "names") == contents(tmp_path / "objects")


def test_a_statistic_is_added_changed_and_replayed(run, tmp_path, capsys):
    before = run().load()
    results = run(statistics={"mine": spread})
    np.testing.assert_array_equal(results["seconds"], before["seconds"])
    assert abs(results["mine.error"]).max() < 1e-6
    assert results["mine.range"].mean() == pytest.approx(4.498, abs=0.4)  # of 50 normal draws
    assert len(np.unique(results["mine.u"])) == 30
    run("at_once", statistics={"mine": spread})
    assert contents(tmp_path / "out") == contents(tmp_path / "at_once")
    assert main(["replay", str(tmp_path / "out"), "0", "4"]) == 0
    assert "confirmed exactly" in capsys.readouterr().out

    changed = run(statistics={"mine": lambda data, fit, rng: len(data)})
    assert (changed["mine"] == 50).all()
    assert "mine.range" not in changed
    kept = hs.open_results(tmp_path / "out", all_cells=True)
    np.testing.assert_array_equal(kept["mine.range"], results["mine.range"])


def test_a_failing_statistic_keeps_the_estimates(run):
    with pytest.warns(RuntimeWarning, match="the statistic mine must return a number"):
        results = run(statistics={"mine": lambda data, fit, rng: data})
    assert (results["status"] == 1).all()
    assert (results["status.mine"] == 4).all()


@pytest.mark.parametrize("draw", [np.random.normal, random.gauss, stats.t(5).rvs])
def test_a_global_generator_that_travels_by_value_is_seeded(run, draw):
    class Mine(Normal):
        def simulate(self, params, size, seed=None):
            return np.array([draw() for _ in range(5)])

    results = run(model=Mine(), paths_per_task=4).load()
    assert len(np.unique(results["estimate"])) == 30
    draw()
    np.testing.assert_array_equal(run(model=Mine())["seconds"], results["seconds"])


def test_a_session_keeps_its_modules_and_a_late_import_travels(run, tmp_path, monkeypatch):
    class Mine(Normal):
        def fit(self, data):
            from late_helper import SHIFT

            return {"mean": SHIFT}

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "late_helper.py").write_text("SHIFT = 1")
    helper = importlib.import_module("late_helper")
    assert (run(model=Mine())["estimate"] == 1).all()
    (tmp_path / "late_helper.py").write_text("SHIFT = 500")
    assert importlib.reload(helper).SHIFT == 500
    assert (run(model=Mine())["estimate"] == 500).all()


CELLS = [
    """
import numpy as np
import hawkes_study as hs

SHIFT = 0

class Mean(hs.Model):
    parameters = ("mean",)

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["mean"], 1, size)

    def log_likelihood(self, params, data):
        return -((data + SHIFT - params["mean"]) ** 2).sum() / 2

def near(model, data, truth, rng):
    return {"mean": data[0]}
""",
    """
study = {"model": Mean(), "replications": 20, "output": "mine",
         "parameter_sets": {"a": {"mean": 1}},
         "starts": {"near": {"_target_": "__main__.near", "_partial_": True}},
         "grid": {"sample_size": [100, 1000], "start": "near"}}
results = hs.run_study(study, OVERRIDES)
print("mean", round(float(results.estimate.mean())))
""",
]


def test_a_script_resumes_after_a_comment_and_its_folder_runs_alone(toy, monkeypatch, capsys):
    script = toy.folder / "script.py"
    for comment, left in [("", 40), ("# a comment\n\n", 0)]:
        opening = f"{comment}import conf.without_report\nOVERRIDES = {toy.on_cluster}\n"
        script.write_text(opening + "".join(CELLS))
        run = subprocess.run(
            [sys.executable, script], cwd=toy.folder, capture_output=True, text=True
        )
        assert f"replications, {left} to compute" in run.stderr, run.stderr
        assert run.stdout == "mean 1\n"
    script.unlink()
    monkeypatch.chdir(toy.folder)
    assert main(["run", "mine/config.yaml", "replications=25"]) == 0
    assert "replications, 10 to compute" in capsys.readouterr().err
    assert main(["replay", "mine", "1", "22"]) == 0
    assert "confirmed exactly" in capsys.readouterr().out


def test_a_notebook_shows_progress_and_plots_and_resumes(toy):
    kernel = toy.folder / "kernels/test"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "test"}))

    def session(*cells):
        """What each cell prints, and the kinds of data that it displays."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("JUPYTER_PATH", str(toy.folder), prepend=os.pathsep)
            manager, client = start_new_kernel(120, "test", cwd=str(toy.folder))
        shown = []
        try:
            for cell in cells:
                messages = []
                reply = client.execute_interactive(cell, output_hook=messages.append, timeout=200)
                assert reply["content"]["status"] == "ok", reply["content"]
                parts = [message["content"] for message in messages]
                shown.append(
                    "".join(p.get("text", "") + " ".join(p.get("data", ())) for p in parts)
                )
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
        return shown

    *_, ran, plotted = session(
        "OVERRIDES = ['cluster.workers=1']", *CELLS, "hs.plot_convergence(results)"
    )
    assert "━━━ 40/40 fits" in ran
    assert "mean 1" in ran
    assert "image/png" in plotted
    remote = f"import conf.without_report\nOVERRIDES = {toy.on_cluster}"
    _, _, resumed, _, edited = session(remote, *CELLS, "SHIFT = 5", CELLS[1])
    assert " 0 to compute" in resumed
    assert "mean 6" in edited
