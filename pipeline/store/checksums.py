"""A number for each replication that ties its stored values to its cell."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hawkes_study.store.variables import Variable


def checksums(
    owners: Sequence[str],
    replications: range,
    variables: Mapping[str, Variable],
    values: Mapping[str, NDArray[Any]],
) -> NDArray[np.uint32]:
    """[cell, replication]: a sum of every value's bits, each times an odd number of its own.

    `owners` names the cell and section of each row. A blank value adds nothing, so a section can
    gain variables. Of a timing, only its presence counts, so equal runs give equal sums.
    """
    odd = 2 * np.arange(replications.start, replications.stop, dtype=np.uint64) + np.uint64(1)
    total = np.outer([_factors(owner, 1)[0] for owner in owners], odd)
    for name, array in values.items():
        variable = variables[name]
        if variable.is_timing:
            bits = (~np.isnan(array)).astype(np.uint64)
        elif array.dtype.kind == "f":
            bits = array.view(np.uint64) ^ np.float64(variable.blank).view(np.uint64)
        else:
            bits = array.astype(np.uint64)
        columns = bits.reshape(*total.shape, -1)
        total += columns @ _factors(name, columns.shape[2])
    return (total >> np.uint64(32)).astype(np.uint32)


@lru_cache(maxsize=4096)
def _factors(name: str, count: int) -> NDArray[np.uint64]:
    random_bytes = hashlib.shake_128(name.encode()).digest(8 * count)
    return np.asarray(np.frombuffer(random_bytes, "<u8") | np.uint64(1))
