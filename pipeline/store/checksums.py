"""A number for each replication that ties its stored values to its cell."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hawkes_study.store.variables import STATUS, Variable

HALF = np.uint64(32)
STATUS_BITS = np.uint64(2**32 - 1)  # those of a checksum that depend on the status alone


def checksums(
    owners: Sequence[str],
    replications: range,
    variables: Mapping[str, Variable],
    values: Mapping[str, NDArray[Any]],
) -> NDArray[np.uint64]:
    """[cell, replication]: a sum of every value's bits, each times an odd number of its own.

    `owners` names the cell and section of each row. The upper half is of all the values, and the
    lower half of the status, which can thus be checked without reading the rest.
    """
    odd = 2 * np.arange(replications.start, replications.stop, dtype=np.uint64) + np.uint64(1)
    of_place = np.outer(_odd_numbers(b"".join(_hash(owner, 8) for owner in owners)), odd)
    terms = {name: _term(name, variables[name], array) for name, array in values.items()}
    of_all, of_status = sum(terms.values(), of_place), terms[STATUS] + of_place
    return np.asarray((of_all & ~STATUS_BITS) | (of_status >> HALF))


def _term(name: str, variable: Variable, array: NDArray[Any]) -> NDArray[np.uint64]:
    """[cell, replication]: what one variable adds to the checksums.

    A blank value adds 0, so old checksums still hold when a section gains a variable. A timing adds
    only whether it is there, so two runs with the same results have the same checksums.
    """
    if variable.is_timing:
        bits = (~np.isnan(array)).astype(np.uint64)
    elif array.dtype.kind == "f":
        bits = array.view(np.uint64) ^ np.float64(variable.blank).view(np.uint64)
    else:
        bits = array.astype(np.uint64)
    if bits.ndim == 2:
        return np.asarray(bits * _factors(name, 1)[0])
    return np.asarray(bits @ _factors(name, bits.shape[2]))


@cache
def _factors(name: str, count: int) -> NDArray[np.uint64]:
    return _odd_numbers(_hash(name, 8 * count))


def _hash(name: str, size: int) -> bytes:
    return hashlib.shake_128(name.encode()).digest(size)


def _odd_numbers(random_bytes: bytes) -> NDArray[np.uint64]:
    return np.asarray(np.frombuffer(random_bytes, "<u8") | np.uint64(1))
