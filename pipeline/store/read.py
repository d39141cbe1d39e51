"""Open a store as an xarray Dataset."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from hawkes_study.store.chunks import FAILURES, causes, require_intact, store_in
from hawkes_study.store.index import AxesIndex

IDENTIFIERS = ("cell", "cell_id", "path_id", "spec")  # on `cell`, but not axes
MAX_CAUSES = 10


def open_results(folder: str | PathLike[str], all_cells: bool = False) -> xr.Dataset:
    """The cells and replications of the folder's latest run, or with `all_cells` of every run.

    Select cells by any axes, as in `.sel(beta=400, sample_size=5000)`. The statuses are read now,
    which fixes what counts as finished during a run. Other values are read as they are used.
    """
    results = open_store(Path(folder))
    results.attrs["stored"] = [results.sizes["cell"], results.sizes["replication"]]
    if not all_cells:
        study = study_of(results)
        results = results.drop_vars(set(axes_of(results)) - set(study["axes"]))
        results = results.isel(cell=study["cells"], replication=slice(study["replications"]))
    results["status"].load()
    return results.set_xindex(axes_of(results), AxesIndex)


def open_store(folder: Path) -> xr.Dataset:
    path = store_in(folder)
    require_intact(path)
    results: xr.Dataset = xr.open_zarr(path, chunks=None)
    results.encoding["source"] = str(path.resolve())
    text = [name for name, values in results.coords.items() if values.dtype.kind == "T"]
    return results.assign_coords({name: results[name].variable.astype(object) for name in text})


def study_of(results: xr.Dataset) -> dict[str, Any]:
    """The latest run's name, cells, replications, axes, success threshold and confidence."""
    return dict(json.loads(results.attrs["study"]))


def axes_of(results: xr.Dataset) -> list[str]:
    """The names of the grid's axes, in the study's order."""
    on_cell = [str(name) for name in results["cell"].coords if name not in IDENTIFIERS]
    ordered = dict.fromkeys([*study_of(results)["axes"], *on_cell])
    return [name for name in ordered if name in on_cell]


def causes_of(results: xr.Dataset) -> Iterator[tuple[int, int, str]]:
    """The cell, replication and message of each of these results' recorded failures."""
    rows, columns = np.nonzero(np.isin(results["status"].values, FAILURES))
    if len(rows) and (source := results.encoding.get("source")):
        numbers = results["cell"].values[rows], results["replication"].values[columns]
        failed = set(zip(*(number.tolist() for number in numbers), strict=True))
        yield from (cause for cause in causes(Path(source)) if cause[:2] in failed)


def commonest_causes(results: xr.Dataset) -> list[str]:
    """Messages that differ only in their numbers count as one, and give the first as an example."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for cell, replication, message in causes_of(results):
        kind = re.sub(r"[-+]?[\d.]+(e[-+]?\d+)?", "", message)
        counts[kind] += 1
        examples.setdefault(kind, f"cell {cell}, replication {replication}: {message}")
    return [f"{n:,} failed like {examples[kind]}" for kind, n in counts.most_common(MAX_CAUSES)]
