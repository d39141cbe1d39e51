"""Large studies: time per fit, the driver's memory, and its ceiling in tasks a second."""

import pickle
import subprocess
import sys
import tempfile
import time
from unittest.mock import patch

import numpy as np
import psutil

import hawkes_study as hs
from benchmarks.timing import heading, row
from hawkes_study.plan.compose import compose
from hawkes_study.plan.plan import plan_study
from hawkes_study.runner import schedule
from hawkes_study.runner.local import local_cluster
from hawkes_study.runner.replicate import Task, run_task
from hawkes_study.store.variables import Block
from hawkes_study.store.write import Store

# The quickest of models, so that the pipeline's own costs show.
QUICK = ["study=baselines", "model=poisson", "grid.sample_size=[20]"]


def main():
    heading("Large studies", "Study", "Seconds", "µs a fit", "Against a tenth", "Driver's peak, MB")
    for cells, replications, tenth in [(100, 10_000, (100, 1_000)), (10_000, 10, (1_000, 10))]:
        small, _ = whole_command(*tenth)
        seconds, peak = whole_command(cells, replications)
        fits = cells * replications
        name = f"{cells:,} cells x {replications:,} replications"
        row(name, seconds, 1e6 * seconds / fits, seconds / small / 10, peak / 1e6)
    heading("The driver's ceiling", "Tasks a second", "Seconds a figure4 task", "Workers fed")
    rate, seconds = ceiling(), figure4_task_seconds()
    row(rate, seconds, round(rate * seconds))


def whole_command(cells, replications):
    """Its seconds, summaries included, and the driver's peak resident memory."""
    with tempfile.TemporaryDirectory() as folder:
        grid = f"grid.rate={{from:1,to:2,count:{cells}}}"
        line = ["run", *QUICK, grid, f"replications={replications}", f"output={folder}"]
        began, peak = time.perf_counter(), 0
        driver = psutil.Popen(
            [sys.executable, "-m", "hawkes_study", *line],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while driver.poll() is None:
            peak = max(peak, driver.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        assert driver.returncode == 0
        results = hs.open_results(folder)
        assert int((results["status"] == 1).sum()) == cells * replications
        assert abs((results["estimate"] / results["true"]).mean() - 1) < 0.07  # the bias is 1/19
    return seconds, peak


def ceiling(replications=15_000):
    """Tasks for each second of the driver's CPU, when workers answer at once with a full block.

    The driver does all that it does in a run: it schedules, gathers and stores.
    """
    with tempfile.TemporaryDirectory() as folder:
        overrides = ["study=figure4", f"replications={replications}", f"output={folder}"]
        plan = plan_study(compose(overrides))
        store = Store(plan)
        store.grow()
        unfinished = store.unfinished()
        with (
            local_cluster(workers=2) as client,
            patch.object(schedule, "entry_point", instant_worker),
            patch.object(client, "nthreads", lambda: {"all": 500}),  # to be fed as a large cluster
        ):
            began = time.process_time()
            schedule.run_tasks(client, plan, unfinished, store.write)
            seconds = time.process_time() - began
        assert not any(store.unfinished().values())
    return len(plan.cells) * replications / plan.paths_per_task / seconds


def instant_worker():
    def block_of(task):
        sizes = {"parameter": len(task.parameters), "quantity": len(task.quantities)}
        block, rng = Block.blank(task.position, task.replications, sizes), np.random.default_rng()
        for values in block.values.values():
            values[...] = rng.random(values.shape) if values.dtype.kind == "f" else 1
        return block

    return lambda orders: pickle.dumps([block_of(order.task) for order in pickle.loads(orders)])


def figure4_task_seconds(sample=3):
    """The mean over the study's cells, from a few replications of each."""
    plan = plan_study(compose(["study=figure4"]))
    tasks = [Task(cell, 0, range(sample), plan.parameters, plan.quantities) for cell in plan.cells]
    hs.BidAskHawkes().prepare()
    began = time.process_time()
    for task in tasks:
        run_task(task)
    return (time.process_time() - began) / len(tasks) * plan.paths_per_task / sample
