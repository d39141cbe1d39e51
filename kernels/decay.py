"""How much of an excitation outlasts a gap, in lanes."""

import math

from hawkes_study.kernels.jit import inlined, unrolled
from hawkes_study.kernels.lanes import ROUNDER, Lanes, fma, if_greater, power_of_two

# (2 ** r - 1) / r for |r| <= 1/2, to a relative 1.3e-15: its Taylor series, shortened by
# Chebyshev's economisation. The highest power comes first.
SERIES = (
    7.0725862145606216e-09,
    1.020590594966105e-07,
    1.3215442586429446e-06,
    1.5252672922171308e-05,
    0.00015403530441738847,
    0.001333355820079878,
    0.009618129107606887,
    0.05550410866465165,
    0.24022650695910097,
    0.6931471805599462,
)
MAX_HALVINGS = 1023.0  # after which nothing is left


@inlined
def decay_constants(beta: Lanes) -> tuple[Lanes, Lanes]:
    """For `decay`: the rate with exp(-beta * t) = 2 ** (rate * t), and the longest gap to tell."""
    rate = beta * (-1 / math.log(2.0))
    return rate, MAX_HALVINGS / if_greater(rate, 0.0, rate, -rate)


@inlined
@unrolled
def decay(gap: Lanes, rate: Lanes, longest: Lanes) -> tuple[Lanes, Lanes]:
    """The shares that remain and are spent, exp(-beta * gap) and 1 less that, each to rounding."""
    gap = if_greater(gap, longest, longest, gap)
    rounded = fma(gap, rate, ROUNDER)
    rest = fma(gap, rate, ROUNDER - rounded)
    square = rest * rest  # odd and even powers go side by side, which halves the wait
    odd, even = fma(square, SERIES[0], SERIES[2]), fma(square, SERIES[1], SERIES[3])
    for k in range(4, len(SERIES), 2):
        odd, even = fma(odd, square, SERIES[k]), fma(even, square, SERIES[k + 1])
    series, scale = fma(odd, rest, even), power_of_two(rounded)
    scaled = scale * rest
    return fma(scaled, series, scale), fma(-scaled, series, 1.0 - scale)
