"""Names for array types, and memory for arrays."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

CACHE_LINE = 8  # floats


def carve(shapes: Sequence[tuple[int, ...]]) -> list[Floats]:
    """Unset arrays, one after another from the beginning of a cache line."""
    sizes = list(map(math.prod, shapes))
    memory, arrays = np.empty(sum(sizes) + CACHE_LINE), []
    begin = -memory.ctypes.data // memory.itemsize % CACHE_LINE
    for shape, size in zip(shapes, sizes, strict=True):
        arrays.append(np.ndarray(shape, float, memory, begin * 8))
        begin += size
    return arrays
