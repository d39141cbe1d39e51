"""Open a store as an xarray Dataset."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np
import xarray as xr
import zarr

from hawkes_study.checks import InputError
from hawkes_study.store.catalogue import UNREADABLE, Catalogue, Record
from hawkes_study.store.index import AxesIndex
from hawkes_study.store.tiles import Section
from hawkes_study.store.variables import (
    BOOKKEEPING,
    CHECKSUM,
    FIT,
    IDENTIFIERS,
    RESIDUAL_TEST,
    STATUS,
    STORE_NAME,
    Status,
    array_name,
)

MAX_CAUSES = 10


def open_results(folder: str | PathLike[str], all_cells: bool = False) -> xr.Dataset:
    """The cells and replications of the folder's latest run, or with `all_cells` of every run.

    Select cells by any axes, as in `.sel(beta=400, sample_size=5000)`. The statuses are read now,
    which fixes what counts as finished during a run. Other values are read as they are used.
    """
    store = store_in(Path(folder))
    catalogue, sections = open_sections(store)
    for section in sections.values():
        for tile in section.tiles():
            tile.verify()
    results: xr.Dataset = xr.open_zarr(store, chunks=None)
    text = [name for name, values in results.coords.items() if values.dtype.kind == "T"]
    results = results.assign_coords({name: results[name].variable.astype(object) for name in text})
    results = results.drop_vars([array_name(s, CHECKSUM) for s in sections], errors="ignore")
    results.attrs["stored"] = [results.sizes["cell"], results.sizes["replication"]]
    if not all_cells:
        study = study_of(results)
        results = results.drop_vars(set(axes_of(results)) - set(study["axes"]))
        results = results.isel(cell=study["cells"], replication=slice(study["replications"]))
        results = _with_latest_statistics(results, catalogue)
    for name in statuses_of(results):
        results[name].load()
    if f"{RESIDUAL_TEST}.drawn" in results:
        results["residual_p_value"] = _residual_p_values(results)
    results = results.set_xindex(axes_of(results), AxesIndex)
    results.encoding["source"] = str(store.resolve())
    return results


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


def store_in(folder: Path) -> Path:
    store = folder.expanduser() if folder.name == STORE_NAME else folder.expanduser() / STORE_NAME
    if not store.is_dir():
        raise InputError(f"{folder} holds no study: there is no {STORE_NAME} in it")
    return store


def open_sections(store: Path) -> tuple[Catalogue, dict[str, Section]]:
    """The store as it is published. The results are not verified."""
    try:
        group = zarr.open_group(store, mode="r")
        catalogue = Catalogue.published_in(store, group)
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{store} is damaged ({error}): run the study again to mend it") from None
    return catalogue, {name: Section(store, group, catalogue, name) for name in catalogue.sections}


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


def causes_of(results: xr.Dataset) -> Iterator[tuple[int, int, str]]:
    """The cell, replication and message of each of these results' recorded failures."""
    failures = [Status.SIMULATION_FAILED, Status.ERROR]
    source = results.encoding.get("source")
    if not (source and any(results[name].isin(failures).any() for name in statuses_of(results))):
        return
    sections = open_sections(Path(source))[1]
    cells, replications = (set(results[name].values.tolist()) for name in ("cell", "replication"))
    seen = set()  # a statistic fails with its fit, and that is one failure
    for section in [FIT, *study_of(results).get("statistics", {}).values()]:
        for tile in sections[section].tiles():
            for cell, replication, cause in tile.failures():
                if (
                    cell in cells
                    and replication in replications
                    and (cell, replication) not in seen
                ):
                    seen.add((cell, replication))
                    yield cell, replication, cause


def commonest_causes(results: xr.Dataset) -> list[str]:
    """Messages that differ only in their numbers count as one, and give the first as an example."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for cell, replication, message in causes_of(results):
        kind = re.sub(r"[-+]?[\d.]+(e[-+]?\d+)?", "", message)
        counts[kind] += 1
        examples.setdefault(kind, f"cell {cell}, replication {replication}: {message}")
    return [f"{n:,} failed like {examples[kind]}" for kind, n in counts.most_common(MAX_CAUSES)]
