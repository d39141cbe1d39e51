"""The finished jobs that a result folder keeps, so that another run can skip them.

They are JSON, since folders are handed to others, and reading one must never run its code.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hawkes_study.calibration.choice import ModelChoice
from hawkes_study.calibration.day import Day
from hawkes_study.calibration.rolling import Rolling
from hawkes_study.calibration.work import Job, JobOutcome
from hawkes_study.digests import digest
from hawkes_study.estimators.fit import Fit
from hawkes_study.outputs import write_whole
from hawkes_study.quotes.rows import DayKey

FOLDER = ".finished"
# With the kernels, these packages decide a calibration's numbers.
PACKAGES = ("calibration", "estimators", "inference", "models", "quotes", "structure")

SavedFields = Mapping[str, Any]


class FinishedJobs:
    """A file for each job, named by a digest of all that decides its outcome."""

    def __init__(self, output: str | os.PathLike[str]) -> None:
        self.folder = Path(output).expanduser() / FOLDER

    def load(self, job: Job) -> JobOutcome | None:
        """The job's saved outcome, or None if it is still to do or its file is damaged."""
        file = self._file(job)
        try:
            record = json.loads(file.read_bytes())
            return JobOutcome(list(map(day_from, record["days"])), record["met"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def save(self, job: Job, outcome: JobOutcome) -> None:
        """Keep the job's outcome, unless it failed: the cause may be gone next time."""
        if not outcome.failure:
            text = json.dumps(
                {"days": outcome.days, "met": outcome.names_seen}, default=as_plain_data
            )
            write_whole(self._file(job), text.encode())

    def _file(self, job: Job) -> Path:
        sources = [(source.name, source.stamp) for source in job.sources]
        options = json.dumps(asdict(job.settings) | {"workers": None}, default=str)
        return self.folder / f"{digest(revision(), sources, options, sorted(job.only or ()))}.json"


@cache
def revision() -> str:
    """A text that changes whenever the code behind a calibration's numbers does."""
    from hawkes_study.study.identity import installation, source_of

    return f"{installation()}, calibration source {source_of(PACKAGES)[:8]}"


def as_plain_data(value: object) -> object:
    """Plain data for a value that `json` cannot write itself. A day's path is left out."""
    match value:
        case Day() | Fit() | ModelChoice() | Rolling():
            return {f.name: vars(value)[f.name] for f in fields(value) if f.name != "get_path"}
        case pd.DataFrame():
            return {"times": value.index.astype(str).tolist(), "data": value.to_dict("list")}
        case pd.Series():
            return {"times": value.index.astype(str).tolist(), "data": value.tolist()}
        case np.ndarray() | np.generic():
            return value.tolist()
    raise TypeError(f"{type(value).__name__} is not plain data")


def day_from(record: SavedFields) -> Day:
    restored = {
        "key": DayKey(*record["key"]),
        "choice": ModelChoice(**record["choice"]),
        "opening": tuple(record["opening"]),
        "bare_fits": {name: fit_from(fit) for name, fit in record["bare_fits"].items()},
        "qq_curves": [np.array(curve, float) for curve in record["qq_curves"]],
        "jumps": [np.array(counts, np.int64) for counts in record["jumps"]],
        "rolling": record["rolling"] and rolling_from(record["rolling"]),
    }
    return Day(**{**record, **restored})


def fit_from(record: SavedFields) -> Fit:
    restored: dict[str, Any] = {key: tuple(record[key]) for key in ("on_boundary", "unidentified")}
    restored["covariance"] = record["covariance"] and np.array(record["covariance"], float)
    return Fit(**{**record, **restored})


def rolling_from(record: SavedFields) -> Rolling:
    estimates, prices = record["estimates"], record["mid_prices"]
    return Rolling(
        pd.DataFrame(estimates["data"], pd.DatetimeIndex(estimates["times"])),
        pd.Series(prices["data"], pd.DatetimeIndex(prices["times"])),
    )
