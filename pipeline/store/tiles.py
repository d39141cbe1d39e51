"""The files behind the result arrays. A tile is one chunk of each variable of a section.

zarr's metadata names the files, but they are read and written here: a call to zarr costs a
millisecond a chunk, which would limit a large cluster.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numcodecs import Zstd  # type: ignore[import-untyped]
from numpy.typing import NDArray

from hawkes_study.checks import InputError
from hawkes_study.outputs import write_whole
from hawkes_study.store.catalogue import RECORDS, Catalogue
from hawkes_study.store.checksums import STATUS_BITS, checksums
from hawkes_study.store.variables import (
    BOOKKEEPING,
    CHECKSUM,
    STATUS,
    Block,
    array_name,
    is_failure,
    is_final,
)

# Estimates hardly compress. This level does not try, and is far quicker, but still shrinks blanks.
CODEC = Zstd(level=-10, checksum=True)
MAX_CAUSE = 500  # characters

Values = dict[str, NDArray[Any]]
Index = tuple[list[int] | slice, slice]


class DamageError(InputError):
    def __init__(self, fault: str) -> None:
        super().__init__(f"{fault}: run the study again to recompute that part")


class Section:
    """The arrays of the fit, or of one statistic."""

    def __init__(self, store: Path, group: zarr.Group, catalogue: Catalogue, name: str) -> None:
        self.store, self.name, self.cell_ids = store, name, list(catalogue.cells)
        self.replications = catalogue.replications
        self.rows, self.columns = catalogue.chunks
        declared = catalogue.variables(name) | BOOKKEEPING
        # A store of version 1 has no checksums, and a model may have no derived quantities.
        found = {label: group.get(array_name(name, label)) for label in declared}
        self.arrays = {k: a for k, a in found.items() if isinstance(a, zarr.Array) and a.size}
        self.variables = {label: declared[label] for label in self.arrays}

    def tiles(self) -> Iterator["Tile"]:
        return self.tiles_of(range(len(self.cell_ids)), range(self.replications))

    def tiles_of(self, cells: Iterable[int], replications: range) -> Iterator["Tile"]:
        first, last = replications[0] // self.columns, replications[-1] // self.columns
        for row in dict.fromkeys(cell // self.rows for cell in cells):
            yield from (Tile(self, row, column) for column in range(first, last + 1))

    def statuses(self) -> NDArray[np.int8]:
        """[cell, replication]"""
        status = np.zeros((len(self.cell_ids), self.replications), np.int8)
        for tile in self.tiles():
            part = tile.part_of(status)
            part[:] = tile.read(STATUS)[: len(part), : part.shape[1]]
        return status

    def read(self, cells: Sequence[int], replications: range) -> Values:
        """[cell, replication, ...] of each variable."""
        values = {
            label: np.empty((len(cells), len(replications), *array.shape[2:]), array.dtype)
            for label, array in self.arrays.items()
            if label != CHECKSUM
        }
        for tile in self.tiles_of(cells, replications):
            in_tile, in_values = tile.overlap(cells, replications)
            for label, array in values.items():
                array[in_values] = tile.read(label)[in_tile]
        return values


@dataclass(frozen=True)
class Tile:
    section: Section
    row: int
    column: int

    @property
    def top(self) -> int:
        return self.row * self.section.rows

    @property
    def left(self) -> int:
        return self.column * self.section.columns

    @property
    def causes_file(self) -> Path:
        name = ".".join(filter(None, [self.section.name, f"{self.row}.{self.column}.json"]))
        return self.section.store / RECORDS / "causes" / name

    def file(self, label: str) -> str:
        array = self.section.arrays[label]
        key = array.metadata.encode_chunk_key((self.row, self.column, 0)[: array.ndim])
        return f"{self.section.store}/{array.path}/{key}"

    def has(self, label: str) -> bool:
        return os.path.exists(self.file(label))

    def part_of(self, whole: NDArray[Any]) -> NDArray[Any]:
        """The tile's view of an array over all cells and replications."""
        rows, columns = self.section.rows, self.section.columns
        return whole[self.top : self.top + rows, self.left : self.left + columns]

    def overlap(self, cells: Sequence[int], replications: range) -> tuple[Index, Index]:
        """What the tile has in common with an array over these, as an index into each."""
        top, bottom = self.top, self.top + self.section.rows
        inside = [place for place, cell in enumerate(cells) if top <= cell < bottom]
        rows = [cells[place] - top for place in inside]
        first = max(replications.start, self.left)
        stop = min(replications.stop, self.left + self.section.columns)
        return (
            (_as_slice(rows), slice(first - self.left, stop - self.left)),
            (_as_slice(inside), slice(first - replications.start, stop - replications.start)),
        )

    def blank(self, label: str) -> NDArray[Any]:
        variable = self.section.variables[label]
        return np.full(self.section.arrays[label].chunks, variable.blank, variable.dtype)

    def read(self, label: str) -> NDArray[Any]:
        dtype = np.dtype(self.section.variables[label].dtype).newbyteorder("<")
        try:
            with open(self.file(label), "rb") as file:
                data = bytearray(CODEC.decode(file.read()))
            return np.frombuffer(data, dtype).reshape(self.section.arrays[label].chunks)
        except FileNotFoundError:
            return self.blank(label)
        except (RuntimeError, ValueError, MemoryError, OverflowError):
            raise DamageError(f"{self.file(label)} is empty or corrupt") from None

    def causes(self) -> dict[str, str]:
        """Messages by "cell replication". One is current only while its status is a failure."""
        try:
            return dict(json.loads(self.causes_file.read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def verify(self, status: NDArray[np.int8], with_values: bool = True) -> None:
        """Raise `DamageError` unless the files hold the results that this status vouches for.

        The caller reads the status first, since a run may be adding to the other files. zarr would
        read a missing chunk as NaN, and that would pass for failed fits.
        """
        labels = [label for label in self.section.variables if with_values or label in BOOKKEEPING]
        values = {label: status if label == STATUS else self.read(label) for label in labels}
        if CHECKSUM not in values:
            is_damaged = status.any() and not all(map(self.has, labels))
        else:
            has_lost_status = not status.any() and values[CHECKSUM].any() and not self.has(STATUS)
            is_damaged = has_lost_status or self.checksum_mismatches(values).any()
        if is_damaged:
            missing = [label for label in labels if not self.has(label)]
            raise DamageError(
                f"{self.file(missing[0])} is missing"
                if missing
                else f"{self.section.store} holds values that are not those computed for their "
                f"cells, in the chunk from cell {self.top} and replication {self.left}"
            )

    def checksum_mismatches(self, values: Values) -> NDArray[np.bool_]:
        """[cell, replication]: where a final status stands beside values of another origin.

        `values` has all of the tile's variables, or only the status and checksum.
        """
        differing_bits = values[CHECKSUM] ^ self.checksums(values)
        if values.keys() != self.section.variables.keys():
            differing_bits &= STATUS_BITS
        return np.asarray(is_final(values[STATUS]) & (differing_bits != 0))

    def checksums(self, values: Values) -> NDArray[np.uint64]:
        section = self.section
        ids = section.cell_ids[self.top : self.top + section.rows]
        ids += [""] * (section.rows - len(ids))
        return checksums(
            [f"{cell_id} {section.name}" for cell_id in ids],
            range(self.left, self.left + section.columns),
            section.variables,
            {label: array for label, array in values.items() if label != CHECKSUM},
        )

    def write(self, blocks: Sequence[Block]) -> None:
        """Store the part of each block that falls in this tile."""
        load = self.read if self.has(STATUS) else self.blank
        values = {label: load(label) for label in self.section.variables}
        checked = values[CHECKSUM]
        is_new = np.zeros(checked.shape, bool)
        causes: dict[str, str] = {}
        for block in blocks:
            here, there = self.overlap(block.cells, block.replications)
            for label, variable in self.section.variables.items():
                given = block.values.get(label)
                values[label][here] = variable.blank if given is None else given[there]
            is_new[here] = True
            causes |= {
                f"{cell} {replication}": cause[:MAX_CAUSE]
                for (cell, replication), cause in block.causes.items()
                if (cell // self.section.rows, replication // self.section.columns)
                == (self.row, self.column)
            }
        if causes:
            write_whole(self.causes_file, json.dumps(self.causes() | causes).encode())
        # The other checksums stay as they are, so that damage during a run is not covered up.
        values[CHECKSUM] = np.where(is_new, self.checksums(values), checked)
        self.save(values)

    def save(self, values: Values) -> None:
        """The status goes last, after what it vouches for. Its file comes first all the same, so
        that its loss can be told from a write that a kill cut short.
        """
        if not self.has(STATUS):
            write_whole(self.file(STATUS), CODEC.encode(self.blank(STATUS)))
        for label in sorted(values, key=lambda label: label == STATUS):
            write_whole(self.file(label), CODEC.encode(values[label]))

    def failures(self) -> Iterator[tuple[int, int, str]]:
        """The cell, replication and cause of each failure."""
        failed = is_failure(self.read(STATUS))
        causes = self.causes()
        for cell, replication in (np.argwhere(failed) + np.array([self.top, self.left])).tolist():
            yield cell, replication, causes.get(f"{cell} {replication}", "no cause was recorded")


def _as_slice(places: list[int]) -> list[int] | slice:
    """Where they are consecutive, since NumPy then copies several times as fast."""
    first, stop = places[0], places[-1] + 1
    return slice(first, stop) if places == list(range(first, stop)) else places
