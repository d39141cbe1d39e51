"""The passes that fill a `Batch`.

`forward` carries each channel's excitation along the path. `backward` is its reverse-mode
derivative, so a point whose value disappoints never pays for a gradient.

The derivative in a layer's rate needs no sums of its own. The layer's excitations, and the rate
times their compensator C, depend on it only through rate * t. Within that layer, then,

    rate * dL/drate = C + the sum of t * dL/dt over the ends of all intervals.
"""

import math

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.batch import CARRIED, LOST, POINTS, TILE, TIMED_LOSS, Batch, Channels
from hawkes_study.kernels.decay import decay, decay_constants
from hawkes_study.kernels.design import OPENS_PATH, Intervals
from hawkes_study.kernels.jit import inlined, subroutine, unrolled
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

load, repeat, registers = of_width(POINTS)

# Each opening adds FLOOR to every channel, because denormal floats are very slow on many CPUs.
FLOOR, SMALLEST_INTENSITY = 1e-290, 1e-280


@subroutine
def forward(channels: Channels, intervals: Intervals, batch: Batch, is_full: bool) -> bool:
    """Set the values, which are -inf where an event has no positive intensity.

    It gives up, and returns False, if all points are such. If the batch `is_full`, so that others
    may wait for a lane, it does so once those lanes are worth more than starting again would cost.
    The values of the other points are then NaN.
    """
    count, length = len(channels.every), len(intervals.gaps)
    closers, bins, levels = intervals.closers, intervals.bins, intervals.levels
    bases = batch.amounts[first_amount(channels, len(channels.rates)) :]
    intensities = batch.intensities
    set_amounts(channels, batch)
    for at in range(0, len(batch.carried), POINTS):
        store(batch.carried, at, repeat(0.0))
    # One log serves all events: multiply their mantissas, and add their exponents.
    product, exponents, lowest = repeat(1.0), repeat(0.0), repeat(1.0)
    for first in range(0, length, TILE):
        size = min(TILE, length - first)
        for layer in range(len(channels.rates)):
            forward_layer(channels, intervals, batch, layer, first, size)
        for i in range(np.uint64(first), np.uint64(first + size)):
            if closers[i] < count:
                at = (2 * count * bins[i] + closers[i]) * POINTS
                intensity = fma(load(bases, at + count * POINTS), levels[i], load(bases, at))
                intensity += load(intensities, i * POINTS)
                store(intensities, i * POINTS, intensity)
                lowest = if_greater(lowest, intensity, intensity, lowest)
                product *= mantissa(intensity)
                exponents += exponent(intensity)
        exponents += exponent(product)
        product = mantissa(product)
        impossible = total(if_greater(lowest, SMALLEST_INTENSITY, 0.0, 1.0))
        if impossible == POINTS or (is_full and impossible * length > POINTS * first):
            store(batch.values, 0, if_greater(lowest, SMALLEST_INTENSITY, math.nan, -math.inf))
            return False

    store(batch.values, 0, product)
    for lane in range(POINTS):
        batch.values[lane] = math.log(batch.values[lane])
    value = fma(exponents, math.log(2.0), load(batch.values, 0))
    for layer, rate in enumerate(channels.rates):
        value -= carried(channels, batch, layer, LOST) / load(batch.points, (rate, 0))
    for k in range(len(batch.base_integrals) * count):
        value -= load(bases, k * POINTS) * batch.base_integrals[k // count]
    store(batch.values, 0, if_greater(lowest, SMALLEST_INTENSITY, value, -math.inf))
    return True


@subroutine
@unrolled
def forward_layer(
    channels: Channels, intervals: Intervals, batch: Batch, layer: int, first: int, size: int
) -> None:
    """Carry one layer along a tile, and add its part to the intensities."""
    count = len(channels.every)
    excitation = registers(count)
    kinds = intervals.kinds[first:]
    levels = intervals.levels[first:]
    closers = intervals.closers[first:]
    shift, times = start_of(intervals, layer) + first * POINTS, batch.times[first:]
    remainders, spent, excited = batch.remaining[shift:], batch.spent, batch.excited[shift:]
    amounts, keep = batch.amounts[first_amount(channels, layer) :], channels.keep[layer]
    own = batch.carried[layer * (count + CARRIED) * POINTS :]
    intensities = batch.intensities[first * POINTS :]
    read, new_path = channels.read, len(keep) // count + OPENS_PATH
    rates = load(batch.points, (channels.rates[layer], 0))
    set_decays(intervals.gaps[first:], size, rates, remainders, spent)

    for c in range(count):
        excitation[c] = load(own, c * POINTS)
    lost = carried(channels, batch, layer, LOST)  # to decay, which is rate * C
    timed_loss = carried(channels, batch, layer, TIMED_LOSS)  # its share of the sum of t * dL/dt
    remaining, now = load(batch.remaining, shift - POINTS) if first else repeat(0.0), times[0]
    for t in range(size):
        kind, combined = kinds[t], repeat(-0.0)
        if kind == new_path:
            remaining = repeat(0.0)
        for c in range(count):
            is_plain = c < len(channels.plain)
            kept = remaining if is_plain else remaining * keep[np.uint64(kind * count + c)]
            added = addition(amounts, count, kind, c, is_plain, levels[t])
            excitation[c] = fma(excitation[c], kept, added)
            combined += excitation[c]
            store(own, c * POINTS, excitation[c])
        remaining, then = load(remainders, t * POINTS), times[np.uint64(t + 1)]
        part = load(own, read[closers[t]] * POINTS) * remaining
        store(excited, t * POINTS, part)
        store(intensities, t * POINTS, part + load(intensities, t * POINTS) if layer else part)
        lost = fma(combined, load(spent, t * POINTS), lost)
        timed_loss, now = fma(combined, fma(remaining, -then, now), timed_loss), then
    store(own, (count + LOST) * POINTS, lost)
    store(own, (count + TIMED_LOSS) * POINTS, timed_loss)


@subroutine
def backward(channels: Channels, intervals: Intervals, batch: Batch) -> None:
    """Set the gradients, once, after a whole pass of `forward`."""
    count, slopes = len(channels.every), batch.slopes
    for at in range(0, len(slopes), POINTS):
        store(slopes, at, repeat(0.0))
    base_slopes = slopes[first_amount(channels, len(channels.rates)) :]
    for k in range(len(batch.base_integrals) * count):
        store(base_slopes, k * POINTS, repeat(-batch.base_integrals[k // count]))
    for j in range(len(batch.gradients)):
        store(batch.gradients, (j, 0), repeat(0.0))
    for layer in range(len(channels.rates)):
        backward_layer(channels, intervals, batch, layer)
    for t in range(len(channels.terms)):
        slope, row = load(slopes, channels.terms[t, 0] * POINTS), (channels.terms[t, 1], 0)
        store(batch.gradients, row, slope + load(batch.gradients, row))


@subroutine
@unrolled
def backward_layer(channels: Channels, intervals: Intervals, batch: Batch, layer: int) -> None:
    """Add to the slopes of a layer's amounts and its rate. The first also does the base rates'."""
    count = len(channels.every)
    worth = registers(count)  # what one more unit of excitation would add to the log-likelihood
    kinds = intervals.kinds
    levels = intervals.levels
    bins = intervals.bins
    closers = intervals.closers
    shift, times, weights = start_of(intervals, layer), batch.times, batch.intensities
    remainders, excited = batch.remaining[shift:], batch.excited[shift:]
    amounts = batch.amounts[first_amount(channels, layer) :]
    slopes = batch.slopes[first_amount(channels, layer) :]
    base_slopes = batch.slopes[first_amount(channels, len(channels.rates)) :]
    keep = channels.keep[layer]
    reads = channels.reads
    new_path, rate_row = len(keep) // count + OPENS_PATH, (channels.rates[layer], 0)

    lifetime = 1.0 / load(batch.points, rate_row)
    compensator = carried(channels, batch, layer, LOST) * lifetime
    rate_slope = (compensator + carried(channels, batch, layer, TIMED_LOSS)) * lifetime
    time_slope = repeat(0.0)  # dL/dt over the rate, at the end of the interval
    for c in range(count):
        worth[c] = repeat(0.0)
    for later in range(len(kinds), 0, -1):
        i = np.uint64(later - 1)
        kind, level, closer, weight = kinds[i], levels[i], closers[i], repeat(0.0)
        if closer < count:
            weight = load(weights, i * POINTS)
            if layer == 0:
                weight, at = 1.0 / weight, (2 * count * bins[i] + closer) * POINTS
                store(weights, i * POINTS, weight)
                store(base_slopes, at, load(base_slopes, at) + weight)
                at += count * POINTS
                store(base_slopes, at, fma(weight, level, load(base_slopes, at)))
        time_slope = fma(-weight, load(excited, i * POINTS), time_slope)
        rate_slope = fma(time_slope, times[np.uint64(later)], rate_slope)

        remaining, time_slope = load(remainders, i * POINTS), repeat(-0.0)
        gap_worth = fma(remaining, lifetime, -lifetime)  # minus a unit's integral in the interval
        for c in range(count):
            is_plain, at = c < len(channels.plain), (2 * count * kind + c) * POINTS
            at_end = fma(weight, reads[np.uint64(closer * count + c)], worth[c])
            after = fma(at_end, remaining, gap_worth)
            time_slope = fma(after, addition(amounts, count, kind, c, is_plain, level), time_slope)
            store(slopes, at, load(slopes, at) + after)
            if not is_plain:
                at += count * POINTS
                store(slopes, at, fma(after, level, load(slopes, at)))
                after *= keep[np.uint64(kind * count + c)]
            worth[c] = after
        if kind == new_path:
            for c in range(count):
                worth[c] = repeat(0.0)
    store(batch.gradients, rate_row, load(batch.gradients, rate_row) + rate_slope)


@inlined
def set_amounts(channels: Channels, batch: Batch) -> None:
    for at in range(0, len(batch.amounts), POINTS):
        store(batch.amounts, at, repeat(FLOOR))
    for t in range(len(channels.terms)):
        at, row = channels.terms[t, 0] * POINTS, (channels.terms[t, 1], 0)
        store(batch.amounts, at, load(batch.points, row) + load(batch.amounts, at))


@inlined
def set_decays(gaps: Floats, size: int, rates: Lanes, remaining: Floats, spent: Floats) -> None:
    """Take a tile's gaps four at a time, because each step of one decay waits for the last."""
    halving_rates, longest = decay_constants(join(join(rates, rates), join(rates, rates)))
    last = np.uint64(size - 1)
    for t in range(np.uint64(0), np.uint64(size), np.uint64(4)):
        second, third = min(t + np.uint64(1), last), min(t + np.uint64(2), last)
        four = join(
            join(repeat(gaps[t]), repeat(gaps[second])),
            join(repeat(gaps[third]), repeat(gaps[min(t + np.uint64(3), last)])),
        )
        shares = decay(four, halving_rates, longest)
        store(remaining, t * POINTS, shares[0])
        store(spent, t * POINTS, shares[1])


@inlined
def addition(
    amounts: Floats, count: int, kind: int, channel: int, is_plain: bool, level: float
) -> Lanes:
    """What an opening adds to one of a layer's `count` channels."""
    at = (2 * count * kind + channel) * POINTS
    fixed = load(amounts, at)
    return fixed if is_plain else fma(load(amounts, at + count * POINTS), level, fixed)


@inlined
def carried(channels: Channels, batch: Batch, layer: int, which: int) -> Lanes:
    count = len(channels.every)
    return load(batch.carried, (layer * (count + CARRIED) + count + which) * POINTS)


@inlined
def start_of(intervals: Intervals, layer: int) -> int:
    """Where a layer begins in `remaining` and in `excited`."""
    return layer * (len(intervals.gaps) + 4) * POINTS


@inlined
def first_amount(channels: Channels, layer: int) -> int:
    """Where a layer's amounts begin. The base rates follow the last layer."""
    return int(2 * layer * channels.keep.shape[1] * POINTS)
