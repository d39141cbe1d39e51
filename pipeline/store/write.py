"""Create, grow, mend and fill a store. The driver is its only writer."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.store.catalogue import Catalogue
from hawkes_study.store.layout import Layout
from hawkes_study.store.mend import Mender
from hawkes_study.store.tiles import Section, Tile
from hawkes_study.store.variables import BOOKKEEPING, FIT_VARIABLES, Block, array_name

WRITING_SHARE = 0.02  # of the time, as far as the next two limits allow
MAX_PAUSE = 2.0  # seconds
MAX_BUFFERED = 200_000_000  # bytes


class Store:
    """A store as a catalogue describes it. Readers see that catalogue once it is published."""

    def __init__(self, path: Path, catalogue: Catalogue) -> None:
        self.path = path
        self._lay_out(catalogue)

    def mend(self, mender: Mender) -> None:
        """Do this before publishing, since growth may uncover chunks of another study."""
        if self.path.exists():
            for section in self.sections.values():
                for tile in section.tiles():
                    mender.mend(tile)

    def publish(self) -> None:
        if self.path.exists():
            self._layout.publish(self.path)
        else:
            draft = self.path.with_name(f".{self.path.name}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            self._layout.publish(draft)
            draft.rename(self.path)

    def write(self, blocks: Iterable[Block]) -> None:
        """Blocks that share a tile are written together."""
        blocks = list(blocks)
        for block in blocks:
            self._declare_variables(block)
        by_tile: dict[Tile, list[Block]] = defaultdict(list)
        for block in blocks:
            for tile in self.sections[block.section].tiles_of(block.cells, block.replications):
                by_tile[tile].append(block)
        for tile, parts in by_tile.items():
            tile.write(parts)

    def _declare_variables(self, block: Block) -> None:
        """A user's statistic shows the names of its numbers only by returning them."""
        if not (new := block.variables.keys() - self.catalogue.variables(block.section).keys()):
            return
        for label in new:  # which a copy from another store may have left here
            shutil.rmtree(self.path / array_name(block.section, label), ignore_errors=True)
        entry = self.catalogue.statistics[block.section]
        added = {label: asdict(variable) for label, variable in block.variables.items()}
        grown = {block.section: entry | {"variables": entry["variables"] | added}}
        self._lay_out(replace(self.catalogue, statistics=self.catalogue.statistics | grown))
        self.publish()

    def _lay_out(self, catalogue: Catalogue) -> None:
        self.catalogue, self._layout = catalogue, Layout(catalogue)
        group = self._layout.group
        self.sections = {s: Section(self.path, group, catalogue, s) for s in catalogue.sections}


class Buffer:
    """Gathers blocks for a moment, since each write rewrites whole tiles."""

    def __init__(self, store: Store) -> None:
        self.store, self.blocks = store, list[Block]()
        self.size, self.due = 0, 0.0

    def add(self, blocks: list[Block]) -> None:
        self.blocks += blocks
        self.size += sum(array.nbytes for block in blocks for array in block.values.values())
        if self.blocks and (time.monotonic() > self.due or self.size > MAX_BUFFERED):
            self.flush()

    def flush(self) -> None:
        blocks, self.blocks, self.size, began = self.blocks, [], 0, time.thread_time()
        self.store.write(blocks)
        pause = (time.thread_time() - began) / WRITING_SHARE
        self.due = time.monotonic() + min(pause, MAX_PAUSE)


def require_space(folder: Path, catalogue: Catalogue, fits: int) -> None:
    """For this many more fits."""
    needed = fits * sum(
        np.dtype(variable.dtype).itemsize * catalogue.sizes.get(variable.last_dimension or "", 1)
        for variable in (FIT_VARIABLES | BOOKKEEPING).values()
    )
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{fits:,} fits need up to {needed / 1e6:,.1f} MB, and the disk of {folder} has "
            f"{free / 1e6:,.1f} MB free"
        )
