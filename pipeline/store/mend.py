"""Make the damaged results of a store pending again, and say what was lost."""

import itertools
import shutil
from pathlib import Path

import numpy as np

from hawkes_study.store.catalogue import RECORDS
from hawkes_study.store.tiles import DamageError, Tile
from hawkes_study.store.variables import CHECKSUM, STATUS, Status, is_final


class Mender:
    def __init__(self, store: Path) -> None:
        # A damaged tile's files are copied there, since some of them may be intact.
        places = (store / RECORDS / "damaged" / str(number) for number in itertools.count(1))
        self.keep_in = next(place for place in places if not place.exists())
        self.tiles = 0
        self.lost: set[tuple[int, int]] = set()  # cells and replications

    def mend(self, tile: Tile) -> None:
        try:
            tile.verify(tile.read(STATUS))
        except DamageError:
            self.tiles += 1
            self._clear_damage(tile)

    def _clear_damage(self, tile: Tile) -> None:
        values = {}
        for label in tile.section.variables:
            if (file := Path(tile.file(label))).exists():
                copy = self.keep_in / file.relative_to(tile.section.store)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            try:
                values[label] = tile.read(label)
            except DamageError:
                values[label] = tile.blank(label)
        if CHECKSUM in values:
            # A checksum outlives its status, and shows that a result was there.
            orphaned = (values[STATUS] == Status.PENDING) & (values[CHECKSUM] != 0)
            lost = tile.checksum_mismatches(values) | orphaned
        else:
            lost = is_final(values[STATUS]) | ~np.isnan(values["seconds"])
        for label, variable in tile.section.variables.items():
            values[label][lost] = variable.blank
        tile.save(values)
        self.lost.update((tile.top + i, tile.left + j) for i, j in np.argwhere(lost).tolist())
