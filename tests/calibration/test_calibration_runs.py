"""Calibrations on real clusters: bad files, interruptions, and second runs."""

import gzip
import json
import os
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from support.cases import SET1
from support.runs import needs_slurm, on_slurm, started, until

import hawkes_study as hs
from hawkes_study.calibration import dispatch, finished
from hawkes_study.cli import main

# Python runs this as it starts. It acts when a file is opened.
SABOTAGE = """
import os, sys, time
def on_open(event, arguments):
    name = os.path.basename(str(arguments[0])) if event == "open" else ""
    if name == "crash.csv.xz":
        os.kill(os.getpid(), 9)
    if name == "held.csv.xz":
        time.sleep(600)
sys.addaudithook(on_open)
"""


def quotes(seed):
    frame = hs.BidAskHawkes().simulate(SET1, 600, seed).to_quotes()
    return frame.assign(time=frame["time"].round(9) + 36_000, date=f"2018-01-1{seed}")


def assert_same_tables(found, expected):
    for table in ("estimates", "comparison", "preparation", "jumps", "rolling"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Three days, named from the current folder, which is not the workers'."""
    monkeypatch.chdir(tmp_path)
    names = [f"{seed}.csv" for seed in range(3)]
    for seed, name in enumerate(names):
        quotes(seed).to_csv(name, index=False)
    return names


@pytest.fixture
def sabotage(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    return os.environ | {"PYTHONPATH": str(tmp_path)}


def test_a_cluster_gives_what_this_process_does(files, cluster):
    expected = hs.calibrate([quotes(seed) for seed in range(3)], rolling="2min")
    found = hs.calibrate([*files[:2], quotes(2)], client=cluster.client, rolling="2min")
    assert_same_tables(found, expected)
    options = {"scheduler_file": str(cluster.file)}
    found = hs.calibrate(files, cluster="existing", cluster_options=options, rolling="2min")
    assert_same_tables(found, expected)
    assert len(found.days[1].path) == 600


def test_a_second_run_fits_only_what_is_not_kept(files, cluster, capsys):
    def run():
        calibration = hs.calibrate(files, "out", client=cluster.client, rolling="2min")
        return calibration, capsys.readouterr().err

    first, _ = run()
    second, said = run()
    assert "3 of 3 files already fitted" in said
    assert_same_tables(second, first)
    for old, new in zip(first.days, second.days, strict=True):
        assert (repr(new), len(new.path)) == (repr(old), 600)
        pd.testing.assert_series_equal(new.rolling.mid_prices, old.rolling.mid_prices)
    kept = sorted(Path("out/.finished").iterdir())
    assert [len(json.loads(file.read_text())["days"]) for file in kept] == [1, 1, 1]

    kept[0].write_text(kept[0].read_text()[:100])
    assert "2 of 3" in run()[1]


def test_another_file_setting_or_revision_is_fitted_again(files, capsys, monkeypatch):
    def is_kept(**options):
        hs.calibrate(file, "out", residual_draws=0, **options)
        return "already" in capsys.readouterr().err

    state = (file := Path(files[0])).stat()
    assert [is_kept(), is_kept()] == [False, True]
    file.write_text(file.read_text().replace("2018-01-10", "2018-01-19"))
    os.utime(file, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert not is_kept()
    assert pd.read_csv("out/estimates.csv")["day"].item() == "2018-01-19"
    assert not is_kept(window="10:00-10:05")
    monkeypatch.setattr(finished, "revision", lambda: "other numbers")
    assert not is_kept(window="10:00-10:05")


def test_a_changed_data_frame_is_fitted_again(files, capsys):
    frame = quotes(0).assign(notes=[[]] * 601)
    for expected in (False, True):
        hs.calibrate(frame, "out")
        assert ("already" in capsys.readouterr().err) == expected
    frame.loc[300:, "time"] += 1
    hs.calibrate(frame, "out")
    assert "already" not in capsys.readouterr().err


@pytest.mark.slow
def test_a_file_that_crashes_or_is_too_large_fails_alone(files, sabotage, monkeypatch, capsys):
    quotes(3).to_csv("crash.csv.xz")
    Path("large.csv.gz").write_bytes(gzip.compress(b"time,bid,ask\n" + b"1,2,3\n" * 30_000_000, 1))
    monkeypatch.setenv("PYTHONPATH", sabotage["PYTHONPATH"])
    line = ["calibrate", files[0], "crash.csv.xz", "large.csv.gz", "-o", "out"]
    assert main([*line, "cluster.memory=700MiB", "cluster.workers=2"]) == 1
    summary = capsys.readouterr().out
    assert "failed: crash.csv.xz: its process was ended by a signal" in summary
    assert "failed: large.csv.gz: it needed more than the 700 MiB" in summary
    assert pd.read_csv("out/estimates.csv")["events"].tolist() == [600]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_goes_on(files, sabotage, cluster, capsys, stop, status):
    quotes(3).to_csv("held.csv.xz")
    line = ["calibrate", *files, "held.csv.xz", "-o", "out"]
    with ExitStack() as stack:
        driver = started(
            *("-m", "hawkes_study", *line, "--workers", 1),
            env=sabotage,
            stderr=subprocess.DEVNULL,
            stack=stack,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        until(lambda: len(list(Path("out").glob(".finished/*.json"))) == 3)
        driver.send_signal(stop)
        assert driver.wait(timeout=60) == status
    assert main([*line, "cluster=existing", f"cluster.scheduler_file={cluster.file}"]) == 0
    assert "3 of 4 files already fitted" in capsys.readouterr().err
    assert len(pd.read_csv("out/estimates.csv")) == 4


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="it needs Linux's /proc")
def test_a_file_that_workers_cannot_see_is_named(files, cluster):
    unseen = f"/proc/self/cwd/{files[0]}"  # which leads elsewhere in each process
    calibration = hs.calibrate([unseen, files[1]], client=cluster.client)
    (failure,) = calibration.failures
    assert failure.startswith(f"{unseen}: the worker on ")
    assert len(calibration.days) == 1


def test_a_worker_with_other_code_is_refused(files, cluster, monkeypatch):
    monkeypatch.setattr(dispatch, "revision", lambda: "other numbers")
    with pytest.raises(hs.InputError, match="the driver has other numbers"):
        hs.calibrate(files, client=cluster.client)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cluster=slurp"], "Did you mean 'slurm'"),
        (["cluster.jobs=2"], "unknown key 'cluster.jobs'"),
        (["ties=spread"], "neither a file nor a key of the cluster"),
        (["cluster=local", "--workers", "2"], "either --workers or a cluster"),
        (["cluster.memory=10MiB"], "raise cluster.memory"),
    ],
)
def test_bad_cluster_options(files, capsys, arguments, message):
    assert main(["calibrate", *files, "-o", "out", *arguments]) == 2
    assert message in capsys.readouterr().err


@needs_slurm
def test_on_slurm(files, tmp_path):
    slurm = on_slurm(tmp_path, "cores=2", "dashboard=false")
    assert main(["calibrate", *files, "-o", "out", *slurm]) == 0
    assert pd.read_csv("out/estimates.csv")["events"].tolist() == [600] * 3


def test_the_summary_tells_of_rolling_fits_and_of_cleaning():
    clean = hs.calibrate(quotes(0), rolling="3min", step="1min", residual_draws=0)
    summary, ratios = clean.summary(), clean.rolling["branching_ratio"]
    assert f"{len(clean.rolling)} windows of 3min, one every 1min." in summary
    assert f"Their branching ratio is {ratios.min():.3f} to " in summary
    assert "No cleaning rule touched any of the 601 rows." in summary
    sparse = hs.calibrate(quotes(0), rolling="1s", step="2min", residual_draws=0)
    assert "Not fitted, with under 20 events" in sparse.summary()
    crossed = quotes(0)
    crossed.loc[5, "bid"] += 1
    assert "locked_or_crossed" in hs.calibrate(crossed, residual_draws=0).summary()


@pytest.mark.parametrize(
    "option",
    [{"scales": 2}, {"bins": 2}, {"model": "basic"}, {"restrict": "xi = 0"}, {"pool": True}],
    ids=str,
)
def test_a_second_run_with_another_model_reuses_no_fit(files, option, capsys, blank_figures):
    shared = {"window": "10:00-10:10", "residual_draws": 0, "workers": 1}
    hs.calibrate(files[:2], "out", **shared)
    second = hs.calibrate(files[:2], "out", **shared, **option)
    assert "already fitted" not in capsys.readouterr().err
    assert_same_tables(second, hs.calibrate(files[:2], **shared, **option))


def test_pooled_days_are_not_counted_as_one_day():
    pooled = hs.calibrate([quotes(0), quotes(1)], pool=True, residual_draws=19)
    assert " of 1 book." in pooled.summary()
