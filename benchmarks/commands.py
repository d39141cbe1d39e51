"""Start-up, compilation, the commands that read a study, and what a second worker gains."""

import subprocess
import sys
import tempfile
from pathlib import Path

import hawkes_study as hs
from benchmarks.timing import command, heading, race, row, timed

DEPENDENCIES = "import distributed, hydra, matplotlib.figure, numba, pandas, scipy, xarray, zarr"
PREPARE = """
import hawkes_study as hs
model = hs.BidAskHawkes()
path = model.simulate(dict.fromkeys(model.parameters, 1) | {"beta": 9}, 50, seed=0)
model.fit(path), model.fit(path, estimator="bfgs")
"""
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
