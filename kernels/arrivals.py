"""The wait for the next event, when the total intensity is base + excitation * exp(-beta * t)."""

import math

from numpy.random import Generator

from hawkes_study.kernels.jit import inlined

NEGLIGIBLE = 200.0  # beta * t beyond which no excitation is left


@inlined
def next_arrival(
    rng: Generator, thinning: bool, base: float, excitation: float, beta: float
) -> tuple[float, float, bool]:
    """The wait, exp(-beta * wait), and whether the excitation rather than the base caused it."""
    if thinning:
        return thinned_arrival(rng, base, excitation, beta)
    # No rejection (Dassios and Zhao, 2013): each cause proposes a time, and the earlier one wins.
    wait = rng.standard_exponential() / base
    needed = beta * rng.standard_exponential()
    if needed < excitation:
        remaining = 1 - needed / excitation
        excited_wait = -math.log(remaining) / beta
        if excited_wait < wait:
            return excited_wait, remaining, True
    return wait, decayed(beta * wait), False


@inlined
def thinned_arrival(
    rng: Generator, base: float, excitation: float, beta: float
) -> tuple[float, float, bool]:
    """Ogata's (1981) thinning: between events the intensity only falls."""
    wait, remaining = 0.0, 1.0
    while True:
        bound = base + excitation * remaining
        wait += rng.standard_exponential() / bound
        remaining = decayed(beta * wait)
        height = rng.random() * bound
        if height < base + excitation * remaining:
            return wait, remaining, height >= base


@inlined
def decayed(exponent: float) -> float:
    return math.exp(-exponent) if exponent < NEGLIGIBLE else 0.0


@inlined
def later(time: float, wait: float) -> float:
    """time + wait, and never `time` itself, however short the wait."""
    return max(time + wait, time * (1 + 2.0**-52))
