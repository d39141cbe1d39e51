"""The regressors of every event at one beta, with their derivatives and integrals."""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.decay import decay, decay_constants
from hawkes_study.kernels.design import (
    ADD,
    ADD_PER_MARK,
    EFFECT_SIZE,
    KEEP,
    MAX_KINDS,
    TILE,
    Design,
)
from hawkes_study.kernels.jit import allocating, inlined, kernel, subroutine
from hawkes_study.kernels.lanes import WIDTH, fma, load, repeat, store, total

# Scratch memory holds a tile's sums as [order, event, sum], its decays, and the rules' effects.
REMAINING = 3 * TILE * WIDTH
SPENT = REMAINING + TILE
EFFECTS = SPENT + TILE
SCRATCH = EFFECTS + MAX_KINDS * EFFECT_SIZE

# Sums never decay below this, because arithmetic on denormal floats is very slow on many CPUs.
# Beside a positive base rate it is lost in rounding.
FLOOR = 1e-100


class Workspace(NamedTuple):
    """With k regressors, row `order * k + j` belongs to regressor j's derivative of that order.

    A derivative is taken in -beta, so that it is positive. The base has none.
    """

    regressors: Floats  # [row, column]
    integrals: Floats  # [block, row]
    scratch: Floats


def buffer_for(design: Design, order: int) -> Floats:
    """Memory for a workspace. It comes from NumPy, which asks for huge pages on long paths."""
    rows = (order + 1) * len(design.rules.regressors)
    return np.empty(WIDTH + SCRATCH + rows * len(design.base))


@allocating
def workspace(design: Design, buffer: Floats) -> Workspace:
    """Lay out `buffer` so that every row begins on a cache line."""
    blocks, columns = len(design.counts), len(design.base)
    rows = (len(buffer) - WIDTH - SCRATCH) // columns
    first = np.int64(-(buffer.ctypes.data // 8)) % WIDTH
    middle = first + SCRATCH
    regressors = buffer[middle : middle + rows * columns].reshape(rows, columns)
    for column in range(0, columns, WIDTH):
        store(regressors, (0, column), load(design.base, column))
    for row in range(1, rows):
        for b in range(blocks):
            for column in range(design.edges[b] + design.counts[b], design.edges[b + 1]):
                regressors[row, column] = 0.0
    return Workspace(regressors, np.zeros((blocks, rows)), buffer[first:middle])


@subroutine
def sweep(design: Design, beta: float, order: int, floor: float, work: Workspace) -> None:
    """Fill the workspace for this beta, in one pass for each group of sums."""
    width, integrals = len(design.rules.regressors), work.integrals
    for first in range(0, width - 1, WIDTH):
        # Each constant order gets a loop of its own.
        if order == 0:
            sweep_group(design, beta, 0, floor, first, work)
        elif order == 1:
            sweep_group(design, beta, 1, floor, first, work)
        else:
            sweep_group(design, beta, 2, floor, first, work)
        for b in range(len(integrals)):
            integrals[b, 0] = design.base_integral[b]
            for j in range(first, min(first + WIDTH, width - 1)):
                for row in range(order + 1):
                    read = load(design.rules.readers, (b, j, 0)) * load(work.scratch, row * WIDTH)
                    integrals[b, row * width + j + 1] = total(read)


@inlined
def sweep_group(
    design: Design, beta: float, order: int, floor: float, first: int, work: Workspace
) -> None:
    """Run eight sums along the path, and leave their integrals at the head of the scratch.

    `sums`, `aged` and `aged_twice` weight each past event by its age to the power 0, 1 and 2.
    Each one's integral follows from what it has lost to decay.
    """
    effects, scratch = design.rules.effects[first // WIDTH], work.scratch
    for at in range(0, len(effects), WIDTH):  # to where loads do not straddle cache lines
        store(scratch, EFFECTS + at, load(effects, at))
    events = len(design.kinds)
    rate, longest = decay_constants(repeat(beta))
    sums = aged = aged_twice = lost = lost_aged = lost_aged_twice = repeat(0.0)
    for tile in range(0, events, TILE):
        size = min(TILE, events - tile)
        for t in range(0, size, WIDTH):
            remaining, spent = decay(load(design.gaps, tile + t), rate, longest)
            store(scratch, REMAINING + t, remaining)
            store(scratch, SPENT + t, spent)
        for t in range(size):
            i = np.uint64(tile + t)
            gap, remaining = design.gaps[i], scratch[REMAINING + t]
            effect = EFFECTS + design.kinds[i] * EFFECT_SIZE
            keep, add = load(scratch, effect + KEEP), load(scratch, effect + ADD)
            added = fma(design.marks[i], load(scratch, effect + ADD_PER_MARK), add)
            store(scratch, t * WIDTH, sums)
            lost = fma(fma(sums, keep, added), scratch[SPENT + t], lost)
            sums = fma(sums, keep * remaining, fma(added, remaining, floor))
            if order >= 1:
                store(scratch, (TILE + t) * WIDTH, aged)
                kept = aged * keep
                aged = fma(aged, keep * remaining, sums * gap)
                lost_aged += kept - aged
                if order == 2:
                    store(scratch, (2 * TILE + t) * WIDTH, aged_twice)
                    kept_twice = aged_twice * keep
                    aged_twice = fma(kept_twice, remaining, fma(kept, remaining, aged) * gap)
                    lost_aged_twice += kept_twice - aged_twice
        record(design, tile // TILE, first, order, work)
    integral = lost / beta
    integral_aged = (lost_aged + integral) / beta
    store(scratch, 0, integral)
    store(scratch, WIDTH, integral_aged)
    store(scratch, 2 * WIDTH, fma(2.0, integral_aged, lost_aged_twice) / beta)


@inlined
def record(design: Design, tile: int, first: int, order: int, work: Workspace) -> None:
    """Copy the sums that each event of the tile reads into its column."""
    width = len(design.rules.regressors)
    for b in range(len(design.counts)):
        for column in range(design.cuts[tile, b], design.cuts[tile + 1, b]):
            for j in range(min(WIDTH, width - 1)):
                if first + j < width - 1:
                    source = design.sources[np.uint64(column), first + j]
                    for derivative in range(order + 1):
                        seen = work.scratch[np.uint64(derivative * TILE * WIDTH + source)]
                        work.regressors[derivative * width + first + j + 1, np.uint64(column)] = (
                            seen
                        )


@kernel
def excitations(design: Design, point: Floats, types: int) -> Floats:
    """[event, type]: each type's intensity above its base, just after the event."""
    rules, beta = design.rules, point[-1]
    width = len(rules.regressors)
    sums = np.zeros(len(rules.effects) * WIDTH)
    result = np.zeros((len(design.kinds), types))
    for i, kind in enumerate(design.kinds):
        for s in range(len(sums)):
            effect = rules.effects[s // WIDTH, kind * EFFECT_SIZE + s % WIDTH :]
            sums[s] = sums[s] * effect[KEEP] + effect[ADD] + design.marks[i] * effect[ADD_PER_MARK]
        for m in range(types):
            for j in range(width - 1):
                coefficient = point[rules.block[m] * width + j + 1]
                result[i, m] += coefficient * sums[j // WIDTH * WIDTH + rules.reads[m, j]]
        remaining = math.exp(-beta * design.gaps[i])
        for s in range(len(sums)):
            sums[s] *= remaining
    return result
