"""The maximum over non-negative coefficients at a fixed beta, where the problem is concave.

It is solved in shares: a coefficient times its regressor's integral, which is the number of
events that the regressor explains. Shares have no unit, and change little with beta.
"""

import math

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.jit import inlined, subroutine
from hawkes_study.kernels.lanes import stack_array
from hawkes_study.kernels.likelihood import COEFFICIENTS_ONLY, rounding, sum_block
from hawkes_study.kernels.quadratic import bounded_step
from hawkes_study.kernels.regressors import Workspace

MAX_PASSES = 100
CLOSE_ENOUGH = 0.05  # of the distance to a rival that is out of reach


@subroutine
def maximise_shares(
    design: Design, work: Workspace, shares: Floats, point: Floats, rival: float, tolerance: float
) -> tuple[float, float]:
    """Improve `shares` in place, until little is left to gain or `rival` is out of reach.

    Returns the last value, and the gain expected of the step taken since. `point` receives the
    coefficients.
    """
    blocks, width = len(shares), len(design.rules.regressors)
    steps = stack_array((blocks, width))
    products, upper = stack_array((width, width)), stack_array((width, width))
    slope = stack_array((width,))
    values, gains = stack_array((blocks,)), stack_array((blocks,))
    for b in range(blocks):
        values[b], gains[b] = -math.inf, math.inf
        for j in range(width):
            steps[b, j] = 0.0
    value = gain = 0.0
    set_coefficients(design, work, shares, point)
    for _ in range(MAX_PASSES):
        value = gain = 0.0
        for b in range(blocks):
            trial = sum_block(design, b, point, work, COEFFICIENTS_ONLY, slope, products)
            if trial == values[b] == -math.inf:  # the start left some event with no intensity
                shares[b, 0] += 1 + design.counts[b] / 100
            elif trial >= values[b] - rounding(design):
                values[b] = trial
                pose_step(design, work, b, point, products, slope)
                gains[b] = bounded_step(products, slope, shares[b], steps[b], upper)
                for j in range(width):
                    shares[b, j] += steps[b, j]
            else:
                for j in range(width):
                    steps[b, j] /= 2
                    shares[b, j] = max(shares[b, j] - steps[b, j], 0.0)
            value += values[b]
            gain += gains[b]
        set_coefficients(design, work, shares, point)
        if gain < math.inf and gain <= max(tolerance, CLOSE_ENOUGH * (rival - value)):
            break
    return value, gain


@inlined
def pose_step(
    design: Design, work: Workspace, block: int, point: Floats, products: Floats, slope: Floats
) -> None:
    """Turn a block's sums of products into the slope and curvature in its shares.

    Each curvature is divided by the ratio of events explained to events expected, which is 1 at
    the maximum. Far from it, the step is then EM's where regressors do not overlap, and exact;
    Newton's own would only double a share that is too small.
    """
    width, scales = len(design.rules.regressors), work.scratch
    for j in range(width):
        slope[j], scales[j] = -1.0, 0.0
        if is_exposed(design, work, block, j):
            explained = 0.0
            for k in range(width):
                explained += products[j, k] * point[block * width + k]
            ratio = explained / work.integrals[block, j]
            slope[j] += ratio
            scales[j] = 1 / (work.integrals[block, j] * math.sqrt(max(ratio, 1e-100)))
    for j in range(width):
        for k in range(width):
            products[j, k] *= scales[j] * scales[k]


@inlined
def set_coefficients(design: Design, work: Workspace, shares: Floats, point: Floats) -> None:
    blocks, width = shares.shape
    for b in range(blocks):
        for j in range(width):
            if is_exposed(design, work, b, j):
                point[b * width + j] = shares[b, j] / work.integrals[b, j]
            else:
                point[b * width + j] = shares[b, j] = 0.0


@inlined
def is_exposed(design: Design, work: Workspace, block: int, regressor: int) -> bool:
    """Whether the regressor is ever above its floor. If not, the path says nothing of it."""
    return bool(work.integrals[block, regressor] > 1e-70 * design.duration)
