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
    rows: Floats  # [order * width + term, column]
    weights: Floats  # [column]: 1 / intensity
    scores: Floats  # [k, column]: the derivative of the log-intensity in parameter `indices[k]`
    # The whole path, for many passes at the same rates
    stored: Floats  # [term, column]
    totals: Floats  # [bundle, and last the bases; lane]: each regressor's integral
    swept_at: Floats  # [bundle, and last the bases]: the rate of what is stored, or NaN
    exposures: Floats  # [parameter]: the integral of all that a coefficient multiplies
    # Newton's step for one group of coefficients
    vectors: Floats
    matrices: Floats  # its curvature, and two more
    indices: Integers


def workspace_for(rules: Rules, design: Design, parameters: int, stores: bool) -> Workspace:
    """One block of memory, in which every row of lanes begins on a cache line."""
    width, bundles, largest = rules.terms.shape[1], len(rules.rates), rules.largest_group
    # An odd number of cache lines keeps the rows from competing for the same part of the cache.
    columns, all_columns = design.widest_chunk | WIDTH, len(design.places) | WIDTH
    lanes = -(-design.base_integrals.shape[1] // WIDTH) * WIDTH
    shapes = [
        (bundles, ORDERS * WIDTH),
        ((ORDERS * WIDTH + 3) * TILE,),
        (ORDERS, lanes),
        (ORDERS * width, columns),
        (columns,),
        (2 * width, columns),
        (width * stores, all_columns),
        (bundles + 1, lanes),
        (bundles + 1,),
        (parameters,),
        (5, parameters),
        (3, largest, largest),
        (2 * width,),
    ]
    *arrays, indices = carve(shapes)
    work = Workspace._make([*arrays, indices.view(np.int64)])
    work.swept_at.fill(np.nan)
    return work
