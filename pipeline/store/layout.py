"""Everything in a store but the results: its catalogue, and the metadata made from that.

Each run lays the metadata out afresh in memory and copies it in, the consolidated part last.
Readers go by that part, so until then they see the earlier store, whole.
"""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import ZstdCodec

from hawkes_study.checks import InputError
from hawkes_study.plan.cell import Cell
from hawkes_study.plan.plan import Plan
from hawkes_study.store.chunks import CELLS, RECORDS, REPLICATIONS, replace
from hawkes_study.store.fitted import fitted_models
from hawkes_study.store.provenance import provenance
from hawkes_study.store.variables import FORMAT_VERSION, VARIABLES, Status

CATALOGUE = f"{RECORDS}/zarr.json"
# An axis of numbers may gain a name. Each type has its own file names, so the old files stay valid.
CHUNK_KEYS: dict[str, Any] = {
    "f": {"name": "default", "separator": "/"},
    "T": {"name": "default", "separator": "."},
    "i": {"name": "v2", "separator": "."},
}


@dataclass(frozen=True)
class Catalogue:
    """What a store holds. Cells and replications are only ever added."""

    format_version: int
    parameters: list[str]
    quantities: list[str]
    cells: dict[str, dict[str, Any]]  # by id, in the store's order
    paths: dict[str, str]  # the path id of each
    replications: int
    study: dict[str, Any]  # what the latest run covers
    runs: list[dict[str, Any]]

    @classmethod
    def of(cls, store: Path, plan: Plan) -> "Catalogue":
        """That of the store if there is one, and else an empty one."""
        names = list(plan.parameters), list(plan.quantities)
        if not store.exists():
            return cls(FORMAT_VERSION, *names, {}, {}, 0, {}, [])
        try:
            stored = cls(**json.loads((store / CATALOGUE).read_bytes())["attributes"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            stored = None
        if stored is None or stored.format_version != FORMAT_VERSION:
            raise InputError(
                f"{store} has no catalogue of format {FORMAT_VERSION} in {CATALOGUE}, so this "
                "release cannot add to it: choose another output"
            )
        if (stored.parameters, stored.quantities) != names:
            raise InputError(
                f"{store.parent} holds a study of other parameters "
                f"({', '.join(stored.parameters + stored.quantities)}): choose another output"
            )
        return stored

    def with_plan(self, plan: Plan) -> "Catalogue":
        cells = self.cells | {cell.id: fields_of(cell) for cell in plan.cells}
        position = {cell_id: i for i, cell_id in enumerate(cells)}
        study = {
            "name": plan.name,
            "cells": [position[cell.id] for cell in plan.cells],
            "replications": plan.replications,
            "axes": list(labels(plan.cells)),
            "models": fitted_models(plan.cells),
            "success_threshold": plan.success_threshold,
            "confidence": plan.confidence,
        }
        paths = self.paths | {cell.id: cell.path_key for cell in plan.cells}
        replications = max(self.replications, plan.replications)
        runs = [*self.runs, provenance(plan) | {"cells": len(cells)}]
        return Catalogue(
            FORMAT_VERSION,
            self.parameters,
            self.quantities,
            cells,
            paths,
            replications,
            study,
            runs,
        )

    @property
    def sizes(self) -> dict[str, int]:
        return {
            "cell": len(self.cells),
            "replication": self.replications,
            "parameter": len(self.parameters),
            "quantity": len(self.quantities),
        }


def fields_of(cell: Cell) -> dict[str, Any]:
    return {field.name: getattr(cell, field.name) for field in fields(cell)}


def publish(store: Path, catalogue: Catalogue) -> None:
    files = laid_out(catalogue)
    root = files.pop("zarr.json")
    records = {"zarr_format": 3, "node_type": "group", "attributes": vars(catalogue)}
    replace(store / CATALOGUE, json.dumps(records).encode(), durable=True)
    for name, data in files.items():
        replace(store / name, data)
    replace(store / "zarr.json", root, durable=True)


def laid_out(catalogue: Catalogue) -> dict[str, bytes]:
    """The files of a store that has no results yet."""
    cells, sizes = [Cell(**spec) for spec in catalogue.cells.values()], catalogue.sizes
    on_cell = labels(cells) | {
        "cell_id": list(catalogue.cells),
        "path_id": list(catalogue.paths.values()),
        "spec": list(map(json.dumps, catalogue.cells.values())),
    }
    files: dict[str, Any] = {}
    memory = zarr.storage.MemoryStore(files)
    attributes = {
        "format_version": FORMAT_VERSION,
        "coordinates": " ".join(on_cell),
        "study": json.dumps(catalogue.study),
        "provenance": json.dumps(catalogue.runs),
    }
    group = zarr.create_group(memory, attributes=attributes)
    flags: dict[str, Any] = {
        "flag_values": [s.value for s in Status],
        "flag_meanings": " ".join(s.name.lower() for s in Status),
    }
    for name, variable in VARIABLES.items():
        shape = tuple(sizes[dimension] for dimension in variable.dimensions)
        group.create_array(
            name,
            shape=shape,
            chunks=(CELLS, REPLICATIONS, *(max(size, 1) for size in shape[2:])),
            dtype=variable.dtype,
            fill_value=variable.fill,
            compressors=ZstdCodec(level=1, checksum=True),
            dimension_names=variable.dimensions,
            attributes={"long_name": variable.meaning, **(flags if name == "status" else {})},
        )
    put(group, "cell", range(sizes["cell"]), ["cell"])
    put(group, "replication", range(sizes["replication"]), ["replication"])
    put(group, "parameter", catalogue.parameters, ["parameter"])
    put(group, "quantity", catalogue.quantities, ["quantity"])
    for name, values in on_cell.items():
        put(group, name, values, ["cell"])
    put(group, "true", true_values(cells, catalogue.parameters), ["cell", "parameter"])
    put(group, "derived_true", true_values(cells, catalogue.quantities), ["cell", "quantity"])
    with warnings.catch_warnings(action="ignore"):  # zarr notes that this is not in its spec yet
        zarr.consolidate_metadata(memory)
    return {name: data.to_bytes() for name, data in files.items()}


def labels(cells: Sequence[Cell]) -> dict[str, list[Any]]:
    """Each axis's value in every cell: NaN or "" where the axis does not apply."""
    result: dict[str, list[Any]] = {}
    for name in dict.fromkeys(name for cell in cells for name in cell.axes):
        values = [cell.axes.get(name) for cell in cells]
        if any(isinstance(value, str) for value in values):
            result[name] = ["" if value is None else str(value) for value in values]
        else:
            kind = int if name == "sample_size" else float
            result[name] = [np.nan if value is None else kind(value) for value in values]
    return result


def true_values(cells: Sequence[Cell], names: Sequence[str]) -> NDArray[Any]:
    """[cell, name], NaN where the fitted model has no true values."""
    known = [{} if cell.fit_model else {**cell.truth, **cell.derived} for cell in cells]
    return np.array([[truth.get(name, np.nan) for name in names] for truth in known], float)


def put(group: zarr.Group, name: str, given: Any, dimensions: list[str]) -> None:
    """Write a small array whole."""
    text = all(isinstance(value, str) for value in given)
    values = np.asarray(given, np.dtypes.StringDType() if text else None)
    array = group.create_array(
        name,
        shape=values.shape,
        chunks=(4096, *(max(size, 1) for size in values.shape[1:])),
        dtype=str if text else values.dtype,
        fill_value=np.nan if values.dtype.kind == "f" else None,
        compressors=ZstdCodec(level=1, checksum=True),
        chunk_key_encoding=CHUNK_KEYS[values.dtype.kind],
        dimension_names=dimensions,
        config={"write_empty_chunks": True},
    )
    array[...] = values
