"""Create, grow and fill a store. The driver is its only writer.

Readers see the consolidated metadata, which is written last and at once. So a run that dies while
the store grows leaves the earlier store, and the next run grows it again.
"""

import json
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import ZstdCodec

from hawkes_study.checks import InputError
from hawkes_study.plan.cell import Cell
from hawkes_study.plan.plan import Plan
from hawkes_study.store.provenance import provenance
from hawkes_study.store.read import open_store, stored_cells
from hawkes_study.store.variables import FORMAT_VERSION, STORE_NAME, VARIABLES, Block, Status

CHUNK = (8, 500)  # cells, replications


class Store:
    """The plan's store, with room for all of its cells and replications."""

    def __init__(self, plan: Plan) -> None:
        path = plan.output / STORE_NAME
        if not path.exists():
            draft = plan.output / f".{STORE_NAME}.draft"
            shutil.rmtree(draft, ignore_errors=True)
            self.positions = register(draft, plan, {}, [], 0)
            draft.rename(path)
        else:
            stored = open_store(plan.output)
            names = [tuple(stored[axis].values) for axis in ("parameter", "quantity")]
            if names != [plan.parameters, plan.quantities]:
                raise InputError(
                    f"{plan.output} holds a study of other parameters ({', '.join(names[0])}): "
                    "choose another output"
                )
            runs = json.loads(stored.attrs["provenance"])
            replications = stored.sizes["replication"]
            self.positions = register(path, plan, stored_cells(stored), runs, replications)
        group = zarr.open_group(path, mode="r+", use_consolidated=False)
        self._arrays: dict[str, Any] = {name: group[name] for name in VARIABLES}

    def unfinished(self, replications: int) -> NDArray[np.bool_]:
        """[cell of the plan, replication]: what is left to compute."""
        status = self._arrays["status"][:, :replications][self.positions]
        return np.isin(status, [Status.PENDING, Status.ERROR])

    def write(self, blocks: Iterable[Block]) -> None:
        """Blocks that share chunks are written together."""
        neighbours = defaultdict(list)
        for block in blocks:
            neighbours[block.cell // CHUNK[0], block.first // CHUNK[1]].append(block)
        for group in neighbours.values():
            top, left = min(b.cell for b in group), min(b.first for b in group)
            bottom, right = max(b.cell for b in group), max(b.first + len(b) for b in group)
            region = np.s_[top : bottom + 1, left:right]
            for name, array in self._arrays.items():
                values = array[region]
                for block in group:
                    first = block.first - left
                    values[block.cell - top, first : first + len(block)] = block.values[name]
                array[region] = values


def register(
    path: Path, plan: Plan, earlier: dict[str, Cell], runs: list[Any], replications: int
) -> list[int]:
    """Add the plan's cells after the earlier ones, and return the position of each."""
    cells = earlier | {cell.id: cell for cell in plan.cells}
    position = {cell_id: i for i, cell_id in enumerate(cells)}
    sizes = {
        "cell": len(cells),
        "replication": max(replications, plan.replications),
        "parameter": len(plan.parameters),
        "quantity": len(plan.quantities),
    }
    group = zarr.open_group(path, mode="a", use_consolidated=False)
    for name, variable in VARIABLES.items():
        shape = tuple(sizes[dimension] for dimension in variable.dimensions)
        if name in group:
            group[name].resize(shape)  # type: ignore[union-attr]
            continue
        flags: dict[str, Any] = {
            "flag_values": [s.value for s in Status],
            "flag_meanings": " ".join(s.name.lower() for s in Status),
        }
        group.create_array(
            name,
            shape=shape,
            chunks=CHUNK + tuple(max(size, 1) for size in shape[2:]),
            dtype=variable.dtype,
            fill_value=variable.fill,
            compressors=ZstdCodec(level=1, checksum=True),
            dimension_names=variable.dimensions,
            attributes={"long_name": variable.meaning, **(flags if name == "status" else {})},
        )

    on_cell = labels(list(cells.values())) | {
        "cell_id": list(cells),
        "path_id": [cell.path_key for cell in cells.values()],
        "spec": [json.dumps(asdict(cell)) for cell in cells.values()],
    }
    put(group, "cell", range(len(cells)), ["cell"])
    put(group, "replication", range(sizes["replication"]), ["replication"])
    put(group, "parameter", np.array(plan.parameters, str), ["parameter"])
    put(group, "quantity", np.array(plan.quantities, str), ["quantity"])
    for name, values in on_cell.items():
        put(group, name, values, ["cell"])
    true, derived = true_values(list(cells.values()), plan)
    put(group, "true", true, ["cell", "parameter"])
    put(group, "derived_true", derived, ["cell", "quantity"])

    positions = [position[cell.id] for cell in plan.cells]
    study = {
        "name": plan.name,
        "cells": positions,
        "replications": plan.replications,
        "axes": list(labels(plan.cells)),
        "success_threshold": plan.success_threshold,
        "confidence": plan.confidence,
    }
    group.attrs.update(
        format_version=FORMAT_VERSION,
        coordinates=" ".join(on_cell),
        study=json.dumps(study),
        provenance=json.dumps([*runs, provenance(plan.config)]),
    )
    with warnings.catch_warnings(action="ignore"):  # zarr notes that this is not in its spec yet
        zarr.consolidate_metadata(path)
    return positions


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


def true_values(cells: Sequence[Cell], plan: Plan) -> tuple[NDArray[Any], NDArray[Any]]:
    """[cell, parameter] and [cell, quantity], NaN where the fitted model has no true values."""
    names = plan.parameters + plan.quantities
    known = [{} if c.fit_model else {**c.truth, **c.derived} for c in cells]
    values = np.array([[truth.get(name, np.nan) for name in names] for truth in known])
    return values[:, : len(plan.parameters)], values[:, len(plan.parameters) :]


def put(group: zarr.Group, name: str, given: Any, dimensions: list[str]) -> None:
    """Write a small array whole."""
    values = np.asarray(given)
    text = values.dtype.kind == "U"
    array = group.create_array(
        name,
        shape=values.shape,
        chunks=(4096, *(max(size, 1) for size in values.shape[1:])),
        dtype=str if text else values.dtype,
        fill_value=np.nan if values.dtype.kind == "f" else None,
        dimension_names=dimensions,
        overwrite=True,
    )
    array[...] = values
