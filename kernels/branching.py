"""Simulation by descent, for a model whose events only ever add to the intensities.

Immigrants arrive at the base rates, and each event has a Poisson number of children in each layer.
A child's delay is exponential and so has no memory: each unborn child arrives at its layer's rate.
Counting them by layer and parent's type yields the events in order, with nothing to sort.
"""

import math

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.channels import Process, after_opening, base_rate
from hawkes_study.kernels.generators import generator_at
from hawkes_study.kernels.jit import allocating, inlined, kernel, unrolled
from hawkes_study.kernels.lanes import stack_array
from hawkes_study.kernels.simulation import later

USUAL = 6  # fewer children than this are counted without a branch


@kernel
@unrolled
def simulate(
    rng_address: int,
    process: Process,
    every_type: tuple[int, ...],
    every_layer: tuple[int, ...],
    end: float,
    times: Floats,
    types: Integers,
) -> int:
    """Fill `times` and `types` until they are full or the time passes `end`; return how many.

    `every_type` and `every_layer` are 0, 1, ...: tuples, so that the loops over them unroll.
    """
    rng, size, rates = generator_at(rng_address), len(every_type), process.rates
    layers, families = len(every_layer), len(every_layer) * len(every_type)
    # A row adds up the mean number of children of each type: first for each layer and parent's
    # type, and then for the immigrants of each bin.
    chances = np.empty((families + process.bins, size))
    for row in range(len(chances)):
        total, (layer, parent) = 0.0, divmod(row, size)
        for child in range(size):
            if row < families:
                total += after_opening(process, size, layer, parent, 0.0, child, 0.0) / rates[layer]
            else:
                total += base_rate(process, size, row - families, 0.0, child)
            chances[row, child] = total
    litters, means, at_most = _litter_tables(chances, families)

    unborn_up_to = stack_array((families,))  # in the layer, of parents of this type or a lower one
    for family in range(families):
        unborn_up_to[family] = 0.0
    time, bins_passed, immigrants = 0.0, 0, np.uint64(families)
    immigration, bin_end = chances[immigrants, size - 1], process.bin_length
    for i in range(len(times)):
        births = -0.0
        for layer in range(layers):
            births += rates[layer] * unborn_up_to[layer * size + size - 1]
        while True:
            rate = births + immigration
            wait = rng.standard_exponential() / rate
            if time + wait < bin_end or bin_end >= end:
                break
            time, bins_passed = bin_end, bins_passed + 1
            immigrants = np.uint64(families + bins_passed % process.bins)
            immigration = chances[immigrants, size - 1]
            bin_end = (bins_passed + 1) * process.bin_length
        time = later(time, wait)
        if time > end:
            return i

        draw, family, below = rng.random() * rate, 0, -0.0
        for layer in range(layers):
            for m in range(size):
                family += draw >= below + rates[layer] * unborn_up_to[layer * size + m]
            below += rates[layer] * unborn_up_to[layer * size + size - 1]
        source, kind = np.uint64(family) if family < families else immigrants, 0
        if size > 1:
            draw = rng.random() * chances[source, size - 1]
            for m in range(size - 1):
                kind += draw >= chances[source, m]
        times[i], types[i] = time, kind

        for layer in range(layers):
            own, children = np.uint64(layer * size + kind), 0
            for _ in range(litters[own]):
                children += litter_size(rng.random(), means[own], at_most, own)
            parent = family - layer * size
            for m in range(size):
                born = (layer == 0 or parent >= 0) & (parent <= m)
                unborn_up_to[layer * size + m] += children * (m >= kind) - born
    return len(times)


@allocating
def _litter_tables(chances: Floats, families: int) -> tuple[Integers, Floats, Floats]:
    """A large brood is a sum of litters with small means, whose distribution function is tabled."""
    litters, means = np.empty(families, np.int64), np.empty(families)
    at_most = np.empty((families, USUAL))
    for family in range(families):
        litters[family] = 1 + chances[family, -1] // 2
        means[family] = chances[family, -1] / litters[family]
        chance = at_most[family, 0] = math.exp(-means[family])
        for count in range(1, USUAL):
            chance *= means[family] / count
            at_most[family, count] = at_most[family, count - 1] + chance
    return litters, means, at_most


@inlined
@unrolled
def litter_size(draw: float, mean: float, at_most: Floats, family: np.uint64) -> int:
    """A Poisson count by inversion, since a loop of random length is slow."""
    count = 0
    for k in range(USUAL):
        count += draw >= at_most[family, k]
    if count == USUAL:
        chance = at_most[family, USUAL - 1] - at_most[family, USUAL - 2]
        draw -= at_most[family, USUAL - 1]
        chance *= mean / count
        while 0 < chance <= draw:
            draw, count = draw - chance, count + 1
            chance *= mean / count
    return count
