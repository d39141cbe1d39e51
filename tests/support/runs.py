"""Real runs of a quick model, and real Dask processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import xarray as xr

import hawkes_study as hs

TOY = Path(__file__).parent / "toy"
WITHOUT_REPORT = TOY / "without_report.py"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


needs_slurm = pytest.mark.skipif(
    "SLURM_CONF" not in os.environ or not shutil.which("sbatch"),
    reason="SLURM_CONF is not set: .ci/slurm starts a SLURM for these tests",
)


def on_slurm(folder, *options):
    settings = ["interface=lo", "jobs=1", "cores=1", "memory=2GiB", *options]
    settings += [f"log_directory={folder}/logs", f"key_directory={folder}/keys"]
    named = f"+cluster.job_name={folder.name}"
    return ["cluster=slurm", named, *(f"cluster.{setting}" for setting in settings)]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def contents(folder):
    """The bytes of everything but timings, by cell."""
    results = xr.open_zarr(folder / "estimates.zarr", chunks=None).load()
    names = [name for name in results.data_vars if name != "seconds"]
    return {
        (str(cell), name): results[name].values[i].tobytes()
        for i, cell in enumerate(results["cell_id"].values)
        for name in names
    }


def listening(processes):
    sockets = [socket for process in processes for socket in process.net_connections()]
    return [socket.laddr for socket in sockets if socket.status == psutil.CONN_LISTEN]


def have_ended(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return not any(map(alive, processes))


def started(*arguments, stack, **options):
    """A Python process that ends, with its children, when the stack closes."""
    line = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(line, start_new_session=True, text=True, **options)
    stack.enter_context(process)
    stack.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
    return process


class Cluster:
    """`dask scheduler` and `dask worker` processes, which run in a folder of their own."""

    def __init__(self, folder, stack, *tls):
        self.folder, self.stack, self.tls = folder, stack, tls
        self.file = folder / "scheduler.json"
        self.control = folder / "control"
        (self.control / "holding").mkdir(parents=True)
        self.scheduler = self.start("scheduler", "--port", 0)
        until(lambda: self.file.exists() and self.file.read_text().endswith("}"))

    def start(self, role, *arguments, **environment):
        line = ["-m", "dask", role, "--scheduler-file", self.file, *LOOPBACK, *self.tls, *arguments]
        env = os.environ | {"TOY_CONTROL": str(self.control)} | environment
        return started(*line, cwd=self.folder, env=env, stderr=subprocess.DEVNULL, stack=self.stack)

    def worker(self, *arguments, **environment):
        return self.start("worker", "--no-nanny", "--nthreads", 1, *arguments, **environment)


class Toy:
    """A folder with the toy study in conf/, and its results in out/."""

    def __init__(self, folder, cluster, client, stack):
        shutil.copytree(TOY, folder / "conf")
        self.folder, self.out, self.client, self.stack = folder, folder / "out", client, stack
        self.store, self.control = self.out / "estimates.zarr", cluster.control
        self.worker = psutil.Process(cluster.first_worker.pid)
        self.on_cluster = ["cluster=existing", f"cluster.scheduler_file={cluster.file}"]
        self.clear()

    def clear(self):
        for process in (left := self.sandboxes()):  # by a killed driver. They may still write
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: have_ended(left))
        shutil.rmtree(self.control)
        (self.control / "holding").mkdir(parents=True)
        (self.control / "fits").touch()

    def sandboxes(self):
        """The processes that the shared cluster's worker has started."""
        return self.worker.children()

    def fits(self):
        """The process of each fit since the last call."""
        fits = (self.control / "fits").read_text().split()
        (self.control / "fits").write_text("")
        return fits

    def run(self, *overrides):
        """In this process, on the shared cluster."""
        overrides = [f"output={self.out}", *overrides]
        return hs.run_study(self.folder / "conf/toy.yaml", overrides, client=self.client)

    def start(self, *overrides, program=("-P", WITHOUT_REPORT)):
        """As a command."""
        return started(
            *(*program, "run", "conf/toy.yaml", *overrides),
            cwd=self.folder,
            env=os.environ | {"TOY_CONTROL": str(self.control)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            stack=self.stack,
            # A shell's background job, as in CI, passes on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def start_held(self, *overrides, **options):
        """A command that has stored part of the study, and waits there until `release`."""
        (self.control / "hold").touch()
        driver = self.start(*overrides, **options)

        def halfway():
            assert driver.poll() is None, driver.stderr.read()
            return self.held_workers() and self.finished()

        until(halfway)
        return driver

    def held_workers(self):
        return [int(file.name) for file in (self.control / "holding").iterdir()]

    def release(self):
        (self.control / "hold").unlink()

    def finished(self):
        return int(np.count_nonzero(hs.open_results(self.out)["status"]))
