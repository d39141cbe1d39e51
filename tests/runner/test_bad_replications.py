"""One bad replication costs one replication."""

import re
import signal
import subprocess

import numpy as np
import psutil
import pytest
from distributed import Client
from support.runs import TOY, WITHOUT_REPORT, Cluster, contents, have_ended, started, until

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.runner import supervisor

AWKWARD = TOY / "awkward.yaml"


def run(folder, *overrides, client=None):
    return hs.run_study(AWKWARD, [f"output={folder}", *overrides], client=client)


@pytest.fixture(scope="module")
def healthy(tmp_path_factory, cluster):
    """The estimates of `Misbehaves` where it behaves, and where it would not."""
    first = "statistics.first={_target_:awkward.first,_partial_:true}"
    results = run(
        tmp_path_factory.mktemp("healthy"), "+model.mode=no", first, client=cluster.client
    )
    guilty = results["first"].values[0] > 4
    assert 0 < guilty.sum() < 10
    return results["estimate"].values[0, :, 0], guilty


def misbehaving(tmp_path, mode):
    """The paths of `healthy`: the mode is no option here, since an option changes the paths."""
    module = (TOY / "awkward.py").read_text().replace("self.mode = mode", f"self.mode = {mode!r}")
    (tmp_path / "awkward.py").write_text(module)
    (tmp_path / "awkward.yaml").write_text(AWKWARD.read_text().replace("}", ", mode: 'no'}", 1))
    return tmp_path / "awkward.yaml"


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("crash", "ended by a signal (Segmentation fault)"),
        ("exit", "SystemExit: 3"),
        ("hang", "passed the time_limit of 1 s"),
        ("hang_with_gil", "passed the time_limit of 1 s"),
    ],
)
def test_only_the_guilty_fail_and_are_named(tmp_path, cluster, healthy, capsys, mode, cause):
    estimates, guilty = healthy
    overrides = {"output": tmp_path / "out", "time_limit": 1 if "hang" in mode else None}
    named = f"{guilty.sum()} replications ended in an error.*replication {guilty.argmax()}: "
    with pytest.warns(RuntimeWarning, match=named):
        results = hs.run_study(misbehaving(tmp_path, mode), overrides, client=cluster.client)
    np.testing.assert_array_equal(results["status"][0], np.where(guilty, 4, 1))
    np.testing.assert_array_equal(results["estimate"][0, :, 0], np.where(guilty, np.nan, estimates))
    main(["status", str(tmp_path / "out")])
    assert cause in capsys.readouterr().out


def test_a_hang_is_named_and_ended_by_default(tmp_path, healthy, capsys, monkeypatch):
    monkeypatch.setattr(supervisor, "WARN_AFTER", 0.5)
    monkeypatch.setattr(supervisor, "STOPPED_AFTER", 2)
    monkeypatch.setattr(supervisor, "WARN_FACTOR", 1)
    monkeypatch.setattr(supervisor, "STOPPED_FACTOR", 3)
    with pytest.warns(RuntimeWarning, match="passed the time_limit"):
        hs.run_study(
            misbehaving(tmp_path, "hang"), {"output": tmp_path / "out", "cluster.workers": 2}
        )
    named = re.findall(r"cell 0, replication (\d+) is still running", capsys.readouterr().err)
    assert set(map(int, named)) >= set(np.flatnonzero(healthy[1]))


def test_a_worker_that_holds_the_gil_ends_with_its_driver(toy):
    study = misbehaving(toy.folder, "hang_with_gil")
    line = [WITHOUT_REPORT, "run", study, f"output={toy.out}", "cluster.workers=1"]
    driver = started(*line, stderr=subprocess.PIPE, stack=toy.stack)
    assert "hanging\n" in driver.stderr
    children = psutil.Process(driver.pid).children(recursive=True)
    driver.send_signal(signal.SIGKILL)
    until(lambda: have_ended(children), seconds=20)


def test_a_worker_that_leaks_is_replaced_and_large_paths_are_refused(toy):
    small = Cluster(toy.folder / "small", toy.stack)
    small.worker("--memory-limit", "600MiB")
    with Client(scheduler_file=small.file, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=120)
        results = run(toy.out, "+model.mode=leak", "replications=6000", client=client)
        assert (results["status"] == 1).all()
        large = {"grid.sample_size": 1e7, "output": toy.folder / "large"}
        with pytest.raises(hs.InputError, match="the largest task needs about"):
            hs.run_study("table1", large, client=client)


@pytest.mark.parametrize(
    "model",
    ["awkward.GlobalGenerator", "awkward.Reseeds", "awkward.KeepsGenerator", "compiled.Compiled"],
)
def test_global_generators_give_distinct_and_repeatable_draws(tmp_path, cluster, model):
    overrides = [f"model._target_={model}", "replications=40"]
    results = run(tmp_path / "one", *overrides, client=cluster.client)
    run(tmp_path / "two", *overrides, "paths_per_task=3", client=cluster.client)
    assert len(np.unique(results["estimate"])) == 40
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_a_model_that_repeats_its_data_is_refused(tmp_path, cluster):
    with pytest.raises(hs.InputError, match=r"^every replication would have the same data"):
        run(tmp_path, "model._target_=awkward.AlwaysTheSame", client=cluster.client)
