"""Work through a study a few cells at a time, so that memory does not grow with it."""

from collections.abc import Iterator

import pandas as pd
import xarray as xr

from hawkes_study.store.read import study_of

SLAB = 2_000_000  # estimates in memory at once


def slabs(results: xr.Dataset) -> Iterator[xr.Dataset]:
    cells = max(1, SLAB // (results.sizes["replication"] * results.sizes["parameter"]))
    for first in range(0, results.sizes["cell"], cells):
        yield results.isel(cell=slice(first, first + cells)).compute()


def axes_table(results: xr.Dataset) -> pd.DataFrame:
    """A row for each cell: its number and its axes."""
    names = ["cell", *study_of(results)["axes"]]
    return pd.DataFrame({name: results[name].values for name in names})
