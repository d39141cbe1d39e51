"""One description of a path that serves every exponential Hawkes model.

A model keeps a few sums that decay as exp(-beta * t). An event multiplies each by a factor and
adds to it. An event's intensity is linear in its regressors: a base, and some of the sums.
Events that share coefficients form a block. Kernels order a parameter vector as each block's
coefficients, base first, and then beta.
"""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.jit import kernel
from hawkes_study.kernels.lanes import WIDTH

TILE = 128  # events handled at once, so that their history stays in the first-level cache
MAX_KINDS = 32

# An event turns a sum into sum * KEEP + ADD + mark * ADD_PER_MARK.
KEEP, ADD, ADD_PER_MARK, EFFECT_SIZE = range(0, 4 * WIDTH, WIDTH)


class Channels(NamedTuple):
    """The rules as they act on excitations: a channel is all the sums that one event type reads.

    Each kind of event has 2 * channels + 1 amounts: what it adds to each channel, what it adds to
    each per mark, and its own base rate. An amount is a weighted sum of coefficients.
    """

    every: tuple[int, ...]  # 0, 1, ...: a tuple, so that their number is a compiled constant
    plain: tuple[int, ...]  # the first ones, which no event resets and no mark affects
    read: Integers  # [kind]: the channel in its own intensity
    reads: Floats  # [kind, channel]: 1 for that channel, and 0 for the others
    keep: Floats  # [kind, channel]
    terms: Integers  # [term, 2]: an amount, counted through all kinds, and a coefficient in it
    weights: Floats  # [term]


class Rules(NamedTuple):
    """What each kind of event reads and changes. Sums come in groups of WIDTH."""

    regressors: tuple[int, ...]  # 0, 1, ...: a tuple, so that their number is a compiled constant
    block: Integers  # [kind]
    reads: Integers  # [kind, j]: regressor j + 1 is this sum of group j // WIDTH
    readers: Floats  # [block, j, sum]: how many of the block's intensities read it so
    effects: Floats  # [group, kind * EFFECT_SIZE + effect + sum]
    channels: Channels


class Design(NamedTuple):
    """A path, arranged so that each block's regressors fill adjacent columns."""

    rules: Rules
    kinds: Integers  # [event]
    marks: Floats  # [event]
    scored: Floats  # [event]: 1 if its log-intensity counts, and else 0
    event_base: Floats  # [event]: its base regressor
    base_integral: Floats  # [block]: over the window and the block's intensities
    duration: float
    times: Floats  # [event + 1]: since the window opened; the last is its end
    gaps: Floats  # [event]: the time to the next event or the end; padded with 0
    base: Floats  # [column]: positive at events, 0 in the padding
    sources: Integers  # [column, j]: where regressor j + 1 is in its tile's [event, sum] history
    cuts: Integers  # [tile + 1, block]: where each tile's columns begin in each block
    edges: Integers  # [block + 1]: where each block's columns begin, a multiple of WIDTH
    counts: Integers  # [block]: its scored events


@kernel
def arrange(
    rules: Rules, elapsed: Floats, end: float, kinds: Integers, base: Floats, scored: Floats
) -> tuple[Floats, Floats, Floats, Integers, Integers, Integers, Integers]:
    """The last seven fields of a `Design`, given each event's base regressor.

    An event that is not scored gets no column, and so adds no log-intensity term.
    """
    events, blocks, reads = len(elapsed), len(rules.readers), len(rules.regressors) - 1
    times, gaps = np.empty(events + 1), np.zeros(events + WIDTH)
    for i in range(events):
        times[i] = elapsed[i]
    times[events] = end
    for i in range(events):
        gaps[i] = times[i + 1] - times[i]

    # An event's rank among those of its block. The cuts are such ranks too, until edges are known.
    ranks, counts = np.empty(events, np.uint32), np.zeros(blocks, np.int64)
    cuts, edges = (
        np.zeros(((events + TILE - 1) // TILE + 1, blocks), np.uint32),
        np.zeros(blocks + 1, np.int64),
    )
    for tile in range(len(cuts) - 1):
        for i in range(np.uint64(tile * TILE), np.uint64(min((tile + 1) * TILE, events))):
            block = rules.block[kinds[i]]
            ranks[i] = counts[block]
            counts[block] += scored[i] > 0
        for b in range(blocks):
            cuts[tile + 1, b] = counts[b]
    for b in range(blocks):
        edges[b + 1] = edges[b] + (counts[b] + WIDTH - 1) // WIDTH * WIDTH
        for tile in range(len(cuts)):
            cuts[tile, b] += edges[b]

    arranged, sources = np.zeros(edges[blocks]), np.empty((edges[blocks], reads), np.uint16)
    for i in range(events):
        if not scored[i]:
            continue
        kind = kinds[i]
        column = np.uint64(edges[rules.block[kind]] + ranks[i])
        arranged[column] = base[i]
        for j in range(reads):
            sources[column, j] = i % TILE * WIDTH + rules.reads[kind, j]
    return times, gaps, arranged, sources, cuts, edges, counts
