"""How often a cell's fits succeed."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.kernels.arrays import Floats
from hawkes_study.measures.cells import axes_table, slabs
from hawkes_study.store.read import study_of
from hawkes_study.store.variables import Status


def convergence_table(results: xr.Dataset) -> pd.DataFrame:
    """A row for each cell. Every finished replication is in the denominator."""
    study = study_of(results)
    counts = pd.concat(_counts(slab, study["success_threshold"]) for slab in slabs(results))
    table = axes_table(results).merge(counts, on="cell")
    table["success_rate"] = table["successes"] / table["replications"]
    table["success_low"], table["success_high"] = wilson_interval(
        table["success_rate"].to_numpy(), table["replications"].to_numpy(), study["confidence"]
    )
    return table


def _counts(slab: xr.Dataset, threshold: float) -> pd.DataFrame:
    """A fit succeeds if it converged, with a root mean square relative error under the threshold.

    A parameter whose true value is 0 contributes its absolute error.
    """
    status, true = slab["status"].values, slab["true"].values[:, None, :]
    with np.errstate(over="ignore", invalid="ignore"):
        errors = (slab["estimate"].values - true) / np.where(true == 0, 1, true)
        squares = np.where(np.isnan(true), 0, errors**2).sum(axis=2)
        close = squares < threshold**2 * np.isfinite(true).sum(axis=2)
    converged, finished = status == Status.CONVERGED, status != Status.PENDING
    return pd.DataFrame(
        {
            "cell": slab["cell"].values,
            "replications": finished.sum(axis=1),
            "failed": (finished & ~converged).sum(axis=1),
            "successes": (converged & close).sum(axis=1),
        }
    )


def wilson_interval(rate: Floats, trials: Floats, confidence: float) -> tuple[Floats, Floats]:
    square = NormalDist().inv_cdf((1 + confidence) / 2) ** 2
    centre = (rate * trials + square / 2) / (trials + square)
    half = np.sqrt(square * (rate * (1 - rate) * trials + square / 4)) / (trials + square)
    return np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1)
