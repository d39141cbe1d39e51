"""Sums over the events of one block in one chunk, whose regressors are rows of an array."""

import math

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.design import Rules
from hawkes_study.kernels.jit import subroutine
from hawkes_study.kernels.lanes import (
    WIDTH,
    exponent,
    fma,
    if_greater,
    load,
    mantissa,
    repeat,
    store,
    total,
)
from hawkes_study.kernels.workspace import Workspace

SMALLEST_INTENSITY = 1e-300


@subroutine
def sum_log_intensities(
    rules: Rules,
    work: Workspace,
    block: int,
    point: Floats,
    rows: Floats,
    begin: int,
    count: int,
    with_scores: bool,
) -> float:
    """Of `count` events from the column `begin`; -inf unless all intensities are positive.

    It leaves their `weights`, and the `scores` of the block's coefficients, in the workspace.
    """
    width = rules.widths[block]
    coefficients = work.history
    weights = work.weights
    scores = work.scores
    for j in range(width):
        coefficients[j] = point[rules.terms[block, j].coefficient]
    # One log serves all events: multiply their mantissas, and add their exponents.
    product, exponents = repeat(1.0), repeat(0.0)
    for j in range(0, width, 2):  # two terms at a time, summed in `weights`
        other = min(j + 1, width - 1)
        first, second = coefficients[j], coefficients[other] * (other > j)
        for column in range(0, count, WIDTH):
            so_far = load(weights, column) if j else repeat(0.0)
            so_far = fma(load(rows, (j, begin + column)), first, so_far)
            store(weights, column, fma(load(rows, (other, begin + column)), second, so_far))
    store(weights, count, repeat(1.0))  # the columns past the last event get the intensity 1
    for column in range(0, count, WIDTH):
        intensity = load(weights, column)
        product *= intensity
        exponents += if_greater(intensity, SMALLEST_INTENSITY, exponent(product), -math.inf)
        product = mantissa(product)
        store(weights, column, 1.0 / intensity)
    for j in range(0, width if with_scores else 0, 2):
        other = min(j + 1, width - 1)
        for column in range(0, count, WIDTH):
            weight = load(weights, column)
            store(scores, (j, column), load(rows, (j, begin + column)) * weight)
            store(scores, (other, column), load(rows, (other, begin + column)) * weight)

    store(work.history, 0, product)
    mantissas = 1.0
    for lane in range(WIDTH):
        mantissas *= work.history[lane]
    return float(total(exponents) * math.log(2.0) + math.log(mantissas))


@subroutine
def add_score_products(work: Workspace, size: int, count: int, information: Floats) -> None:
    """Add the products of each pair of the first `size` scores, summed over `count` events.

    Two rows meet two others at a time, which halves the loads.
    """
    scores, indices = work.scores, work.indices
    for j in range(0, size, 2):
        j_next = min(j + 1, size - 1)
        for k in range(0, j + 1, 2):
            k_next = min(k + 1, size - 1)
            sum_00 = sum_01 = sum_10 = sum_11 = repeat(0.0)
            for column in range(0, count, WIDTH):
                left_0, left_1 = load(scores, (j, column)), load(scores, (j_next, column))
                right_0, right_1 = load(scores, (k, column)), load(scores, (k_next, column))
                sum_00, sum_01 = fma(left_0, right_0, sum_00), fma(left_0, right_1, sum_01)
                sum_10, sum_11 = fma(left_1, right_0, sum_10), fma(left_1, right_1, sum_11)
            products = total(sum_00), total(sum_01), total(sum_10), total(sum_11)
            for n in range(4):
                row, other = j + n // 2, k + n % 2
                if other <= row < size:
                    information[indices[row], indices[other]] += products[n]
                    if other < row:
                        information[indices[other], indices[row]] += products[n]
