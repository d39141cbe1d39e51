"""Create, grow, mend and fill a store. The driver is its only writer."""

import shutil
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.plan.plan import Plan
from hawkes_study.store.chunks import CELLS, REPLICATIONS, DamageError, Tile, tiles
from hawkes_study.store.layout import Catalogue, publish
from hawkes_study.store.variables import STORE_NAME, Block, Status


class Store:
    """The plan's store. Nothing on disk changes before `mend` or `grow`."""

    def __init__(self, plan: Plan) -> None:
        self.path = plan.output / STORE_NAME
        self.before = Catalogue.of(self.path, plan)
        self.catalogue = self.before.with_plan(plan)
        self.positions: list[int] = self.catalogue.study["cells"]

    def mend(self) -> int:
        """Make the replications of damaged chunks pending again, and count those chunks."""
        damaged = 0
        for tile in tiles(self.path, self.before.sizes):
            try:
                tile.verify()
            except DamageError:
                tile.clear()
                damaged += 1
        return damaged

    def unfinished(self) -> dict[int, list[range]]:
        """The replications left to compute, by position of the cell."""
        wanted = self.catalogue.study["replications"]
        result: dict[int, list[range]] = {position: [] for position in self.positions}
        for tile in tiles(self.path, self.catalogue.sizes | {"replication": wanted}):
            status = tile.read("status")[:, : wanted - tile.left]
            missing = (status == Status.PENDING) | (status == Status.ERROR)
            for position, row in enumerate(missing, tile.top):
                if position in result:
                    edges = tile.left + np.flatnonzero(np.diff(row, prepend=False, append=False))
                    for begin, end in edges.reshape(-1, 2).tolist():
                        extend(result[position], begin, end)
        return result

    def require_space(self) -> None:
        """For the replications that the plan adds."""
        study, before = self.catalogue.study, self.before
        known = sum(position < len(before.cells) for position in self.positions)
        fits = len(self.positions) * study["replications"]
        fits -= known * min(before.replications, study["replications"])
        one = Block.blank(0, range(1), self.catalogue.sizes)
        needed = fits * sum(values.nbytes for values in one.values.values())
        if needed > (free := shutil.disk_usage(self.path.parent).free):
            raise InputError(
                f"{fits:,} fits need up to {needed / 1e6:,.1f} MB, and the disk of "
                f"{self.path.parent} has {free / 1e6:,.1f} MB free"
            )

    def grow(self) -> None:
        """Make room for the plan's cells and replications, and record this run."""
        if self.path.exists():
            publish(self.path, self.catalogue)
        else:
            draft = self.path.with_name(f".{STORE_NAME}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            publish(draft, self.catalogue)
            draft.rename(self.path)

    def write(self, blocks: Iterable[Block]) -> None:
        """Blocks that share chunks are written together."""
        neighbours = defaultdict(list)
        for block in blocks:
            last = block.first + len(block) - 1
            for column in range(block.first // REPLICATIONS, last // REPLICATIONS + 1):
                neighbours[block.cell // CELLS, column].append(block)
        for (row, column), group in neighbours.items():
            Tile(self.path, row, column, self.catalogue.sizes).write(group)


def extend(ranges: list[range], begin: int, end: int) -> None:
    if ranges and ranges[-1].stop == begin:
        begin = ranges.pop().start
    ranges.append(range(begin, end))
