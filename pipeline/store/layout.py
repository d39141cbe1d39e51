"""A store's metadata and coordinates.

Each run lays them out afresh in memory and copies them in, the consolidated part last. Readers go
by that part, so until then they see the earlier store, whole.
"""

import json
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import ArrayLike
from zarr.codecs import ZstdCodec

from hawkes_study.outputs import write_whole
from hawkes_study.store.catalogue import CATALOGUE, Catalogue, Record
from hawkes_study.store.variables import BOOKKEEPING, STATUS, Status, Variable, array_name

ROOT = "zarr.json"
# An axis of numbers may gain a name. Each type has its own file names, so the old files stay valid.
CHUNK_KEYS: dict[str, Any] = {
    "f": {"name": "default", "separator": "/"},
    "T": {"name": "default", "separator": "."},
    "i": {"name": "v2", "separator": "."},
}
STATUS_FLAGS: Record = {
    "flag_values": [status.value for status in Status],
    "flag_meanings": " ".join(status.name.lower() for status in Status),
}


class Layout:
    """The catalogue as a zarr group in memory, which holds no results."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, records = catalogue, list(catalogue.cells.values())
        on_cell = _axes(records) | {
            "cell_id": list(catalogue.cells),
            "path_id": list(catalogue.paths.values()),
            "spec": list(map(json.dumps, records)),
        }
        self._files: dict[str, Any] = {}
        memory = zarr.storage.MemoryStore(self._files)
        attributes = {
            "format_version": catalogue.format_version,
            "coordinates": " ".join(on_cell),
            "study": json.dumps(catalogue.study),
            "statistics": json.dumps(catalogue.statistics),
            "provenance": json.dumps(catalogue.runs),
        }
        self.group = zarr.create_group(memory, attributes=attributes)
        for section in catalogue.sections:
            for label, variable in (catalogue.variables(section) | BOOKKEEPING).items():
                flags = STATUS_FLAGS if label == STATUS else {}
                self._declare(array_name(section, label), variable, flags)
        self._put("cell", range(len(records)), ["cell"])
        self._put("replication", range(catalogue.replications), ["replication"])
        self._put("parameter", catalogue.parameters, ["parameter"])
        self._put("quantity", catalogue.quantities, ["quantity"])
        for name, values in on_cell.items():
            self._put(name, values, ["cell"])
        self._put("true", _true_values(records, catalogue.parameters), ["cell", "parameter"])
        self._put("derived_true", _true_values(records, catalogue.quantities), ["cell", "quantity"])
        with warnings.catch_warnings(action="ignore"):  # zarr notes that this is not in its spec
            zarr.consolidate_metadata(memory)

    def publish(self, store: Path) -> None:
        records = {"zarr_format": 3, "node_type": "group", "attributes": vars(self.catalogue)}
        write_whole(store / CATALOGUE, json.dumps(records).encode(), durable=True)
        for name in sorted(self._files, key=lambda name: name == ROOT):
            write_whole(store / name, self._files[name].to_bytes(), durable=name == ROOT)

    def _declare(self, name: str, variable: Variable, attributes: Record) -> None:
        shape = tuple(self.catalogue.sizes[dimension] for dimension in variable.dimensions)
        self.group.create_array(
            name,
            shape=shape,
            chunks=(*self.catalogue.chunks, *(max(size, 1) for size in shape[2:])),
            dtype=variable.dtype,
            fill_value=variable.blank,
            compressors=ZstdCodec(level=1, checksum=True),
            dimension_names=variable.dimensions,
            attributes={"long_name": variable.meaning, **attributes},
        )

    def _put(self, name: str, given: Any, dimensions: list[str]) -> None:
        """Write a small array whole."""
        is_text = all(isinstance(value, str) for value in given)
        values = np.asarray(given, np.dtypes.StringDType() if is_text else None)
        array = self.group.create_array(
            name,
            shape=values.shape,
            chunks=(4096, *(max(size, 1) for size in values.shape[1:])),
            dtype=str if is_text else values.dtype,
            fill_value=np.nan if values.dtype.kind == "f" else None,
            compressors=ZstdCodec(level=1, checksum=True),
            chunk_key_encoding=CHUNK_KEYS[values.dtype.kind],
            dimension_names=dimensions,
            config={"write_empty_chunks": True},
        )
        array[...] = values


def _axes(records: Sequence[Record]) -> dict[str, list[Any]]:
    """Each axis's value in every cell: NaN or "" where the axis does not apply."""
    axes: dict[str, list[Any]] = {}
    for name in dict.fromkeys(name for record in records for name in record["axes"]):
        values = [record["axes"].get(name) for record in records]
        if any(isinstance(value, str) for value in values):
            axes[name] = ["" if value is None else str(value) for value in values]
        else:
            kind = int if name == "sample_size" else float
            axes[name] = [np.nan if value is None else kind(value) for value in values]
    return axes


def _true_values(records: Iterable[Record], names: Sequence[str]) -> ArrayLike:
    """[cell, name], NaN where the fitted model has no true values."""
    known: list[Record] = [  # version 1 did not list them
        record.get("true", {} if record["fit_model"] else record["truth"] | record["derived"])
        for record in records
    ]
    return np.array([[truth.get(name, np.nan) for name in names] for truth in known], float)
