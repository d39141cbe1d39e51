"""Every estimate as a row of one table."""

import numpy as np
import pandas as pd

from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.store.variables import Status

STATUS_NAMES = np.array([status.name.lower() for status in Status], object)


def estimates_table(results: Results, derived: bool = False) -> pd.DataFrame:
    """Every estimate as one row, for an analysis of your own.

    Args:
        results: What `open_results` gives, or a selection of it.
        derived: Whether derived quantities, such as the branching ratio, get rows too.

    Returns:
        A DataFrame with a row for each cell, finished replication and parameter. It has `cell`,
        the axes, `replication`, `parameter`, `true`, `estimate`, `std_error`, `status` and
        `log_likelihood`. A fit that did not converge keeps its rows, with the point at which it
        stopped under `stopped_at`. Its `estimate` is empty, so that a summary of that column
        agrees with `accuracy_table`.
    """
    fits = fits_of(results)
    slabs = [_estimates(fits, rows, derived) for rows in fits.slabs()]
    return fits.cells.labelled(pd.concat(slabs, ignore_index=True))


def _estimates(fits: Fits, rows: slice, derived: bool) -> pd.DataFrame:
    """Its arrays are [cell, replication, parameter]."""
    count = len(fits.names) if derived else fits.results.sizes["parameter"]
    points, errors = (fits.with_derived(k, rows)[..., :count] for k in ("estimate", "std_error"))
    status = fits.status[rows, :, None]
    columns = {
        "cell": fits.cells.numbers[rows, None, None],
        "replication": fits.results["replication"].values[:, None],
        "parameter": np.array(fits.names[:count], object),
        "true": fits.true[rows, None, :count],
        "estimate": np.where(status == Status.CONVERGED, points, np.nan),
        "std_error": np.where(status == Status.CONVERGED, errors, np.nan),
        "status": STATUS_NAMES[status],
        "log_likelihood": fits.values("log_likelihood", rows)[..., None],
        "stopped_at": np.where(status == Status.NOT_CONVERGED, points, np.nan),
    }
    owned = fits.owned[rows, None, :count] | np.isfinite(points).any(axis=1, keepdims=True)
    present = owned & (status != Status.PENDING)
    return pd.DataFrame({k: np.broadcast_to(v, present.shape)[present] for k, v in columns.items()})
