"""Random starts as functions of uniform numbers, so that Sobol points can stand in for those."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.model import Data, Model, Params

BITS = 30


class FromUniforms(ABC):
    """A random start that is a function of uniform numbers. A subclass defines `at`."""

    def __call__(
        self, model: Model, path: Data, truth: Params | None, rng: np.random.Generator
    ) -> Params:
        return self.at(rng.random(self.dimension(model)), model, path, truth)

    def dimension(self, model: Model) -> int:
        """How many uniform numbers one start takes."""
        return len(model.parameters)

    @abstractmethod
    def at(self, uniforms: Floats, model: Model, path: Data, truth: Params | None) -> Params:
        """The start that these uniform numbers, each between 0 and 1, stand for."""


def sobol_points(count: int, dimension: int, rng: np.random.Generator) -> Floats:
    """[point, coordinate]. A random digital shift makes each point uniform.

    SciPy's own scrambling would take longer than a fit.
    """
    shifted = _sobol_integers(count, dimension) ^ rng.integers(2**BITS, size=dimension)
    return (shifted + 0.5) / 2.0**BITS


@lru_cache(maxsize=16)
def _sobol_integers(count: int, dimension: int) -> Integers:
    from scipy.stats import qmc

    sequence = qmc.Sobol(dimension, scramble=False, bits=BITS)
    points = sequence.random_base2(math.ceil(math.log2(count)))[:count]
    return np.array(points * 2**BITS, np.int64)
