"""How close the estimates come to the truth, for each cell and parameter."""

import warnings

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.measures.cells import axes_table, slabs
from hawkes_study.store.variables import Status


def accuracy_table(results: xr.Dataset) -> pd.DataFrame:
    """A row for each cell and parameter or derived quantity, over the fits that converged."""
    rows = pd.concat(map(_accuracy, slabs(results)), ignore_index=True)
    return axes_table(results).merge(rows, on="cell")


def _accuracy(slab: xr.Dataset) -> pd.DataFrame:
    def joined(name: str) -> np.ndarray:
        return np.concatenate([slab[name].values, slab[f"derived_{name}"].values], axis=-1)

    status, true = slab["status"].values, joined("true")
    converged = (status == Status.CONVERGED)[:, :, None]
    estimates = np.where(converged, joined("estimate"), np.nan)
    errors = np.where(converged, joined("std_error"), np.nan)
    failed = ~np.isin(status, [Status.PENDING, Status.CONVERGED])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # no fits give NaN
        mean = np.nanmean(estimates, axis=1)
        columns = {
            "cell": slab["cell"].values[:, None],
            "parameter": np.concatenate([slab["parameter"].values, slab["quantity"].values]),
            "true": true,
            "mean": mean,
            "bias": mean - true,
            "std": np.nanstd(estimates, axis=1, ddof=1),
            "mean_std_error": np.nanmean(errors, axis=1),
            "n": np.isfinite(estimates).sum(axis=1),
            "failed": failed.sum(axis=1)[:, None],
        }
    return pd.DataFrame({k: np.broadcast_to(v, true.shape).ravel() for k, v in columns.items()})
