"""The working memory of the likelihood's kernels."""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers, carve
from hawkes_study.kernels.design import TILE, Design, Rules
from hawkes_study.kernels.lanes import WIDTH

ORDERS = 3  # a regressor, and its first and second derivatives in minus its rate


class Workspace(NamedTuple):
    # The sweep of one bundle
    sums: Floats  # [bundle, order * WIDTH + lane]: where the last chunk ended
    history: Floats  # flat [order, interval of the tile, lane], and then the tile's decays
    integrals: Floats  # [order, lane]: over the chunk
    # One chunk
    rows: Floats  # [order, term, column]; at order 0 the intensity's derivatives in rates follow
    weights: Floats  # [column]: 1 / intensity
    # The whole path, for many passes at the same rates
    stored: Floats  # [0, term, column]
    totals: Floats  # [bundle, and last the bases; lane]: each regressor's integral
    swept_at: Floats  # [bundle, and last the bases]: the rate of what is stored, or NaN
    exposures: Floats  # [parameter]: the integral of all that a coefficient multiplies
    # Newton's step for one group of coefficients
    vectors: Floats
    matrices: Floats  # its curvature, and two more
    indices: Integers  # [row]: its place in the information


def workspace_for(rules: Rules, design: Design, parameters: int, stores: bool) -> Workspace:
    """Every long row of lanes begins on a cache line. Only with `stores` is there `stored`."""
    width, bundles, largest = rules.terms.shape[1], len(rules.rates), rules.largest_group
    # An odd number of cache lines keeps the rows from competing for the same part of the cache.
    columns, all_columns = design.widest_chunk | WIDTH, len(design.places) | WIDTH
    lanes = max(design.base_integrals.shape[1], WIDTH)
    history, rows, weights, stored = carve(
        [
            ((ORDERS * WIDTH + 3) * TILE,),
            (ORDERS, 2 * width, columns),
            (columns,),
            (int(stores), width, all_columns),
        ]
    )
    return Workspace(
        np.empty((bundles, ORDERS * WIDTH)),
        history,
        np.empty((ORDERS, lanes)),
        rows,
        weights,
        stored,
        np.empty((bundles + 1, lanes)),
        np.array([np.nan] * (bundles + 1)),
        np.empty(parameters),
        np.empty((5, parameters)),
        np.empty((3, largest, largest)),
        np.empty(2 * width, np.int64),
    )
