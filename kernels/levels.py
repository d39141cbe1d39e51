"""The spread's level, and the moves of the quotes. Prices are in ticks."""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.jit import inlined, kernel, unrolled

ASK_UP, ASK_DOWN, BID_UP, BID_DOWN = range(4)


class Level(NamedTuple):
    """With L ticks above the minimum spread: min(L, cap) * scale, over bid + ask if relative."""

    scale: float
    relative: bool
    cap: int


class Quotes(NamedTuple):
    """What a simulator needs to move the quotes."""

    level: Level
    jump_odds: Floats  # Walker's alias method: [type, column] has the odds of the column's
    jump_sizes: Integers  # second size, and [type, column, 2] its two sizes
    bids: Integers  # the opening quote, and then the one after each event
    asks: Integers


@inlined
def level_at(level: Level, bid: int, ask: int) -> float:
    return min(ask - bid - 1, level.cap) * level.scale / (bid + ask if level.relative else 1)


@inlined
def kind_of(event: int, bid: int, ask: int) -> int:
    """An event's type, plus 4 if it leaves the spread at its minimum."""
    return event + 4 * (ask - bid == 1)


@inlined
def moved(quotes: Quotes, bid: int, ask: int, event: int, uniform: float) -> tuple[int, int]:
    """The quote after an event. No branch depends on its type, which would be mispredicted."""
    draw = uniform * quotes.jump_odds.shape[1]
    column, row = np.uint32(draw), np.uint64(event)
    jump = quotes.jump_sizes[row, column, np.uint8(draw - column < quotes.jump_odds[row, column])]
    widens = (event == ASK_UP) | (event == BID_DOWN)
    jump = min(jump, ask - bid - 1 + widens * jump)
    bid += jump * (np.int64(event == BID_UP) - np.int64(event == BID_DOWN))
    return bid, ask + jump * (np.int64(event == ASK_UP) - np.int64(event == ASK_DOWN))


@kernel
@unrolled
def kinds_and_levels(
    level: Level, types: Integers, bids: Integers, asks: Integers
) -> tuple[Integers, Floats]:
    """At the opening, whose kind is left unset, and after each event."""
    kinds, levels = np.empty(len(bids), np.uint8), np.empty(len(bids))
    for i in range(len(levels)):
        levels[i] = level_at(level, bids[i], asks[i])
    for i in range(len(types)):
        kinds[i + 1] = kind_of(types[i], bids[i + 1], asks[i + 1])
    return kinds, levels
