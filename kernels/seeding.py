"""The global generators of compiled code, which numba keeps apart from Python's."""

import random

import numpy as np

from hawkes_study.kernels.jit import kernel


@kernel
def seed_numba(seed: int) -> None:
    random.seed(seed + 1)
    np.random.seed(seed)  # noqa: NPY002
