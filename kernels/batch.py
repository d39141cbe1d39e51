"""The log-likelihood and its gradient at several points in one pass, with a point in each lane.

Every lane sees the same event, so nothing is masked or gathered. Lanes never mix: a point's
result depends neither on the other points nor on how many lanes the CPU has.

`forward` carries each channel's excitation along the path. `backward` is its reverse-mode
derivative, so a point whose value disappoints never pays for a gradient.

The derivative in beta needs no sums of its own. The log-intensities, and beta times the
excitations' compensator C, depend on beta only through beta * t. With base rates left aside,

    beta * dL/dbeta = C + the sum of t * dL/dt over all events and the window's end.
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

# Each event adds FLOOR to every channel, because denormal floats are very slow on many CPUs.
FLOOR, SMALLEST_INTENSITY = 1e-290, 1e-280


class Batch(NamedTuple):
    """The inputs, results and working memory of a pass. The lane is the last index of each."""

    points: Floats  # [parameter, lane]
    gradients: Floats  # [parameter, lane]
    values: Floats  # [lane]
    amounts: Floats  # flat [kind, amount, lane]: see `Channels`
    slopes: Floats  # flat [kind, amount, lane]: the log-likelihood's derivative in each amount
    excitations: Floats  # flat [channel, lane]: just after the latest event
    spent: Floats  # flat [event of the tile, lane]: 1 - remaining, to full precision
    remaining: Floats  # flat [event, lane]: exp(-beta * the gap after it)
    intensities: Floats  # flat [event, lane]


def batch_for(design: Design, parameters: int) -> Batch:
    """Memory for passes along this path, in which no row of lanes straddles a cache line."""
    kinds, channels = design.rules.channels.keep.shape
    amounts, events = kinds * (2 * channels + 1), len(design.gaps)
    rows = [parameters, parameters, 1, amounts, amounts, channels, TILE, events, events]
    buffer = np.empty((sum(rows) + 1) * POINTS)
    arrays, begin = [], -buffer.ctypes.data // buffer.itemsize % POINTS
    for count in rows:
        arrays.append(buffer[begin : begin + count * POINTS])
        begin += count * POINTS
    points, gradients, *flat = arrays
    return Batch(points.reshape(-1, POINTS), gradients.reshape(-1, POINTS), *flat)


@subroutine
def forward(design: Design, batch: Batch) -> bool:
    """Set the values, which are -inf where an event has no positive intensity.

    It gives up, and returns False, if the lanes of such points are worth more than starting
    again would cost. The values of the other points are then NaN.
    """
    channels, events = design.rules.channels, len(design.kinds)
    count, beta_row = len(channels.every), (len(batch.points) - 1, 0)
    excitation = registers(count)
    set_amounts(channels, batch)
    beta = load(batch.points, beta_row)
    rate, longest = decay_constants(join(join(beta, beta), join(beta, beta)))

    for c in range(count):
        excitation[c] = repeat(0.0)
    remaining = repeat(0.0)
    lost = repeat(0.0)  # to decay, which is beta * C
    timed_loss = repeat(0.0)  # the forward pass's share of the sum of t * dL/dt
    # One log serves all events: multiply their mantissas, and add their exponents.
    product, exponents, lowest = repeat(1.0), repeat(0.0), repeat(1.0)
    for first in range(0, events, TILE):
        size = min(TILE, events - first)
        set_decays(design.gaps, first, size, rate, longest, batch)
        now = design.times[first]
        for t in range(size):
            i = np.uint64(first + t)
            kind, combined = design.kinds[i], repeat(-0.0)
            for c in range(count):
                store(batch.excitations, c * POINTS, excitation[c])
            own = load(batch.excitations, channels.read[kind] * POINTS)
            base = load(batch.amounts, place(channels, kind, 2 * count)) * design.event_base[i]
            store(batch.intensities, i * POINTS, fma(own, remaining, base))

            for c in range(count):
                kept = remaining if c < len(channels.plain) else remaining * channels.keep[kind, c]
                added = addition(channels, batch, kind, c, design.marks[i])
                excitation[c] = fma(excitation[c], kept, added)
                combined += excitation[c]
            remaining, then = load(batch.remaining, i * POINTS), design.times[i + np.uint64(1)]
            lost = fma(combined, load(batch.spent, t * POINTS), lost)
            timed_loss, now = fma(combined, fma(remaining, -then, now), timed_loss), then

        for t in range(size):
            i = np.uint64(first + t)
            if design.scored[i]:
                intensity = load(batch.intensities, i * POINTS)
                lowest = if_greater(lowest, intensity, intensity, lowest)
                product *= mantissa(intensity)
                exponents += exponent(intensity)
        exponents += exponent(product)
        product = mantissa(product)
        impossible = total(if_greater(lowest, SMALLEST_INTENSITY, 0.0, 1.0))
        if impossible * events > POINTS * first:
            store(batch.values, 0, if_greater(lowest, SMALLEST_INTENSITY, math.nan, -math.inf))
            return False

    store(batch.values, 0, product)
    for lane in range(POINTS):
        batch.values[lane] = math.log(batch.values[lane])
    value = fma(exponents, math.log(2.0), load(batch.values, 0)) - lost / beta
    for b in range(len(design.base_integral)):
        base_rate = load(batch.points, (b * len(design.rules.regressors), 0))
        value -= base_rate * design.base_integral[b]
    store(batch.values, 0, if_greater(lowest, SMALLEST_INTENSITY, value, -math.inf))
    store(batch.gradients, beta_row, (lost / beta + timed_loss) / beta)
    return True


@subroutine
def backward(design: Design, batch: Batch) -> None:
    """Complete the gradients, once, after a whole pass of `forward`."""
    channels, slopes = design.rules.channels, batch.slopes
    count, beta_row = len(channels.every), (len(batch.points) - 1, 0)
    worth = registers(count)  # what one more unit of excitation would add to the log-likelihood
    for at in range(0, len(slopes), POINTS):
        store(slopes, at, repeat(0.0))
    lifetime, beta_slope = 1.0 / load(batch.points, beta_row), load(batch.gradients, beta_row)

    for c in range(count):
        worth[c] = repeat(0.0)
    for later in range(len(design.kinds), 0, -1):
        i = np.uint64(later - 1)
        kind, mark, remaining = design.kinds[i], design.marks[i], load(batch.remaining, i * POINTS)
        gap_worth = fma(remaining, lifetime, -lifetime)  # minus a unit's integral in the gap
        weight = design.scored[i] / load(batch.intensities, i * POINTS)
        base, at = weight * design.event_base[i], place(channels, kind, 2 * count)
        store(slopes, at, load(slopes, at) + base)
        # dL/dt over beta: what the event's additions are worth, less its intensity's excited share.
        time_slope = fma(base, load(batch.amounts, at), -design.scored[i])
        for c in range(count):
            after = fma(worth[c], remaining, gap_worth)
            time_slope = fma(after, addition(channels, batch, kind, c, mark), time_slope)
            at = place(channels, kind, c)
            store(slopes, at, load(slopes, at) + after)
            if c >= len(channels.plain):
                at = place(channels, kind, count + c)
                store(slopes, at, fma(after, mark, load(slopes, at)))
                after *= channels.keep[kind, c]
            worth[c] = fma(weight, channels.reads[kind, c], after)
        beta_slope = fma(time_slope, design.times[i], beta_slope)

    store(batch.gradients, beta_row, beta_slope)
    width = len(design.rules.regressors)
    for j in range(len(batch.gradients) - 1):
        integral = design.base_integral[j // width] if j % width == 0 else 0.0
        store(batch.gradients, (j, 0), repeat(-integral))
    for t in range(len(channels.weights)):
        slope, row = load(slopes, channels.terms[t, 0] * POINTS), (channels.terms[t, 1], 0)
        store(batch.gradients, row, fma(slope, channels.weights[t], load(batch.gradients, row)))


@inlined
def set_amounts(channels: Channels, batch: Batch) -> None:
    for at in range(0, len(batch.amounts), POINTS):
        store(batch.amounts, at, repeat(FLOOR))
    for t in range(len(channels.weights)):
        at, row = channels.terms[t, 0] * POINTS, (channels.terms[t, 1], 0)
        amount = fma(load(batch.points, row), channels.weights[t], load(batch.amounts, at))
        store(batch.amounts, at, amount)


@inlined
def set_decays(
    gaps: Floats, first: int, size: int, rate: Lanes, longest: Lanes, batch: Batch
) -> None:
    """Take a tile's gaps four at a time, because each step of one decay waits for the last."""
    for t in range(0, size, 4):
        i = first + t
        four = join(
            join(repeat(gaps[np.uint64(i)]), repeat(gaps[np.uint64(i + 1)])),
            join(repeat(gaps[np.uint64(i + 2)]), repeat(gaps[np.uint64(i + 3)])),
        )
        remaining, spent = decay(four, rate, longest)
        store(batch.remaining, i * POINTS, remaining)
        store(batch.spent, t * POINTS, spent)


@inlined
def addition(channels: Channels, batch: Batch, kind: int, channel: int, mark: float) -> Lanes:
    """What an event adds to a channel."""
    fixed = load(batch.amounts, place(channels, kind, channel))
    if channel < len(channels.plain):
        return fixed
    per_mark = load(batch.amounts, place(channels, kind, len(channels.every) + channel))
    return fma(per_mark, mark, fixed)


@inlined
def place(channels: Channels, kind: int, amount: int) -> int:
    """Where one of a kind's amounts begins in a flat array."""
    return (kind * (2 * len(channels.every) + 1) + amount) * POINTS
