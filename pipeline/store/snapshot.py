"""A store as a reader found it. What a run adds later is not part of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.abc.buffer import Buffer, BufferPrototype
from zarr.abc.store import ByteRequest
from zarr.storage import LocalStore, WrapperStore

from hawkes_study.checks import InputError
from hawkes_study.store.catalogue import UNREADABLE, Catalogue, labels_in
from hawkes_study.store.layout import ROOT
from hawkes_study.store.tiles import Section, Tile
from hawkes_study.store.variables import FIT, STATUS, STORE_NAME

VERIFIED_AT_ONCE = 64  # tiles, which take about a tenth of a second
MAX_CAUSES = 10

Cause = tuple[int, int, str]  # a failure's cell, replication and message


class Published(WrapperStore[LocalStore]):
    """A store's catalogue and sections, and its files as zarr reads them. Nothing is verified."""

    def __init__(self, store: Path) -> None:
        super().__init__(LocalStore(store, read_only=True))
        self._metadata: Buffer | None = None
        try:
            group = zarr.open_group(self, mode="r")
            self.labels = labels_in(store, group)
            self.catalogue = Catalogue.published_in(group, self.labels)
        except InputError:
            raise
        except UNREADABLE as error:
            message = f"{store} is damaged ({error}): run the study again to mend it"
            raise InputError(message) from None
        self.sections = {
            name: Section(store, group, self.catalogue, name) for name in self.catalogue.sections
        }

    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        if key != ROOT:
            return await super().get(key, prototype, byte_range)
        # It is read once, since a run may publish a larger store meanwhile.
        self._metadata = self._metadata or await super().get(key, prototype)
        return self._metadata


class Snapshot(Published):
    """zarr gets a chunk of results only after its tile is verified.

    The statuses are read and verified at once, and so are all the values of a small store.
    """

    def __init__(self, store: Path) -> None:
        self._section_of: dict[str, Section] = {}  # by array
        super().__init__(store)
        for section in self.sections.values():
            self._section_of |= {array.path: section for array in section.arrays.values()}
        self.statuses = {name: section.statuses() for name, section in self.sections.items()}
        tiles = [tile for section in self.sections.values() for tile in section.tiles()]
        is_small = len(tiles) <= VERIFIED_AT_ONCE
        for tile in tiles:
            tile.verify(self._status_in(tile), with_values=is_small)
        self._unverified = set() if is_small else set(tiles)

    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        array, _, chunk = key.partition("/c/")
        if array in self._section_of:
            row, column, *_ = map(int, chunk.split("/"))
            if (tile := Tile(self._section_of[array], row, column)) in self._unverified:
                tile.verify(self._status_in(tile))
                self._unverified.discard(tile)
        return await super().get(key, prototype, byte_range)

    def _status_in(self, tile: Tile) -> NDArray[np.int8]:
        status, known = tile.blank(STATUS), tile.part_of(self.statuses[tile.section.name])
        status[: len(known), : known.shape[1]] = known
        return status

    def latest_statuses(self) -> dict[str, NDArray[np.int8]]:
        """[cell, replication] of the latest run, by section."""
        study = self.catalogue.study
        return {
            section: self.statuses[section][study["cells"], : study["replications"]]
            for section in [FIT, *study.get("statistics", {}).values()]
        }


def store_in(folder: Path) -> Path:
    store = folder.expanduser() if folder.name == STORE_NAME else folder.expanduser() / STORE_NAME
    if not store.is_dir():
        raise InputError(f"{folder} holds no study: there is no {STORE_NAME} in it")
    return store


def causes_in(
    sections: Iterable[Section], cells: Sequence[int], replications: Sequence[int]
) -> Iterator[Cause]:
    """The recorded failures of these cells and replications."""
    wanted_cells, wanted_replications = set(cells), set(replications)
    seen = set()  # a statistic fails with its fit, and that is one failure
    for tile in (tile for section in sections for tile in section.tiles()):
        for cell, replication, message in tile.failures():
            is_wanted = cell in wanted_cells and replication in wanted_replications
            if is_wanted and (cell, replication) not in seen:
                seen.add((cell, replication))
                yield cell, replication, message


def commonest(causes: Iterable[Cause]) -> list[str]:
    """Messages that differ only in their numbers count as one, and give the first as an example."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for cell, replication, message in causes:
        kind = re.sub(r"[-+]?[\d.]+(e[-+]?\d+)?", "", message)
        counts[kind] += 1
        examples.setdefault(kind, f"cell {cell}, replication {replication}: {message}")
    return [f"{n:,} failed like {examples[kind]}" for kind, n in counts.most_common(MAX_CAUSES)]
