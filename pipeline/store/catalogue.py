"""What a store holds beside its results. The coordinates and metadata are all made from this."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import zarr

from hawkes_study.checks import InputError
from hawkes_study.store.variables import (
    FIT,
    FIT_VARIABLES,
    FORMAT_VERSION,
    VERSION1_VARIABLES,
    Variable,
)

RECORDS = "run-records"  # a subgroup for what is not an array
CATALOGUE = f"{RECORDS}/zarr.json"
FEWEST_FITS, MOST_FITS = 4000, 16_000  # in a chunk
UNREADABLE = (OSError, RuntimeError, ValueError, KeyError, TypeError)

Record = dict[str, Any]  # JSON


@dataclass(frozen=True)
class Catalogue:
    """Cells, replications and statistics are only ever added."""

    parameters: list[str]
    quantities: list[str]
    format_version: int = FORMAT_VERSION
    began_at_version1: bool = False
    chunks: tuple[int, int] = (8, 500)  # cells and replications
    cells: Mapping[str, Record] = field(default_factory=dict)  # by id, in the store's order
    paths: dict[str, str] = field(default_factory=dict)  # the path id of each
    replications: int = 0
    statistics: dict[str, Record] = field(
        default_factory=dict
    )  # id, spec and variables, by section
    study: Record = field(default_factory=dict)  # what the latest run covers
    runs: list[Record] = field(default_factory=list)

    @classmethod
    def read(cls, store: Path) -> Self:
        """From its own file or, if that is lost, from what was made of it."""
        try:
            attributes = json.loads((store / CATALOGUE).read_bytes())["attributes"]
            require_known_version(store, attributes["format_version"])
            return cls(**{"began_at_version1": attributes["format_version"] == 1} | attributes)
        except InputError:
            raise
        except UNREADABLE:
            pass
        try:
            group = zarr.open_group(store, mode="r")
            return cls.published_in(group, labels_in(store, group))
        except InputError:
            raise
        except UNREADABLE as error:
            raise InputError(
                f"{store} has lost both {CATALOGUE} and its coordinates ({error}), so its results "
                "cannot be told apart: choose another output"
            ) from None

    @classmethod
    def published_in(cls, group: zarr.Group, labels: Mapping[str, list[Any]]) -> Self:
        """As readers see it."""
        attributes: Mapping[str, Any] = group.attrs
        arrays = dict(group.arrays())
        ids, (rows, columns) = labels["cell_id"], arrays["status"].chunks
        return cls(
            parameters=labels["parameter"],
            quantities=labels["quantity"],
            format_version=attributes["format_version"],
            began_at_version1=VERSION1_VARIABLES.keys() <= arrays.keys(),
            chunks=(rows, columns),
            cells=JsonRecords(dict(zip(ids, labels["spec"], strict=True))),
            paths=dict(zip(ids, labels["path_id"], strict=True)),
            replications=len(labels["replication"]),
            statistics=json.loads(attributes.get("statistics", "{}")),
            study=json.loads(attributes["study"]),
            runs=json.loads(attributes["provenance"]),
        )

    @property
    def sections(self) -> list[str]:
        return [FIT, *self.statistics]

    def variables(self, section: str) -> dict[str, Variable]:
        if section == FIT:
            return FIT_VARIABLES | (VERSION1_VARIABLES if self.began_at_version1 else {})
        declared = self.statistics[section]["variables"]
        return {label: Variable(**fields) for label, fields in declared.items()}

    @property
    def sizes(self) -> dict[str, int]:
        return {
            "cell": len(self.cells),
            "replication": self.replications,
            "parameter": len(self.parameters),
            "quantity": len(self.quantities),
        }


class JsonRecords(Mapping[str, Record]):
    """Records that are parsed when they are used, since most readers need only their keys."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts

    def __getitem__(self, key: str) -> Record:
        return dict(json.loads(self._texts[key]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)


def labels_in(store: Path, group: zarr.Group) -> dict[str, list[Any]]:
    """The values of each array that is not a result."""
    require_known_version(store, group.attrs.get("format_version"))
    labels = {name: array for name, array in group.arrays() if not is_result(array)}
    for name, array in labels.items():
        if array.nchunks_initialized < array.nchunks and array.size:
            raise ValueError(f"a chunk of {name} is missing")
    return {name: np.asarray(array[...]).tolist() for name, array in labels.items()}


def is_result(array: "zarr.Array[Any]") -> bool:
    return tuple(array.metadata.dimension_names or ())[:2] == ("cell", "replication")  # type: ignore[union-attr]


def require_known_version(store: Path, version: object) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{store} has format version {version}, and this release reads 1 to {FORMAT_VERSION}"
        )


def chunks_for(cells: int, scenarios: int, replications: int) -> tuple[int, int]:
    """A chunk's cells and replications.

    Files are costly, and so is writing a chunk again for each task that adds to it. A task fills
    the cells of one scenario, so a chunk has more cells than that only if it would be small.
    """
    rows = min(cells // scenarios, 8)
    fewest_columns = 500 if cells <= 256 else 20  # a small study may well gain replications
    columns = min(max(replications, fewest_columns), MOST_FITS // rows)
    return max(rows, FEWEST_FITS // columns), columns
