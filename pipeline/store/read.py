"""Open a store as an xarray Dataset."""

import json
from collections.abc import Hashable, Iterator
from os import PathLike
from pathlib import Path

import numpy as np
import xarray as xr

from hawkes_study.store.catalogue import Catalogue, Record
from hawkes_study.store.index import with_axes_index
from hawkes_study.store.snapshot import (
    Cause,
    Published,
    Snapshot,
    causes_in,
    commonest,
)
from hawkes_study.store.snapshot import store_in as store_in
from hawkes_study.store.variables import (
    BOOKKEEPING,
    CHECKSUM,
    FIT,
    IDENTIFIERS,
    RESIDUAL_TEST,
    STATUS,
    Status,
    array_name,
    is_failure,
)


def open_results(folder: str | PathLike[str], all_cells: bool = False) -> xr.Dataset:
    """Open a study's stored results. This also works while the study runs.

    The statuses are read now, which fixes what counts as finished. Other values are read as they
    are used.

    Args:
        folder: The study's output folder.
        all_cells: Whether to include the cells and replications of earlier runs. By default only
            those of the latest run are there.

    Returns:
        An xarray Dataset over `cell`, `replication`, `parameter` and `quantity`. Its variables
        include `estimate`, `std_error`, `true`, `status`, `log_likelihood` and `seconds`. The
        grid's axes are coordinates on `cell`, and `sel` takes any of them together.

    Raises:
        InputError: If the folder holds no study, or the store is damaged. In a large store, damage
            may show only when that part is read.

    Example:
        The mean estimate of beta in some cells::

            results = hs.open_results("results/figure4")
            chosen = results.sel(beta=400, sample_size=5000)
            chosen["estimate"].sel(parameter="beta").mean("replication")
    """
    store = store_in(Path(folder))
    snapshot = Snapshot(store)
    catalogue = snapshot.catalogue
    results: xr.Dataset = xr.open_zarr(snapshot, chunks=None)
    text = [str(name) for name, values in results.coords.items() if values.dtype.kind == "T"]
    results = results.assign_coords(
        {name: _as_objects(results[name].dims, snapshot.labels[name]) for name in text}
    )
    for section, status in snapshot.statuses.items():
        results = results.drop_vars(array_name(section, CHECKSUM), errors="ignore")
        results[array_name(section, STATUS)].values = status
    results.attrs["stored"] = [results.sizes["cell"], results.sizes["replication"]]
    if not all_cells:
        study = study_of(results)
        results = results.drop_vars(set(axes_of(results)) - set(study["axes"]))
        results = results.isel(cell=study["cells"], replication=slice(study["replications"]))
        results = _with_latest_statistics(results, catalogue)
    if f"{RESIDUAL_TEST}.drawn" in results:
        results["residual_p_value"] = _residual_p_values(results)
    results = with_axes_index(results, axes_of(results))
    results.encoding["source"] = str(store.resolve())
    return results


def _as_objects(dimensions: tuple[Hashable, ...], text: list[str]) -> xr.Variable:
    """Without `fastpath`, xarray would search every string for a date."""
    return xr.Variable(dimensions, np.array(text, object), fastpath=True)


def _with_latest_statistics(results: xr.Dataset, catalogue: Catalogue) -> xr.Dataset:
    """Under the names that the latest run gives them, and without those of earlier runs."""
    names = {section: name for name, section in catalogue.study.get("statistics", {}).items()}
    renamed, dropped = {}, []
    for section in catalogue.statistics:
        for label in catalogue.variables(section) | BOOKKEEPING:
            if section in names and label != CHECKSUM:
                renamed[array_name(section, label)] = array_name(names[section], label)
            else:
                dropped.append(array_name(section, label))
    return results.drop_vars(dropped, errors="ignore").rename_vars(renamed)


def _residual_p_values(results: xr.Dataset) -> xr.DataArray:
    """The share of the cell's bootstrap draws that are as large as a replication's statistic."""
    is_computed = results[array_name(RESIDUAL_TEST, STATUS)] == Status.CONVERGED
    observed, drawn = (
        results[f"{RESIDUAL_TEST}.{k}"].where(is_computed) for k in ("observed", "drawn")
    )
    shares = np.full(observed.shape, np.nan)
    for row, statistics, draws in zip(shares, observed.values, drawn.values, strict=True):
        if len(null := np.sort(draws[~np.isnan(draws)])):
            row[:] = (1 + len(null) - null.searchsorted(statistics)) / (1 + len(null))
    p_values = observed.copy(data=shares).where(observed.notnull())
    p_values = p_values.fillna(results.get("residual_p_value", np.nan))
    return p_values.assign_attrs(long_name="of the residual test, by the cell's bootstrap draws")


def study_of(results: xr.Dataset) -> Record:
    """The latest run's name, cells, replications, axes, success threshold and confidence."""
    return dict(json.loads(results.attrs["study"]))


def axes_of(results: xr.Dataset) -> list[str]:
    """The names of the grid's axes, in the study's order."""
    on_cell = [str(name) for name in results["cell"].coords if name not in ("cell", *IDENTIFIERS)]
    ordered = dict.fromkeys([*study_of(results)["axes"], *on_cell])
    return [name for name in ordered if name in on_cell]


def statuses_of(results: xr.Dataset) -> list[str]:
    """The names of the fit's status, and of each statistic's."""
    return [str(name) for name in results.data_vars if str(name).partition(".")[0] == STATUS]


def causes_of(results: xr.Dataset) -> Iterator[Cause]:
    """The cell, replication and message of each of these results' recorded failures."""
    source = results.encoding.get("source")
    if source and any(is_failure(results[name].values).any() for name in statuses_of(results)):
        sections = Published(Path(source)).sections
        names = [FIT, *study_of(results).get("statistics", {}).values()]
        cells, replications = (results[name].values.tolist() for name in ("cell", "replication"))
        yield from causes_in([sections[name] for name in names], cells, replications)


def commonest_causes(results: xr.Dataset) -> list[str]:
    """A line for each of the commonest kinds of failure in these results."""
    return commonest(causes_of(results))
