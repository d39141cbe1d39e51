"""The paper's optimiser: Nash's variable-metric method, which R calls BFGS.

It minimises the negative log-likelihood in the raw parameters, with no scaling and no bounds
(J. C. Nash, Compact Numerical Methods for Computers, algorithm 21).
"""

import math

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.jit import kernel, subroutine
from hawkes_study.kernels.likelihood import evaluate
from hawkes_study.kernels.regressors import workspace

SHRINK = 0.2
ARMIJO = 1e-4


@kernel
def ascend(
    design: Design, start: Floats, tolerance: float, max_iterations: int, room: Floats
) -> tuple[Floats, float, bool, int, int]:
    """The last point, its log-likelihood, whether it converged, and the evaluation counts."""
    size = len(start)
    work, no_hessian = workspace(design, room), np.empty((0, 0))
    point, gradient, following = start.copy(), np.empty(size), np.empty(size)
    trial, step, inverse = np.empty(size), np.empty(size), np.empty((size, size))
    value = evaluate(design, point, 1, work, gradient, no_hessian)
    values = gradients = 1
    age = 0  # gradients since the inverse Hessian was the identity
    trials = 0  # in the last line search
    while math.isfinite(value) and gradients < max_iterations:
        if age == 0:
            for j in range(size):
                for k in range(size):
                    inverse[j, k] = j == k
        multiply(inverse, gradient, step)
        before, slope = value, inner(step, gradient)

        # One full step is usually followed by another, so its gradient is taken in the same pass.
        order, trials = int(trials == 1 and age > 0), 0
        while 0 < slope < math.inf and move(point, step, trial):
            trials += 1
            reached = evaluate(design, trial, order, work, following, no_hessian)
            if math.isfinite(reached) and reached >= value + ARMIJO * slope:
                point, trial, value = trial, point, reached
                break
            order, slope = 0, slope * SHRINK
            for j in range(size):
                step[j] *= SHRINK
        values += trials

        if abs(value - before) <= tolerance * (abs(before) + tolerance):
            if age == 0:
                return point, value, True, values, gradients
            age = 0
            continue
        if order == 0:
            evaluate(design, point, 1, work, following, no_hessian)
        gradients += 1
        for j in range(size):
            gradient[j], following[j] = following[j], gradient[j] - following[j]
        age = age + 1 if update(inverse, step, following) and age < 2 * size else 0
    return point, value, False, values, gradients


@subroutine
def move(point: Floats, step: Floats, trial: Floats) -> bool:
    """Set the trial point, and say whether the step was large enough to change anything."""
    moved = False
    for j in range(len(point)):
        trial[j] = point[j] + step[j]
        moved |= trial[j] != point[j]
    return moved


@subroutine
def update(inverse: Floats, step: Floats, change: Floats) -> bool:
    """The BFGS update, unless the curvature along the step is not positive."""
    curvature = inner(step, change)
    if not curvature > 0:
        return False
    image = np.empty(len(step))
    multiply(inverse, change, image)
    weight = 1 + inner(image, change) / curvature
    for j in range(len(step)):
        for k in range(len(step)):
            mixed = image[j] * step[k] + step[j] * image[k]
            inverse[j, k] += (weight * (step[j] * step[k]) - mixed) / curvature
    return True


@subroutine
def multiply(matrix: Floats, vector: Floats, result: Floats) -> None:
    for j in range(len(result)):
        result[j] = inner(matrix[j], vector)


@subroutine
def inner(left: Floats, right: Floats) -> float:
    result = 0.0
    for j in range(len(left)):
        result += left[j] * right[j]
    return result
