"""The log-likelihood and its gradient at several points in one pass, with a point in each lane.

Every lane sees the same event, so nothing is masked or gathered. Lanes never mix: a point's
result does not depend on the other points, or on how many lanes the CPU has.

`forward` carries each channel's excitation along the path. `backward` is its reverse-mode
derivative, and so costs the same however many parameters a channel has.
"""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.decay import decay, decay_constants
from hawkes_study.kernels.design import Channels, Design
from hawkes_study.kernels.jit import cpu_features, inlined, subroutine
from hawkes_study.kernels.lanes import (
    Lanes,
    exponent,
    fma,
    if_greater,
    join,
    mantissa,
    of_width,
    store,
    total,
)

POINTS = 8 if "+avx512f" in cpu_features() else 4  # as many as fill a register
load, repeat, registers = of_width(POINTS)

TILE = 64  # events between two checks for an impossible point

# An excitation never decays below FLOOR, because denormal floats are very slow on many CPUs.
FLOOR, SMALLEST_INTENSITY = 1e-290, 1e-280


class Batch(NamedTuple):
    """The inputs, results and working memory of a pass. The lane is the last index of each."""

    points: Floats  # [parameter, lane]
    values: Floats  # [lane]
    gradients: Floats  # [parameter, lane]
    amounts: Floats  # flat [amount, lane]: see `Channels`
    slopes: Floats  # flat [amount, lane]: the log-likelihood's derivative in each amount
    excitations: Floats  # flat [channel, lane]: just before the current event
    spent: Floats  # flat [event of the tile, lane]: 1 - remaining, to full precision
    remaining: Floats  # flat [event, lane]: exp(-beta * gap)
    intensities: Floats  # flat [event, lane]


def batch_for(design: Design, parameters: int) -> Batch:
    """Memory for passes along this path, in which every array begins on a cache line."""
    kinds, channels = design.rules.channels.keep.shape
    amounts = kinds * (2 * channels + 1)
    rows = [parameters, 1, parameters, amounts, amounts, channels, TILE, *[len(design.gaps)] * 2]
    buffer = np.empty((sum(rows) + 1) * POINTS)
    arrays, begin = [], -buffer.ctypes.data // buffer.itemsize % POINTS
    for count in rows:
        arrays.append(buffer[begin : (begin := begin + count * POINTS)])
    points, values, gradients, *rest = arrays
    return Batch(points.reshape(-1, POINTS), values, gradients.reshape(-1, POINTS), *rest)


@subroutine
def forward(design: Design, batch: Batch) -> bool:
    """Set the values, which are -inf where an event has no positive intensity.

    It gives up, and returns False, if new points in place of those known to be impossible would
    gain more than starting again loses. The values of the other points are then NaN.
    """
    channels, events = design.rules.channels, len(design.kinds)
    count, plain = len(channels.every), len(channels.plain)
    set_amounts(channels, batch)
    beta = load(batch.points, (len(batch.points) - 1, 0))
    rate, longest = decay_constants(fourfold(beta, beta, beta, beta))

    excitation = registers(count)
    for c in range(count):
        excitation[c] = repeat(0.0)
    # One log serves all events: multiply their mantissas, and add their exponents.
    product, exponents = repeat(1.0), repeat(0.0)
    lowest, lost, moment = repeat(1.0), repeat(0.0), repeat(0.0)
    remaining = repeat(0.0)
    for first in range(0, events, TILE):
        size = min(TILE, events - first)
        for t in range(0, size, 4):  # four gaps at once, or each step would wait for the last
            i, gaps = np.uint64(first + t), design.gaps
            four = fourfold(repeat(gaps[i]), repeat(gaps[i + 1]), repeat(gaps[i + 2]), repeat(gaps[i + 3]))
            remaining_four, spent = decay(four, rate, longest)
            store(batch.remaining, i * POINTS, remaining_four)
            store(batch.spent, t * POINTS, spent)
        for t in range(size):
            i = np.uint64(first + t)
            kind = design.kinds[i]
            amounts = kind * (2 * count + 1) * POINTS
            for c in range(count):
                store(batch.excitations, c * POINTS, excitation[c])
            base_rate = load(batch.amounts, amounts + 2 * count * POINTS)
            own = load(batch.excitations, channels.read[kind] * POINTS)
            store(batch.intensities, i * POINTS, fma(own, remaining, base_rate * design.event_base[i]))

            combined = repeat(-0.0)
            for c in range(count):
                kept = remaining if c < plain else remaining * channels.keep[kind, c]
                added = addition(channels, batch, amounts, c, design.marks[i])
                excitation[c] = fma(excitation[c], kept, added)
                combined += excitation[c]
            remaining = load(batch.remaining, i * POINTS)
            lost = fma(combined, load(batch.spent, t * POINTS), lost)
            moment = fma(combined, fma(remaining, design.times[i + np.uint64(1)], -design.times[i]), moment)
        for t in range(size):
            i = np.uint64(first + t)
            if design.scored[i]:
                intensity = load(batch.intensities, i * POINTS)
                lowest = if_greater(intensity, lowest, lowest, intensity)
                product *= mantissa(intensity)
                exponents += exponent(intensity)
        exponents += exponent(product)
        product = mantissa(product)

        impossible = total(if_greater(lowest, SMALLEST_INTENSITY, 0.0, 1.0))
        if impossible * events > POINTS * first:
            store(batch.values, 0, if_greater(lowest, SMALLEST_INTENSITY, math.nan, -math.inf))
            return False

    store(batch.gradients, (len(batch.points) - 1, 0), (lost / beta - moment) / beta)
    value = exponents * math.log(2.0) - lost / beta
    width = len(design.rules.regressors)
    for b in range(len(design.base_integral)):
        value -= load(batch.points, (b * width, 0)) * design.base_integral[b]
    store(batch.values, 0, product)
    for lane in range(POINTS):
        batch.values[lane] = math.log(batch.values[lane])
    value += load(batch.values, 0)
    store(batch.values, 0, if_greater(lowest, SMALLEST_INTENSITY, value, -math.inf))
    return True


