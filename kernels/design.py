"""A Hawkes model and a path, in the form that the likelihood's kernels read.

A model keeps a few sums that decay as exp(-rate * t). An event multiplies each by a factor and
adds to it. An intensity is a sum of terms, each a coefficient times a regressor. A regressor is
one of the sums, or a base: the constant 1 or the spread's level.

A path is a row of intervals. Each is opened by something that acts on the sums, and may be closed
by a scored event. Events of one type in one time-of-day bin have the same terms, and form a block.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.jit import kernel, unrolled
from hawkes_study.kernels.lanes import WIDTH

TILE = 256  # intervals that are swept at once, so that their history stays in the first-level cache

# The opening of an interval turns a sum into sum * KEEP + ADD + level * ADD_PER_LEVEL.
KEEP, ADD, ADD_PER_LEVEL, EFFECT_SIZE = range(0, 4 * WIDTH, WIDTH)

FLOOR = 1e-100

TERM = np.dtype(
    [
        ("coefficient", np.int64),  # its place among the parameters
        ("slot", np.int64),  # its place among the members of its group
        ("bundle", np.int64),  # of its sum, or BASES
        ("lane", np.int64),  # in that bundle; for a base, 2 * bin + (1 for the level, else 0)
    ],
    align=True,
)
BASES = -1

# The last two kinds of opening are no events. The first resets every sum, the other does nothing.
OPENS_PATH, OPENS_BIN = -2, -1


class Rules(NamedTuple):
    """A model. A bundle is up to WIDTH sums with one rate, which are swept side by side.

    A group is a set of coefficients that share no block with any other.
    """

    rates: Integers  # [bundle]: the place of its rate among the parameters
    sizes: Integers  # [bundle]: its number of sums
    effects: Floats  # [without or with the FLOOR, bundle, kind * EFFECT_SIZE + effect + lane]
    terms: NDArray[np.void]  # [block, term]: the bases first, and then by rate
    widths: Integers  # [block]: its number of terms
    integrated: NDArray[np.void]  # the terms of the compensator, each once
    members: Integers  # the coefficients, group by group
    edges: Integers  # [group + 1]: where each begins in `members`
    groups: Integers  # [block]
    largest_group: int


class Intervals(NamedTuple):
    kinds: Integers  # what opens each: a row of the effects
    levels: Floats
    bins: Integers
    gaps: Floats  # their lengths
    closers: Integers  # the type of the scored event that ends it, or else the number of types


class Design(NamedTuple):
    """A path, cut into chunks of intervals. In a chunk, each block's events fill adjacent columns.

    Such a run of columns begins at a multiple of WIDTH, and at least WIDTH spare ones follow it.
    A block's runs follow one another, so that a long path is read from memory in long streams.
    """

    intervals: Intervals
    chunks: Integers  # [chunk + 1]: the first interval of each
    duration: float
    cuts: Integers  # [chunk, tile + 1, block]: the first column of each tile's events
    shifts: Integers  # [chunk, block]: its first column, less that in rows of this chunk alone
    places: Integers  # [column]: its interval, counted within the tile
    base_integrals: Floats  # [chunk, lane]
    counts: Integers  # [block]: its scored events
    widest_chunk: int  # in columns


@kernel
@unrolled
def arrange(
    intervals: Intervals, chunks: Integers, types: int, bins: int
) -> tuple[Integers, Integers, Integers, Floats, Integers, int]:
    """The last six fields of a `Design`."""
    longest, blocks = 0, types * bins
    for chunk in range(len(chunks) - 1):
        longest = max(longest, chunks[chunk + 1] - chunks[chunk])
    tiles = (longest + TILE - 1) // TILE
    cuts = np.empty((len(chunks) - 1, tiles + 1, blocks), np.int64)

    # Unscored events go to one further type, so that no branch depends on an event. `found`
    # first counts each block's events in the chunk, and later holds its first column.
    found = np.empty(bins * (types + 1), np.uint32)
    ranks = np.empty(len(intervals.gaps), np.uint32)
    for chunk in range(len(cuts)):
        first, last = chunks[chunk], chunks[chunk + 1]
        for k in range(len(found)):
            found[k] = 0
        for tile in range(tiles + 1):
            for b in range(blocks):
                cuts[chunk, tile, b] = found[b + b // types]
            for i in range(first + tile * TILE, min(first + (tile + 1) * TILE, last)):
                at = np.uint64(i)
                key = np.uint64(intervals.bins[at] * (types + 1) + intervals.closers[at])
                ranks[at] = found[key]
                found[key] += 1

    shifts, widths = np.empty((len(cuts), blocks), np.int64), np.zeros(len(cuts), np.int64)
    counts, columns, widest = np.zeros(blocks, np.int64), 0, 0
    for b in range(blocks):
        for chunk in range(len(cuts)):
            count, shifts[chunk, b] = cuts[chunk, tiles, b], columns - widths[chunk]
            for tile in range(tiles + 1):
                cuts[chunk, tile, b] += columns
            run = (count + 2 * WIDTH - 1) // WIDTH * WIDTH if count else 0
            counts[b] += count
            columns += run
            widths[chunk] += run
            widest = max(widest, widths[chunk])

    places, base_integrals = np.zeros(columns, np.uint8), np.zeros((len(cuts), 2 * bins))
    for chunk in range(len(cuts)):
        first, last = chunks[chunk], chunks[chunk + 1]
        for b in range(blocks):
            found[b + b // types] = cuts[chunk, 0, b]
        seconds, level_seconds, current = 0.0, 0.0, intervals.bins[first]
        for i in range(first, last):
            at = np.uint64(i)
            if intervals.bins[at] != current:
                base_integrals[chunk, 2 * current] += seconds
                base_integrals[chunk, 2 * current + 1] += level_seconds
                seconds, level_seconds, current = 0.0, 0.0, intervals.bins[at]
            seconds += intervals.gaps[at]
            level_seconds += intervals.gaps[at] * intervals.levels[at]
            if intervals.closers[at] < types:
                key = np.uint64(current * (types + 1) + intervals.closers[at])
                places[found[key] + ranks[at]] = np.uint64(i - first) % TILE
        base_integrals[chunk, 2 * current] += seconds
        base_integrals[chunk, 2 * current + 1] += level_seconds
    return cuts, shifts, places, base_integrals, counts, widest
