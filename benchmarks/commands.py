"""Start-up, compilation, the commands that read a study, and where figure4's time goes."""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import hawkes_study as hs
from benchmarks.timing import command, heading, race, row, timed
from hawkes_study import kernels
from hawkes_study.plan.compose import compose
from hawkes_study.plan.plan import plan_study
from hawkes_study.runner.replicate import Task, run_task

DEPENDENCIES = "import distributed, hydra, matplotlib.figure, numba, pandas, scipy, xarray, zarr"
PREPARE = "import hawkes_study as hs; hs.BidAskHawkes().prepare()"
FIGURE4 = ["study=figure4", "replications=100"]


def main():
    heading("Commands", "measure", "seconds")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start_up(folder)
        one, two = (
            timed(command, "run", *FIGURE4, f"cluster.workers={n}", f"output={folder / str(n)}")
            for n in (1, 2)
        )
        reading(folder / "2")
        idle = timed(command, "run", *FIGURE4, f"output={folder / '2'}")
    heading("figure4 at 100 replications", "measure", "value")
    row("one worker, s", one)
    row("two workers, s", two)
    row("of which start-up and the report, s", idle)
    row("speed-up of the rest", (one - idle) / (two - idle))
    row("kernels' share of a worker's time", kernel_share())


def start_up(folder):
    def python(code, **settings):
        subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, **settings)

    def table1():
        assert "0 of 1,000" in command(
            "run", "study=table1", f"output={tempfile.mkdtemp(dir=folder)}"
        )

    cold = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    row("first-run compilation", timed(lambda: python(PREPARE, env=cold)))
    contenders = {
        "`--help`": lambda: command("run", "--help"),
        "a config error": lambda: command("run", "grid.beta=[1]", status=2),
        "importing the dependencies": lambda: python(DEPENDENCIES),
        "`run study=table1`": table1,
    }
    for label, seconds in zip(contenders, race(*contenders.values()), strict=True):
        row(label, seconds)


def reading(folder):
    def estimates():
        assert hs.open_results(folder)["estimate"].values.shape == (176, 100, 9)

    row("`status`, 176 cells", timed(command, "status", folder))
    row("`report`, 176 cells", timed(command, "report", folder))
    row("`write_report`, 176 cells", timed(hs.write_report, hs.open_results(folder), folder))
    row("`open_results`, and reading the estimates", race(estimates)[0])
    row("`replay`", timed(command, "replay", folder, 0, 0))
    quotes = folder / "quotes.csv"
    row("`simulate`, 10,000 events", timed(command, "simulate", "--output", quotes))
    row("`calibrate` on those", timed(command, "calibrate", quotes, "--output", folder / "fit"))


def kernel_share(sample=5):
    plan, inside = plan_study(compose(FIGURE4)), []
    tasks = [Task(cell, 0, range(sample), plan.parameters, plan.quantities) for cell in plan.cells]
    hs.BidAskHawkes().prepare()

    def watched(kernel):
        def call(*arguments):
            results = []
            inside.append(timed(lambda: results.append(kernel(*arguments))))
            return results[0]

        return call

    with contextlib.ExitStack() as stack:
        for module, name in [
            *(
                (kernels.bid_ask, "simulate"),
                (kernels.bid_ask, "levels"),
                (kernels.design, "arrange"),
            ),
            *(
                (kernels.likelihood, "log_likelihood"),
                (kernels.profile, "maximise"),
                (kernels.bfgs, "ascend"),
            ),
        ]:
            stack.enter_context(patch.object(module, name, watched(getattr(module, name))))
        total = timed(lambda: list(map(run_task, tasks)))
    return sum(inside) / total
