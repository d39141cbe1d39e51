"""The working memory of the likelihood's kernels."""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import CACHE_LINE, Floats, Integers, carve
from hawkes_study.kernels.design import TILE, Design, Rules
from hawkes_study.kernels.jit import allocating
from hawkes_study.kernels.lanes import WIDTH

ORDERS = 3  # a regressor, and its first and second derivatives in minus its rate


class Stored(NamedTuple):
    """The whole path's regressors, which a search keeps for many passes at the same rates."""

    regressors: Floats  # [0, term, column]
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
    # The whole path: the fields of `Stored`, and what follows from them
    stored: Floats
    totals: Floats
    swept_at: Floats
    exposures: Floats  # [parameter]: the integral of all that a coefficient multiplies
    # Newton's step for one group of coefficients
    vectors: Floats
    matrices: Floats  # its curvature, and two more
    indices: Integers  # [row]: its place in the information


def stored_for(rules: Rules, design: Design) -> Stored:
    """Its memory comes from NumPy, which asks for huge pages on long paths."""
    rows, lanes = len(rules.rates) + 1, max(design.base_integrals.shape[1], WIDTH)
    # An odd number of cache lines keeps the rows from competing for the same part of the cache.
    (regressors,) = carve([(1, rules.terms.shape[1], len(design.places) | WIDTH)])
    return Stored(regressors, np.empty((rows, lanes)), np.array([np.nan] * rows))


@allocating
def workspace_for(rules: Rules, design: Design, parameters: int, stored: Stored | None) -> Workspace:
    width, columns, largest = rules.terms.shape[1], design.widest_chunk | WIDTH, rules.largest_group
    if stored is None:
        kept = Stored(np.empty((0, 0, 0)), np.empty((0, 0)), np.empty(0))
    else:
        kept = stored
    return Workspace(
        np.empty((len(rules.rates), ORDERS * WIDTH)),
        _aligned((ORDERS * WIDTH + 3) * TILE),
        np.empty((ORDERS, max(design.base_integrals.shape[1], WIDTH))),
        _aligned(ORDERS * 2 * width * columns).reshape((ORDERS, 2 * width, columns)),
        _aligned(columns),
        kept.regressors,
        kept.totals,
        kept.swept_at,
        np.empty(parameters),
        np.empty((5, parameters)),
        np.empty((3, largest, largest)),
        np.empty(2 * width, np.int64),
    )


@allocating
def _aligned(size: int) -> Floats:
    memory = np.empty(size + CACHE_LINE)
    begin = -np.int64(memory.ctypes.data) // memory.itemsize % CACHE_LINE
    return memory[begin : begin + size]
