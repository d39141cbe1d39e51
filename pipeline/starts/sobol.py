"""Sobol points behind the methods of a random generator, so that any start can draw them."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Floats, Integers

DIMENSIONS = 256  # later draws are plain random numbers
BITS = 30


def sobol_streams(count: int, rng: np.random.Generator) -> list["SobolStream"]:
    """A stream for each of `count` points. A random digital shift makes each point uniform."""
    shifted = sobol_integers(count) ^ rng.integers(2**BITS, size=DIMENSIONS)
    return [SobolStream(point, rng) for point in (shifted + 0.5) / 2**BITS]


@lru_cache(maxsize=16)
def sobol_integers(count: int) -> Integers:
    from scipy.stats import qmc

    sequence = qmc.Sobol(DIMENSIONS, scramble=False, bits=BITS)
    points = sequence.random_base2(math.ceil(math.log2(count)))[:count]
    return np.array(points * 2**BITS, np.int64)


class SobolStream:
    """Each draw takes the point's next coordinate through the inverse distribution function."""

    def __init__(self, point: Floats, rng: np.random.Generator) -> None:
        self._left, self._rng = point, rng

    def random(self, size: Any = None) -> Any:
        draws = np.empty(() if size is None else size)
        taken, self._left = self._left[: draws.size], self._left[draws.size :]
        draws.flat[:] = np.append(taken, self._rng.random(draws.size - len(taken)))
        return draws[()]

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + np.subtract(high, low) * self._shares(size, low, high)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        from scipy.special import ndtri

        return loc + scale * ndtri(self._shares(size, loc, scale))

    def standard_normal(self, size: Any = None) -> Any:
        return self.normal(size=size)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        return np.exp(self.normal(mean, sigma, size))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return scale * -np.log1p(-self._shares(size, scale))

    def __getattr__(self, name: str) -> Any:
        if not hasattr(np.random.Generator, name) or name.startswith("_"):
            raise AttributeError(name)
        offered = ", ".join(method for method in vars(SobolStream) if not method.startswith("_"))
        raise InputError(f"Sobol points give {offered}, but not {name}: set points to random")

    def _shares(self, size: Any, *arguments: Any) -> Any:
        return self.random(np.broadcast(*arguments).shape if size is None else size)
