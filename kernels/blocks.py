"""Sums over the events of one block in one chunk, whose regressors are rows of an array."""

import math

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.design import Rules
from hawkes_study.kernels.jit import inlined, subroutine, unrolled
from hawkes_study.kernels.lanes import (
    NATIVE_WIDTH,
    WIDTH,
    Lanes,
    exponent,
    fma,
    if_greater,
    load,
    mantissa,
    of_width,
    prefetch,
    repeat,
    store,
    total,
)
from hawkes_study.kernels.workspace import Workspace

SMALLEST_INTENSITY = 1e-300
PANEL = 4  # rows that are read side by side: all their products fit in the registers
PADDING = np.repeat([0.0, 1.0], WIDTH)  # the lanes from k end in k ones

load_native, repeat_native, native_registers = of_width(NATIVE_WIDTH)


@subroutine
def sum_log_intensities(
    rules: Rules, work: Workspace, block: int, point: Floats, rows: Floats, begin: int, count: int
) -> float:
    """Of `count` events from the column `begin`; -inf unless all intensities are positive.

    It leaves their `weights` in the workspace.
    """
    width, weights, coefficients = rules.widths[block], work.weights, work.history
    for j in range(width + PANEL):
        coefficients[j] = point[rules.terms[block, j].coefficient] if j < width else 0.0
    # One log serves all events: multiply their mantissas, and add their exponents.
    product, exponents = repeat(1.0), repeat(0.0)
    for j in range(0, width, PANEL):  # until the last panel, `weights` has the sums so far
        b, c, d = min(j + 1, width - 1), min(j + 2, width - 1), min(j + 3, width - 1)
        first, second = coefficients[j], coefficients[j + 1]
        third, fourth = coefficients[j + 2], coefficients[j + 3]
        for column in range(0, count, WIDTH):
            # The columns past the last event have no regressors, and get the intensity 1.
            so_far = load(weights, column) if j else load(PADDING, max(column + WIDTH - count, 0))
            at = begin + column
            so_far = fma(load(rows, (b, at)), second, fma(load(rows, (j, at)), first, so_far))
            so_far = fma(load(rows, (d, at)), fourth, fma(load(rows, (c, at)), third, so_far))
            if j + PANEL >= width:
                product *= so_far
                exponents += if_greater(so_far, SMALLEST_INTENSITY, exponent(product), -math.inf)
                product, so_far = mantissa(product), 1.0 / so_far
            store(weights, column, so_far)
    store(work.history, 0, product)
    mantissas = 1.0
    for lane in range(WIDTH):
        mantissas *= work.history[lane]
    return float(total(exponents) * math.log(2.0) + math.log(mantissas))


@subroutine
@unrolled
def add_score_products(
    work: Workspace, rows: Floats, size: int, begin: int, count: int, information: Floats
) -> None:
    """Add the products of each pair of scores, summed over `count` events from the column `begin`.

    A score is one of the first `size` rows, times the weights.
    """
    registers = native_registers(PANEL), native_registers(PANEL * PANEL)
    for k in range(0, size, PANEL):
        _add_panel(work, rows, size, begin, count, k, k, PANEL, registers, information)
        for j in range(k + PANEL, size, 2):
            _add_panel(work, rows, size, begin, count, j, k, 2, registers, information)


@inlined
@unrolled
def _add_panel(
    work: Workspace,
    rows: Floats,
    size: int,
    begin: int,
    count: int,
    j: int,
    k: int,
    height: int,
    registers: tuple[Lanes, Lanes],
    information: Floats,
) -> None:
    """Of `height` rows from j with PANEL rows from k. At full height these are the same rows."""
    (scores, sums), weights, partial_sums = registers, work.weights, work.history
    is_square, last = height == PANEL, size - 1
    for lane in range(0, WIDTH, NATIVE_WIDTH):  # so each sum has the same order on every CPU
        for n in range(PANEL * PANEL):
            sums[n] = repeat_native(0.0)
        for column in range(lane, count + lane, WIDTH):
            weight = load_native(weights, column)
            for b in range(PANEL):
                if is_square:  # the same rows of the next chunk, which follow these
                    prefetch(rows, (min(k + b, last), begin + column + count))
                scores[b] = load_native(rows, (min(k + b, last), begin + column)) * weight
            for a in range(height):
                left = scores[a]
                if not is_square:
                    left = load_native(rows, (min(j + a, last), begin + column)) * weight
                for b in range(PANEL):
                    if b <= a or not is_square:
                        sums[a * PANEL + b] = fma(left, scores[b], sums[a * PANEL + b])
        for n in range(height * PANEL):
            store(partial_sums, n * WIDTH + lane, sums[n])
    _add_totals(work, size, j, k, height, information)


@subroutine
def _add_totals(
    work: Workspace, size: int, j: int, k: int, height: int, information: Floats
) -> None:
    for row in range(j, min(j + height, size)):
        for other in range(k, min(k + PANEL, row + 1)):
            product = total(load(work.history, ((row - j) * PANEL + other - k) * WIDTH))
            information[work.indices[row], work.indices[other]] += product
            if other < row:
                information[work.indices[other], work.indices[row]] += product