@subroutine
def backward(design: Design, batch: Batch) -> None:
    """Set the gradients, after a whole pass of `forward`."""
    channels, slopes = design.rules.channels, batch.slopes
    count, plain = len(channels.every), len(channels.plain)
    for at in range(0, len(slopes), POINTS):
        store(slopes, at, repeat(0.0))
    scale = 1.0 / load(batch.points, (len(batch.points) - 1, 0))

    worth = registers(count)
    for c in range(count):
        worth[c] = repeat(0.0)
    beta_slope = load(batch.gradients, (len(batch.points) - 1, 0))
    for later in range(len(design.kinds), 0, -1):
        i = np.uint64(later - 1)
        kind, mark = design.kinds[i], design.marks[i]
        amounts = kind * (2 * count + 1) * POINTS
        remaining = load(batch.remaining, i * POINTS)
        cost = (remaining - 1.0) * scale  # a unit's compensator in the gap
        weight, balance = repeat(0.0), repeat(0.0)
        if design.scored[i]:
            weight = 1.0 / load(batch.intensities, i * POINTS)
            at, base = amounts + 2 * count * POINTS, weight * design.event_base[i]
            store(slopes, at, load(slopes, at) + base)
            balance = fma(base, load(batch.amounts, at), -1.0)
        for c in range(count):
            after = fma(worth[c], remaining, cost)
            balance = fma(after, addition(channels, batch, amounts, c, mark), balance)
            at = amounts + c * POINTS
            store(slopes, at, load(slopes, at) + after)
            if c >= plain:
                at += count * POINTS
                store(slopes, at, fma(after, mark, load(slopes, at)))
                after *= channels.keep[kind, c]
            worth[c] = fma(weight, channels.reads[kind, c], after)
        beta_slope = fma(balance, design.times[i], beta_slope)

    gradients, width = batch.gradients, len(design.rules.regressors)
    for j in range(len(gradients) - 1):
        integral = design.base_integral[j // width] if j % width == 0 else 0.0
        store(gradients, (j, 0), repeat(-integral))
    for t in range(len(channels.weights)):
        amount, j = channels.terms[t, 0], channels.terms[t, 1]
        slope = load(slopes, amount * POINTS)
        store(gradients, (j, 0), fma(slope, channels.weights[t], load(gradients, (j, 0))))
    store(gradients, (len(gradients) - 1, 0), beta_slope)


@inlined
def set_amounts(channels: Channels, batch: Batch) -> None:
    for at in range(0, len(batch.amounts), POINTS):
        store(batch.amounts, at, repeat(FLOOR))
    for t in range(len(channels.weights)):
        at, coefficient = channels.terms[t, 0] * POINTS, load(batch.points, (channels.terms[t, 1], 0))
        store(batch.amounts, at, fma(coefficient, channels.weights[t], load(batch.amounts, at)))


@inlined
def addition(channels: Channels, batch: Batch, amounts: int, channel: int, mark: float) -> Lanes:
    """What an event adds to a channel, given where the amounts of its kind begin."""
    added = load(batch.amounts, amounts + channel * POINTS)
    if channel < len(channels.plain):
        return added
    return fma(load(batch.amounts, amounts + (len(channels.every) + channel) * POINTS), mark, added)


@inlined
def fourfold(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    return join(join(a, b), join(c, d))
