"""Simulation of the classical Hawkes process. alpha[i, j] is the effect of type j on type i.

Each simulator fills `times` and `types` until they are full or the time passes `end`, and
returns the number of events. `mu` is a tuple so that the loops over types unroll.
"""

import math

import numpy as np
from numpy.random import Generator

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.arrivals import later, next_arrival
from hawkes_study.kernels.jit import inlined, kernel

USUAL = 6  # fewer offspring than this are counted without a branch


@kernel
def simulate_intensity(
    rng: Generator,
    mu: tuple[float, ...],
    alpha: Floats,
    beta: float,
    thinning: bool,
    end: float,
    times: Floats,
    types: Integers,
) -> int:
    """Draw each wait from the total intensity, and then the type from its parts."""
    excitations = np.zeros(len(mu))
    time = base = excitation = 0.0
    for rate in mu:
        base += rate
    for i in range(len(times)):
        wait, remaining, excited = next_arrival(rng, thinning, base, excitation, beta)
        time = later(time, wait)
        if time > end:
            return i
        draw, kind = rng.random() * (excitation if excited else base), 0
        for m in range(len(mu) - 1):
            draw -= excitations[m] if excited else mu[m]
            kind += draw >= 0
        times[i], types[i], excitation = time, kind, 0.0
        for m in range(len(mu)):
            excitations[m] = excitations[m] * remaining + alpha[m, kind]
            excitation += excitations[m]
    return len(times)


@kernel
def simulate_branching(
    rng: Generator,
    mu: tuple[float, ...],
    alpha: Floats,
    beta: float,
    end: float,
    times: Floats,
    types: Integers,
) -> int:
    """Immigrants arrive at the base rates, and each event has a Poisson number of offspring.

    A child's delay is exponential and so has no memory: each unborn child arrives at the rate
    beta. Counting them by their parent's type yields the events in order, with nothing to sort.
    """
    size = len(mu)
    # Row j adds up the chances of each type of child of type j; the last row is for immigrants.
    chances, totals = np.zeros((size + 1, size)), np.zeros(size + 1)
    for parent in range(size + 1):
        for child in range(size):
            totals[parent] += alpha[child, parent] / beta if parent < size else mu[child]
            chances[parent, child] = totals[parent]
    unborn_up_to = np.zeros(size)  # unborn children of parents of this type or a lower one

    # A large brood is a sum of litters with small means, whose distribution function is tabled.
    litters, means, at_most = np.empty(size, np.int64), np.empty(size), np.empty((size, USUAL))
    for parent in range(size):
        litters[parent] = 1 + totals[parent] // 2
        means[parent] = totals[parent] / litters[parent]
        chance = at_most[parent, 0] = math.exp(-means[parent])
        for count in range(1, USUAL):
            chance *= means[parent] / count
            at_most[parent, count] = at_most[parent, count - 1] + chance

    time, immigration = 0.0, totals[size] / beta
    for i in range(len(times)):
        rate = unborn_up_to[size - 1] + immigration
        time = later(time, rng.standard_exponential() / (beta * rate))
        if time > end:
            return i
        draw, parent = rng.random() * rate, 0
        for m in range(size):
            parent += draw >= unborn_up_to[m]
        kind = 0
        if size > 1:
            draw = rng.random() * totals[parent]
            for m in range(size - 1):
                kind += draw >= chances[parent, m]
        times[i], types[i] = time, kind

        children = 0
        for _ in range(litters[kind]):
            children += litter_size(rng.random(), means[kind], at_most, kind)
        for m in range(size):
            unborn_up_to[m] += children * (m >= kind) - (m >= parent)
    return len(times)


@inlined
def litter_size(draw: float, mean: float, at_most: Floats, kind: int) -> int:
    """A Poisson count by inversion, since a loop of random length is slow."""
    count = 0
    for k in range(USUAL):
        count += draw >= at_most[kind, k]
    if count == USUAL:
        chance = at_most[kind, USUAL - 1] - at_most[kind, USUAL - 2]
        draw -= at_most[kind, USUAL - 1]
        chance *= mean / count
        while 0 < chance <= draw:
            draw, count = draw - chance, count + 1
            chance *= mean / count
    return count
