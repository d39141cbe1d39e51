"""The log-likelihood and its gradient at several points at once, with a point in each lane.

Every lane sees the same event, so nothing is masked or gathered. Lanes never mix: a point's
result depends neither on the other points nor on how many lanes the CPU has.
"""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers, carve
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.lanes import NATIVE_WIDTH

POINTS = NATIVE_WIDTH

TILE = 64  # intervals between two checks for an impossible point

# What a layer carries from tile to tile, after its channels.
LOST, TIMED_LOSS, CARRIED = range(3)


class Channels(NamedTuple):
    """A model in the terms of `channels.Process`, with each amount a sum of coefficients.

    The amounts are [layer, kind, added or added per level, channel], and then the base rates as
    [bin, constant or per level, type].
    """

    every: tuple[int, ...]  # 0, 1, ...: a tuple, so that their number is a compiled constant
    plain: tuple[int, ...]  # the first ones, which no level affects and only a new path resets
    rates: Integers  # [layer]: its place among the parameters
    read: Integers  # [closer]: the channel in its intensity
    reads: Floats  # flat [closer, channel]: 1 for that channel, and 0 for the others
    keep: Floats  # [layer, flat [kind, channel]]
    terms: Integers  # [term, 2]: an amount, and a coefficient in it


class Batch(NamedTuple):
    """The inputs, results and working memory of a pass. The lane is the last index of each."""

    points: Floats  # [parameter, lane]
    gradients: Floats  # [parameter, lane]
    values: Floats  # [lane]
    amounts: Floats  # flat [amount, lane]
    slopes: Floats  # flat [amount, lane]: the log-likelihood's derivative in each amount
    carried: Floats  # flat [layer, channel or LOST or TIMED_LOSS, lane]
    spent: Floats  # flat [interval of the tile, lane]: 1 - remaining, to full precision
    remaining: Floats  # flat [layer, interval, lane]: exp(-rate * its length)
    excited: Floats  # flat [layer, interval, lane]: the layer's part of the closing intensity
    intensities: Floats  # flat [interval, lane]; `backward` puts their reciprocals in their place
    times: Floats  # [interval + 1]: when each begins
    base_integrals: Floats  # [2 * bin + constant or per level]


def batch_for(channels: Channels, design: Design, parameters: int) -> Batch:
    """Memory for passes along this path, in which no row of lanes straddles a cache line."""
    layers, count = len(channels.rates), len(channels.every)
    base_integrals = design.base_integrals.sum(axis=0)
    amounts = 2 * channels.keep.size + len(base_integrals) * count
    intervals = len(design.intervals.gaps)
    by_layer = layers * (intervals + 4)  # decays are written four at a time
    rows = [1, amounts, amounts, layers * (count + CARRIED), TILE]
    rows += [by_layer, by_layer, intervals]
    arrays = carve([(parameters, POINTS)] * 2 + [(length * POINTS,) for length in rows])
    times = np.append(0.0, design.intervals.gaps.cumsum())
    return Batch._make([*arrays, times, base_integrals])
