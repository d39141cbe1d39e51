"""Whatever happens to a run, the store ends as that of an undisturbed one."""

import errno
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest
from support.runs import contents, have_ended, listening, until

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.folder import locked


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


def test_other_settings_lose_nothing_and_say_so(toy, undisturbed, report, capsys):
    shutil.copytree(undisturbed, toy.out)
    toy.run("seed=1")
    assert "4 cells of the last run, made with other settings" in capsys.readouterr().err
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
    driver = toy.start_held("cluster.workers=2", program=["-m", "hawkes_study"])
    children = psutil.Process(driver.pid).children(recursive=True)
    (os.killpg if number == signal.SIGINT else os.kill)(driver.pid, number)  # as a terminal does
    assert driver.wait(timeout=60) == (-9 if number == signal.SIGKILL else 128 + number)
    until(lambda: have_ended(children))
    assert "Traceback" not in driver.stderr.read()
    kept = toy.finished()
    toy.clear()
    toy.run()
    assert len(toy.fits()) == 1000 - kept < 1000
    assert contents(toy.out) == contents(undisturbed)


def test_a_default_run_is_private_and_survives_a_killed_worker(toy, undisturbed, capsys):
    driver = toy.start_held()
    processes = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children(recursive=True)]
    assert listening(processes)
    for host, port in listening(processes):
        # Dask insists on its HTTP servers. They have no pages, and nothing else listens.
        assert host == "127.0.0.1"
        with closing(HTTPConnection(host, port, timeout=10)) as connection:
            connection.request("GET", "/json/identity.json")
            assert connection.getresponse().status == 404

    with pytest.raises(hs.InputError, match="another run is writing"):
        toy.run()
    assert main(["status", str(toy.out)]) == 0
    assert re.match(r"toy: running\n[1-9]\d{0,2} of 1,000 replications", capsys.readouterr().out)

    os.kill(toy.held_workers()[0], signal.SIGKILL)
    toy.release()
    assert driver.wait(timeout=120) == 0
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process")
def test_a_full_disk_is_a_clear_error_and_the_store_resumes(toy, undisturbed):
    driver = toy.start_held(*toy.on_cluster)
    resource.prlimit(driver.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    toy.release()
    assert "error: cannot write to out: File too large" in driver.stderr.read()
    assert driver.wait() == 2
    assert 0 < toy.finished() < 1000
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


def test_a_run_needs_no_file_locks(toy, undisturbed, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    with locked(toy.out), pytest.raises(hs.InputError, match="another run is writing"):
        toy.run()
    toy.run()
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.parametrize("module", ["argparse", "numpy", "hydra", "zarr", "distributed.client"])
def test_ctrl_c_during_start_up_prints_no_traceback(toy, module):
    (toy.folder / "interrupt.py").write_text(
        "import os, runpy, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def hook(event, arguments):\n"
        f"    if event == 'import' and arguments[0] == {module!r}:\n"
        "        os.kill(os.getpid(), signal.SIGINT)\n"
        "sys.addaudithook(hook)\n"
        "runpy.run_module('hawkes_study', run_name='__main__')\n"
    )
    line = [sys.executable, "interrupt.py", "run", "conf/toy.yaml"]
    run = subprocess.run(line, cwd=toy.folder, capture_output=True, text=True)
    assert run.returncode == 130
    assert "Traceback" not in run.stderr
