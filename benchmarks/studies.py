"""Each shipped study in full, beside release 0.1.0. The runs stay in results/benchmarks."""

import contextlib
import io
import shutil
from pathlib import Path

import pandas as pd

import hawkes_study as hs
from benchmarks import first_release
from benchmarks.timing import command, heading, row, timed

FOLDER = Path("results/benchmarks")
STUDIES = (
    *("table1", "laptop", "variants", "classical", "misspecified", "baselines"),
    *("figure4", "initial_values", "sample_size", "ibm", "figure4_eta0"),
)
# Release 0.1.0 cannot run these.
NEW_STUDIES = ("power", "coverage", "coarse_clock", "two_scales", "wrong_scales")
SHORT_PATHS = ("table1", "replications=20000", "grid.sample_size=200")
QUICK = 30  # seconds: a longer study is not run again through Python


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    for study in ("laptop", "classical", "misspecified", "initial_values"):  # to compile
        for name, run in {"now": command, "before": first_release.command}.items():
            run("run", f"study={study}", "replications=1", f"output={FOLDER / name / study}")
    command("run", "study=power", "replications=1", f"output={FOLDER / 'now' / 'power'}")
    heading("Shipped studies", "study", "fits", "command, s", "0.1.0, s", "ratio", "Python, s")
    for study in STUDIES + NEW_STUDIES:
        compare(study)
    compare(*SHORT_PATHS)


def compare(study, *overrides):
    name = " ".join([study, *overrides])
    line, output = ["run", f"study={study}", *overrides], FOLDER / name.replace(" ", ",")
    before = None
    if study not in NEW_STUDIES:
        before = timed(first_release.command, *line, f"output='{output}-0.1.0'")
    seconds = timed(command, *line, f"output={output}")
    cells = pd.read_csv(output / "convergence.csv")
    assert cells["pending"].sum() == cells["error"].sum() == 0
    in_python = ""
    if seconds < QUICK:
        with contextlib.redirect_stderr(io.StringIO()):
            in_python = timed(hs.run_study, study, [*overrides, f"output={output}-python"])
        again = hs.open_results(f"{output}-python")["estimate"]
        assert again.equals(hs.open_results(output)["estimate"])
    beside = (before, before / seconds) if before else ("", "")
    row(name, f"{cells['replications'].sum():,}", seconds, *beside, in_python)
