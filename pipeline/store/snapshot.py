"""A store as a reader found it. What a run adds later is not part of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import zarr
from numpy.typing import NDArray

from hawkes_study.checks import InputError
from hawkes_study.store.catalogue import UNREADABLE, Catalogue
from hawkes_study.store.tiles import Section, Tile
from hawkes_study.store.variables import FIT, STATUS, STORE_NAME

VERIFIED_AT_ONCE = 64  # tiles, which take about a tenth of a second
MAX_CAUSES = 10

Cause = tuple[int, int, str]  # a failure's cell, replication and message


class Snapshot:
    """The statuses are read and verified at once, and so are all the values of a small store."""

    def __init__(self, store: Path) -> None:
        self.catalogue, self.sections = open_sections(store)
        self.statuses = {name: section.statuses() for name, section in self.sections.items()}
        tiles = [tile for section in self.sections.values() for tile in section.tiles()]
        self._unverified = set(tiles)
        for tile in tiles:
            if len(tiles) <= VERIFIED_AT_ONCE:
                self.verify(tile)
            else:
                tile.verify(self._status_in(tile), with_values=False)

    def verify(self, tile: Tile) -> None:
        """Call this before any of the tile's values is used."""
        if tile in self._unverified:
            tile.verify(self._status_in(tile))
            self._unverified.discard(tile)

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
