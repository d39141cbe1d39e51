"""The working memory of the likelihood's kernels."""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import CACHE_LINE, Floats, Integers
from hawkes_study.kernels.design import TILE, Design, Rules
from hawkes_study.kernels.jit import allocating
from hawkes_study.kernels.lanes import WIDTH

ORDERS = 3  # a regressor, and its first and second derivatives in minus its rate
ROWS_PER_TERM = 2 * ORDERS  # each order has room for the terms, and for as many rates


class Stored(NamedTuple):
    """The whole path's regressors, which a search keeps for many passes at the same rates."""

    memory: Floats  # for the regressors, and then for the workspace's `rows`
    totals: Floats  # [bundle, and last the bases; lane]: each regressor's integral
    swept_at: Floats  # [bundle, and last the bases]: the rate of what is stored, or NaN


class Workspace(NamedTuple):
    """What one call of a kernel works in. Every long row of lanes begins on a cache line."""

    # The sweep of one bundle
    sums: Floats  # [bundle, order * WIDTH + lane]: where the last chunk ended
    history: Floats  # flat [order, interval of the tile, lane], and then the tile's decays
    integrals: Floats  # [order, lane]: over the chunk
    # One chunk
    rows: Floats  # [order, term, column]; at order 0 the intensity's derivatives in rates follow
    weights: Floats  # [column]: 1 / intensity
    # The whole path
    stored: Floats  # [0, term, column]: in the memory of `Stored`
    totals: Floats  # as in `Stored`
    swept_at: Floats
    exposures: Floats  # [parameter]: the integral of all that a coefficient multiplies
    # Newton's step for one group of coefficients
    vectors: Floats
    matrices: Floats  # its curvature, and two more
    indices: Integers  # [row]: its place in the information


def stored_for(rules: Rules, design: Design) -> Stored:
    """The large arrays share one block, which the C library then keeps for the next fit.

    It comes from NumPy, which asks for huge pages on long paths.
    """
    columns = len(design.places) + WIDTH + ROWS_PER_TERM * (design.widest_chunk + WIDTH)
    memory = np.empty(rules.terms.shape[1] * columns + CACHE_LINE)
    bundles, lanes = len(rules.rates) + 1, max(design.base_integrals.shape[1], WIDTH)
    return Stored(memory, np.empty((bundles, lanes)), np.array([np.nan] * bundles))


@allocating
def workspace_for(
    rules: Rules, design: Design, parameters: int, stored: Stored | None
) -> Workspace:
    width, largest = rules.terms.shape[1], rules.largest_group
    # An odd number of cache lines keeps the rows from competing for the same part of the cache.
    columns, all_columns = design.widest_chunk | WIDTH, len(design.places) | WIDTH
    if stored is None:
        memory, all_columns = np.empty(ROWS_PER_TERM * width * columns + CACHE_LINE), 0
        totals, swept_at = np.empty((0, 0)), np.empty(0)
    else:
        memory, totals, swept_at = stored
    both = _aligned(memory, width * (all_columns + ROWS_PER_TERM * columns))
    return Workspace(
        np.empty((len(rules.rates), ORDERS * WIDTH)),
        _new((ORDERS * WIDTH + 3) * TILE),
        np.empty((ORDERS, max(design.base_integrals.shape[1], WIDTH))),
        both[width * all_columns :].reshape((ORDERS, 2 * width, columns)),
        _new(columns),
        both[: width * all_columns].reshape((1, width, all_columns)),
        totals,
        swept_at,
        np.empty(parameters),
        np.empty((5, parameters)),
        np.empty((3, largest, largest)),
        np.empty(2 * width, np.int64),
    )


@allocating
def _new(size: int) -> Floats:
    return _aligned(np.empty(size + CACHE_LINE), size)


@allocating
def _aligned(memory: Floats, size: int) -> Floats:
    """So many of its floats, from the first that begins a cache line."""
    begin = -np.int64(memory.ctypes.data) // memory.itemsize % CACHE_LINE
    return memory[begin : begin + size]
