"""The log-likelihood of a `Design`, with its gradient and Hessian, in O(n)."""

import math

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.jit import inlined, kernel, subroutine
from hawkes_study.kernels.lanes import (
    WIDTH,
    add_products,
    exponent,
    fma,
    if_greater,
    load,
    mantissa,
    registers,
    repeat,
    stack_array,
    store,
    total,
)
from hawkes_study.kernels.regressors import FLOOR, Workspace, sweep, workspace

SMALLEST_INTENSITY = 1e-300
VALUE, GRADIENT, HESSIAN, COEFFICIENTS_ONLY = range(4)  # what a pass over a block is for


@kernel
def log_likelihood(
    design: Design, point: Floats, order: int, buffer: Floats
) -> tuple[float, Floats, Floats]:
    """The value; from order 1 the gradient; at order 2 the Hessian.

    The value is -inf unless every scored event's intensity is positive.
    """
    gradient = np.zeros(len(point))
    hessian = np.zeros((len(point) * (order == 2), len(point)))
    width, floor = len(design.rules.regressors), FLOOR
    for j in range(0, len(point), width):
        if point[j] == 0:  # with no base rate, even the faintest excitation counts
            floor = 0.0
    work = workspace(design, buffer)
    sweep(design, point[-1], order, floor, work)
    return combine(design, point, order, work, gradient, hessian), gradient, hessian


@subroutine
def combine(
    design: Design, point: Floats, order: int, work: Workspace, gradient: Floats, hessian: Floats
) -> float:
    """The value, given a workspace swept at this point's beta. It fills in the derivatives."""
    width, beta = len(design.rules.regressors), len(point) - 1
    scores = stack_array((3 * width,))
    products = stack_array((width + 1, width + 1))
    value = slope = curvature = 0.0
    for b in range(len(design.counts)):
        first = b * width
        if order == 0:
            value += sum_block(design, b, point, work, VALUE, scores, products)
            continue
        if order == 1:
            value += sum_block(design, b, point, work, GRADIENT, scores, products)
        else:
            value += sum_block(design, b, point, work, HESSIAN, scores, products)
            curvature -= products[width, width]
            for j in range(width):
                for k in range(width):
                    hessian[first + j, first + k] = -products[j, k]
                cross = products[j, width] - scores[width + j]
                hessian[first + j, beta] = hessian[beta, first + j] = cross
                curvature += point[first + j] * scores[2 * width + j]
            hessian[beta, beta] = curvature
        for j in range(width):
            gradient[first + j] = scores[j]
            slope -= point[first + j] * scores[width + j]
        gradient[beta] = slope
    return value


@inlined
def sum_block(
    design: Design,
    block: int,
    point: Floats,
    work: Workspace,
    purpose: int,
    scores: Floats,
    products: Floats,
) -> float:
    """One block's log-likelihood, and sums over its events of z = row / intensity.

    As far as the purpose needs them, scores[j] becomes the sum of z[j] less row j's integral, and
    products[j, k] that of z[j] z[k]. z[width] is -d(intensity)/d(beta) over the intensity. The
    purpose is a constant, so the loops over rows unroll.
    """
    width, regressors = len(design.rules.regressors), work.regressors
    first = block * width
    rows = (0, 2 * width, 3 * width, 0)[purpose]
    z, sums = registers(width + 1), registers(3 * width)
    paired, with_slope = registers(width * width), registers(width + 1)
    for j in range(3 * width):
        sums[j] = repeat(0.0)
    for j in range(width + 1):
        with_slope[j] = repeat(0.0)
    for j in range(width * width):
        paired[j] = repeat(0.0)
    # One log serves all events: multiply their mantissas, and add their exponents.
    product, exponents = repeat(1.0), repeat(0.0)
    for column in range(design.edges[block], design.edges[block + 1], WIDTH):
        base = load(regressors, (0, column))
        intensity = if_greater(base, 0.0, base * point[first], 1.0)
        for j in range(1, width):
            intensity = fma(load(regressors, (j, column)), point[first + j], intensity)
        product *= intensity
        exponents += if_greater(intensity, SMALLEST_INTENSITY, exponent(product), -math.inf)
        product = mantissa(product)

        weight = 1.0 / intensity
        for j in range(width):
            z[j] = load(regressors, (j, column)) * weight
            if rows:
                sums[j] += z[j]
        if purpose >= HESSIAN:
            add_products(paired, z, design.rules.regressors)
        z[width] = repeat(0.0)
        for row in range(width, rows, width):
            for j in range(1, width):
                derivative = load(regressors, (row + j, column)) * weight
                sums[row + j] += derivative
                if row == width:
                    z[width] = fma(derivative, point[first + j], z[width])
        if purpose == HESSIAN:
            for j in range(width + 1):
                with_slope[j] = fma(z[j], z[width], with_slope[j])

    for j in range(rows):
        scores[j] = total(sums[j]) - work.integrals[block, j]
    if purpose == HESSIAN:
        for j in range(width + 1):
            products[j, width] = total(with_slope[j])
    if purpose >= HESSIAN:
        for jk in range(width * width):
            j, k = divmod(jk, width)
            if k <= j:
                products[j, k] = products[k, j] = total(paired[jk])
    store(work.scratch, 0, product)
    mantissas, value = 1.0, total(exponents) * math.log(2.0)
    for lane in range(WIDTH):
        mantissas *= work.scratch[lane]
    for j in range(width):
        value -= point[first + j] * work.integrals[block, j]
    return float(value + math.log(mantissas))


@inlined
def rounding(design: Design) -> float:
    """Log-likelihoods of this path that differ by less than this may differ by rounding alone."""
    return 1e-9 + 1e-11 * len(design.kinds)
