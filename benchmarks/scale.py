"""Large studies: time per fit, the driver's memory, and its ceiling in fits a second."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from unittest.mock import patch

import dask
import numpy as np
import psutil
from distributed import Client, LocalCluster

import hawkes_study as hs
from benchmarks import first_release
from benchmarks.timing import command, heading, row, timed
from hawkes_study.cluster.base import QUIET
from hawkes_study.cluster.existing import Connected
from hawkes_study.cluster.workers import Workers
from hawkes_study.completion import Completion
from hawkes_study.config.plan import load_plan
from hawkes_study.runner import driver
from hawkes_study.runner.tasks import Outcome
from hawkes_study.store.variables import FIT, FIT_VARIABLES, STATUS, Block

# The quickest of models, so that the pipeline's own costs show.
QUICK = ["study=baselines", "model=poisson", "grid.sample_size=[20]"]
FIRST_VALUE = "import sys, hawkes_study as h; h.open_results(sys.argv[1]).estimate[0, 0, 0].item()"


def main():
    heading("Large studies", "Study", "Seconds", "µs a fit", "Against a tenth", "Driver's peak, MB")
    for cells, replications, tenth in [(100, 10_000, (100, 1_000)), (10_000, 10, (1_000, 10))]:
        small, _ = whole_command(*tenth)
        seconds, peak = whole_command(cells, replications)
        fits = cells * replications
        name = f"{cells:,} cells x {replications:,} replications"
        row(name, seconds, 1e6 * seconds / fits, seconds / small / 10, peak / 1e6)
    heading("The driver's ceiling, in fits a second", "Study", "Now", "0.1.0", "Ratio")
    # That release counts tasks of 500 fits, and its cost does not depend on the grid.
    code = "from benchmarks.scale import ceiling; print(500 * ceiling())"
    before = float(first_release.python("-c", code))
    one_method = {"grid.beta0": 20, "grid.estimator": "bfgs"}
    one_method["grid.beta"] = {"from": 400, "to": 1600, "count": 88}
    for name, grid in {"44 methods a path": {}, "one method a path": one_method}.items():
        now = ceiling(grid)
        row(name, f"{now:,.0f}", f"{before:,.0f}", now / before)
    heading("Reading 20,000 cells x 500 replications", "Measure", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        grid = {"grid.beta": {"from": 400, "to": 1600, "count": 228}}
        fill(folder, grid, replications=500)
        first_value = [sys.executable, "-c", FIRST_VALUE, folder]
        row("`status`", timed(command, "status", folder))
        row("`open_results` until the first value", timed(subprocess.check_call, first_value))


def whole_command(cells, replications):
    """Its seconds, summaries included, and the driver's peak resident memory."""
    with tempfile.TemporaryDirectory() as folder:
        grid = f"grid.rate={{from:1,to:2,count:{cells}}}"
        line = ["run", *QUICK, grid, f"replications={replications}", f"output={folder}"]
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", "hawkes_study", *line],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        assert process.returncode == 0
        results = hs.open_results(folder)
        assert int((results["status"] == 1).sum()) == cells * replications
        assert abs((results["estimate"] / results["true"]).mean() - 1) < 0.07  # the bias is 1/19
    return seconds, peak


def ceiling(grid, replications=15_000):
    with tempfile.TemporaryDirectory() as folder:
        return fill(folder, grid, replications)


def fill(folder, grid, replications):
    """Run a study of made-up results.

    Returns the fits for each second of the driver's CPU, when 500 workers answer at once. The
    driver does all that it does in a run: it schedules, gathers and stores. Dask is set up as for
    batch jobs, but without TLS.
    """
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        patch.dict(os.environ),  # which Dask changes, and later suites would inherit
        dask.config.set(QUIET),
        LocalCluster(n_workers=2, **local) as cluster,
        Client(cluster, direct_to_workers=True) as client,
        patch.object(driver, "perform", answer_at_once),
        patch.object(Workers, "_count", lambda self: 500),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        plan = load_plan("figure4", grid | {"replications": replications, "output": folder})
        began = time.process_time()
        Completion(replace(plan, cluster=Connected(client))).complete()
        seconds = time.process_time() - began
        assert (hs.open_results(folder)["status"] == 1).all()
    return len(plan.study.cells) * replications / seconds


def answer_at_once(setup, worker, call, seconds_a_fit=1e-3):
    """Random numbers, which compress no better than estimates, and the time that fits take."""
    rng, outcomes = np.random.default_rng(), []
    sizes = {"parameter": len(setup.parameters), "quantity": len(setup.quantities)}
    for index, task in enumerate(call.tasks):
        cells = tuple(given.cell for given in task.assignments)
        sizes |= {"cell": len(cells), "replication": len(task.replications)}
        values = {STATUS: np.ones((len(cells), len(task.replications)), np.int8)}
        for name, variable in FIT_VARIABLES.items():
            values[name] = rng.random([sizes[d] for d in variable.dimensions]).astype(
                variable.dtype
            )
        block = Block(FIT, cells, task.replications, FIT_VARIABLES, values)
        seconds = seconds_a_fit * values[STATUS].size
        outcomes.append(Outcome(task.replications, len(task.replications), seconds, [block], index))
    return outcomes
