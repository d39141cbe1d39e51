"""Simulation from the intensities: draw each wait from their total, and the type from its parts.

The causes of an event are the layers of excitation, and after them the base rates.
"""

import math

from numpy.random import Generator

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.channels import Process, after_opening, base_rate
from hawkes_study.kernels.generators import generator_at
from hawkes_study.kernels.jit import inlined, kernel, unrolled
from hawkes_study.kernels.lanes import stack_array
from hawkes_study.kernels.levels import Quotes, kind_of, level_at, moved

NEGLIGIBLE = 200.0  # rate * time, beyond which no excitation is left


@kernel
@unrolled
def simulate(
    rng_address: int,
    process: Process,
    every_type: tuple[int, ...],
    every_layer: tuple[int, ...],
    quotes: Quotes | None,
    thinning: bool,
    end: float,
    times: Floats,
    types: Integers,
) -> int:
    """Fill `times`, `types` and any quotes, and return the number of events.

    It stops when they are full, at the time `end`, or once the bid is no longer positive.
    `every_type` and `every_layer` are 0, 1, ...: tuples, so that the loops over them unroll.
    """
    rng, size, layers = generator_at(rng_address), len(every_type), len(every_layer)
    parts, totals = stack_array((layers, size)), stack_array((layers + 1,))
    remaining = stack_array((layers,))
    for layer in range(layers):
        totals[layer] = 0.0
        for m in range(size):
            parts[layer, m] = 0.0
    time = level = choice = jump_choice = 0.0
    bid = ask = bins_passed = bin_ = 0
    (constant, per_level), bin_end = _total_bases(process, bin_), process.bin_length
    if quotes is not None:
        bid, ask = quotes.bids[0], quotes.asks[0]
        level = level_at(quotes.level, bid, ask)
    for i in range(len(times)):
        if quotes is not None:
            choice, jump_choice = rng.random(), rng.random()
        while True:
            totals[layers] = constant + level * per_level
            if thinning:
                wait, cause = _thinned_wait(
                    rng, process.rates, layers, totals, bin_end - time, remaining
                )
            else:
                wait, cause = _exact_wait(rng, process.rates, layers, totals, remaining)
            if time + wait < bin_end or bin_end >= end:
                break
            # The base rates change first. A wait has no memory, so it is drawn anew from there.
            for layer in range(layers):
                share = _decayed(process.rates[layer] * (bin_end - time))
                totals[layer] *= share
                for m in range(size):
                    parts[layer, m] *= share
            time, bins_passed = bin_end, bins_passed + 1
            bin_, bin_end = bins_passed % process.bins, (bins_passed + 1) * process.bin_length
            constant, per_level = _total_bases(process, bin_)
        time = later(time, wait)
        if time > end:
            return i

        draw, event = (rng.random() if quotes is None else choice) * totals[cause], 0
        for m in range(size - 1):
            draw -= base_rate(process, size, bin_, level, m) if cause == layers else parts[cause, m]
            event += draw >= 0
        times[i], types[i], kind = time, event, event
        if quotes is not None:
            bid, ask = moved(quotes, bid, ask, event, jump_choice)
            quotes.bids[i + 1], quotes.asks[i + 1] = bid, ask
            if bid <= 0:
                return i + 1
            kind, level = kind_of(event, bid, ask), level_at(quotes.level, bid, ask)
        for layer in range(layers):
            total, share = -0.0, remaining[layer]
            for m in range(size):
                part = parts[layer, m] * share
                part = after_opening(process, size, layer, kind, level, m, part)
                parts[layer, m], total = part, total + part
            totals[layer] = total
    return len(times)


@inlined
def _total_bases(process: Process, bin_: int) -> tuple[float, float]:
    """The sum of the base rates is the first plus the level times the second."""
    constant = per_level = 0.0
    for m in range(process.types):
        constant += process.bases[2 * bin_ * process.types + m]
        per_level += process.bases[(2 * bin_ + 1) * process.types + m]
    return constant, per_level


@inlined
@unrolled
def _exact_wait(
    rng: Generator, rates: Floats, layers: int, totals: Floats, remaining: Floats
) -> tuple[float, int]:
    """The wait and its cause. `remaining` receives the share of each layer that outlasts it.

    No rejection (Dassios and Zhao, 2013): each cause proposes a time, and the earliest wins.
    """
    cause = layers
    wait = rng.standard_exponential() / totals[cause]
    for layer in range(layers):
        needed = rng.standard_exponential()
        # A layer's integral is at most its start times the wait, which spares most logarithms.
        if rates[layer] * needed < totals[layer] and needed < totals[layer] * wait:
            remaining[layer] = 1 - rates[layer] * needed / totals[layer]
            proposal = -math.log(remaining[layer]) / rates[layer]
            if proposal < wait:
                wait, cause = proposal, layer
    for layer in range(layers):
        if layer != cause:
            remaining[layer] = _decayed(rates[layer] * wait)
    return wait, cause


@inlined
def _thinned_wait(
    rng: Generator, rates: Floats, layers: int, totals: Floats, longest: float, remaining: Floats
) -> tuple[float, int]:
    """Ogata's (1981) thinning: between events the intensity only falls. It stops at `longest`."""
    wait, bound = 0.0, 0.0
    for total in totals:
        bound += total
    while wait < longest:
        wait += rng.standard_exponential() / bound
        height, bound = rng.random() * bound, totals[layers]
        cause = layers if height < bound else -1
        for layer in range(layers):
            remaining[layer] = _decayed(rates[layer] * wait)
            bound += totals[layer] * remaining[layer]
            cause = layer if cause < 0 and height < bound else cause
        if cause >= 0:
            return wait, cause
    return math.inf, 0


@inlined
def _decayed(exponent: float) -> float:
    return math.exp(-exponent) if exponent < NEGLIGIBLE else 0.0


@inlined
def later(time: float, wait: float) -> float:
    """time + wait, and never `time` itself, however short the wait."""
    return max(time + wait, time * (1 + 2.0**-52))
