"""Whatever happens to a run, the store ends as that of an undisturbed one."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import xarray as xr
from runs import contents, have_ended, listening, until

import hawkes_study as hs
from hawkes_study.cli import main


def test_extending_computes_only_what_is_new(toy, undisturbed, tmp_path):
    shutil.copytree(undisturbed, toy.out)
    toy.run()
    assert not toy.fits()
    assert not (toy.out / "earlier").exists()
    toy.run("replications=500")
    assert len(toy.fits()) == 4 * 250
    larger = ["replications=700", "grid.mean=[0,1,2,3,4]", "paths_per_task=300"]
    toy.run(*larger)
    assert len(toy.fits()) == 10 * 700 - 4 * 500
    toy.run(*larger, f"output={tmp_path / 'at_once'}")
    assert contents(toy.out) == contents(tmp_path / "at_once")


def test_other_settings_lose_nothing_and_say_so(toy, undisturbed, capsys):
    shutil.copytree(undisturbed, toy.out)
    toy.run("seed=1")
    assert "4 cells of the last run were made with other settings" in capsys.readouterr().err
    assert contents(undisturbed).items() < contents(toy.out).items()
    for name in ("config.yaml", "table.csv", "report.html", "user_modules/toy.py"):
        assert (toy.out / "earlier/1" / name).read_bytes() == (undisturbed / name).read_bytes()


def test_sigkill_while_the_store_is_created_grown_or_filled(toy, undisturbed):
    def kill_often(seed, *overrides):
        line = [sys.executable, "conf/kill_while_writing.py", str(seed), "12", *toy.on_cluster]
        run = subprocess.run([*line, *overrides], cwd=toy.folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        assert set(run.stdout.split()) <= {"-9", "0"}, run.stderr
        assert run.stdout.count("-9") >= 4

    kill_often(1, "replications=100", "grid.mean=[1]")
    kill_often(2)
    toy.run()
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_finished_work_and_leaves_no_process(toy, undisturbed, number):
    driver = toy.start_held("cluster.workers=2")
    children = psutil.Process(driver.pid).children(recursive=True)
    (os.killpg if number == signal.SIGINT else os.kill)(driver.pid, number)  # as a terminal does
    assert driver.wait(timeout=60) == (-9 if number == signal.SIGKILL else 128 + number)
    until(lambda: have_ended(children))
    assert "Traceback" not in driver.stderr.read()
    toy.clear()
    toy.run()
    assert len(toy.fits()) == 500
    assert contents(toy.out) == contents(undisturbed)


def test_a_default_run_is_private_and_survives_a_killed_worker(toy, undisturbed, capsys):
    driver = toy.start_held()
    processes = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children(recursive=True)]
    addresses = listening(processes)
    assert len(addresses) >= 4
    assert {address.ip for address in addresses} == {"127.0.0.1"}

    with pytest.raises(hs.InputError, match="another run is writing"):
        toy.run()
    assert main(["status", str(toy.out)]) == 0
    assert "toy: running\n500 of 1,000 replications computed\n2 of 4" in capsys.readouterr().out

    os.kill(toy.held_workers()[0], signal.SIGKILL)
    toy.release()
    assert driver.wait(timeout=120) == 0
    assert contents(toy.out) == contents(undisturbed)


def test_a_task_that_kills_its_worker_fails_alone_and_is_retried(toy, undisturbed, capsys):
    (toy.control / "crash").touch()
    driver = toy.start("cluster.workers=1", "grid.mean=[1]", "paths_per_task=250")
    assert "250 replications ended in an error" in driver.stderr.read()
    assert driver.wait() == 1
    assert hs.open_results(toy.out)["status"].values.tolist() == [[4] * 250, [1] * 250]
    main(["status", str(toy.out)])
    assert "250 failed like cell 0, replication 0: KilledWorker" in capsys.readouterr().out
    toy.clear()
    toy.run()
    assert len(toy.fits()) == 750
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.parametrize(
    ("name", "damage", "fits"),
    [
        ("estimate/c/0/0/0", lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], 1000),
        ("std_error/c/0/0/0", None, 1000),
        ("status/c/0/0", lambda data: b"", 1000),
        ("cell_id/c.0", lambda data: b"", 0),
        ("zarr.json", lambda data: b"", 0),
    ],
)
def test_damage_is_found_and_mended(toy, undisturbed, capsys, name, damage, fits):
    shutil.copytree(undisturbed, toy.out)
    file = toy.store / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert main(["status", str(toy.out)]) == 2
    assert "run the study again" in capsys.readouterr().err
    toy.run()
    assert len(toy.fits()) == fits
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process")
def test_a_full_disk_is_a_clear_error_and_the_store_resumes(toy, undisturbed):
    driver = toy.start_held(*toy.on_cluster)
    resource.prlimit(driver.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    toy.release()
    assert "error: cannot write to out: File too large" in driver.stderr.read()
    assert (driver.wait(), toy.finished()) == (2, 500)
    toy.run()
    assert contents(toy.out) == contents(undisturbed)


def test_a_study_larger_than_the_disk_is_refused(toy):
    if shutil.disk_usage(toy.folder).free > 100e9:
        pytest.skip("the disk could hold the largest study")
    with pytest.raises(hs.InputError, match="MB free"):
        toy.run("replications=490000000")
    assert not toy.store.exists()


def test_an_output_that_cannot_be_written_is_a_clear_error(toy):
    toy.out.write_text("mine")
    with pytest.raises(hs.InputError, match="cannot write to"):
        toy.run()
    assert toy.out.read_text() == "mine"


def test_a_store_of_version_1_opens_reports_and_grows(toy):
    shutil.unpack_archive(Path(__file__).parent / "version1.zip", toy.out)
    plain = xr.open_zarr(toy.store).load()
    assert plain["estimate"].shape == (4, 3, 1)
    results = hs.open_results(toy.out).sel(mean=2, sample_size=20)
    np.testing.assert_allclose(
        results["estimate"].values.ravel(), [2.003749298, 1.699522266, 2.273606036]
    )
    assert main(["report", str(toy.out)]) == 0
    before = contents(toy.out)
    toy.run("replications=3", "seed=1")
    assert before.items() < contents(toy.out).items()
