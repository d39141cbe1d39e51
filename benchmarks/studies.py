"""Each shipped study in full. The runs stay in results/benchmarks."""

import contextlib
import io
import shutil
from pathlib import Path

import pandas as pd

import hawkes_study as hs
from benchmarks.timing import command, heading, row, timed
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.profile import Profile
from hawkes_study.models.for_study import prepare

FOLDER = Path("results/benchmarks")
STUDIES = (
    *("table1", "laptop", "variants", "classical", "misspecified", "baselines"),
    *("figure4", "initial_values", "sample_size", "ibm", "figure4_eta0"),
)
QUICK = 30  # seconds: a longer study is not run again through Python


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    for model in (hs.BidAskHawkes(), hs.ClassicalHawkes(2), hs.ClassicalHawkes(4)):
        for estimator in (None, Profile(), Bfgs()):
            prepare(model, estimator)
    heading("Shipped studies", "study", "fits", "failed", "command, s", "Python, s")
    for study in STUDIES:
        seconds = timed(command, "run", f"study={study}", f"output={FOLDER / study}")
        cells = pd.read_csv(FOLDER / study / "convergence.csv")
        assert cells["pending"].sum() == cells["error"].sum() == 0
        in_python = ""
        if seconds < QUICK:
            with contextlib.redirect_stderr(io.StringIO()):
                in_python = timed(hs.run_study, study, [f"output={FOLDER / 'python' / study}"])
            again = hs.open_results(FOLDER / "python" / study)["estimate"]
            assert again.equals(hs.open_results(FOLDER / study)["estimate"])
        row(study, f"{cells['replications'].sum():,}", cells["failed"].sum(), seconds, in_python)
