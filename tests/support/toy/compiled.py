"""Apart from awkward.py, so that only this model's workers load numba."""

# ruff: noqa: NPY002
import random

import numba
import numpy as np
from awkward import Mean


class Compiled(Mean):
    def simulate(self, params, size, seed=None):
        return compiled_noise(size) + params["mean"] + random.random()


@numba.njit
def compiled_noise(size):
    return np.random.normal(0, 1, size)
