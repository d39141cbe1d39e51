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
from hawkes_study.kernels.regressors import Workspace, workspace

SHRINK = 0.2
ARMIJO = 1e-4


@kernel
def ascend(
    design: Design, start: Floats, tolerance: float, max_iterations: int, room: Floats
) -> tuple[Floats, float, bool, int, int]:
    """The last point, its log-likelihood, whether it converged, and the evaluation counts."""
    size = len(start)
    work, no_hessian = workspace(design, room), np.empty((0, 0))
    point, gradient, previous = start.copy(), np.empty(size), np.empty(size)
    step, inverse = np.empty(size), np.empty((size, size))
    value = evaluate(design, point, 1, work, gradient, no_hessian)
    values = gradients = 1
    age = 0  # gradients since the inverse Hessian was the identity
    while math.isfinite(value) and gradients < max_iterations:
        if age == 0:
            for j in range(size):
                for k in range(size):
                    inverse[j, k] = j == k
        multiply(inverse, gradient, step)
        before, slope = value, inner(step, gradient)
        if slope > 0:
            value, trials = line_search(design, work, point, value, step, slope)
            values += trials
        if abs(value - before) <= tolerance * (abs(before) + tolerance):
            if age == 0:
                return point, value, True, values, gradients
            age = 0
            continue
        gradient, previous = previous, gradient
        evaluate(design, point, 1, work, gradient, no_hessian)
        gradients += 1
        for j in range(size):
            previous[j] -= gradient[j]
        age = age + 1 if update(inverse, step, previous) and age < 2 * size else 0
    return point, value, False, values, gradients


@subroutine
def line_search(
    design: Design, work: Workspace, point: Floats, value: float, step: Floats, slope: float
) -> tuple[float, int]:
    """Shrink `step` until Armijo's condition holds, and move `point` by it.

    Returns the new value and the number of trials. A step that vanishes moves nothing.
    """
    trial, no_gradient, no_hessian = np.empty(len(point)), np.empty(0), np.empty((0, 0))
    trials = 0
    while math.isfinite(slope):
        moved = False
        for j in range(len(point)):
            trial[j] = point[j] + step[j]
            moved |= trial[j] != point[j]
        if not moved:
            break
        trials += 1
        reached = evaluate(design, trial, 0, work, no_gradient, no_hessian)
        if math.isfinite(reached) and reached >= value + ARMIJO * slope:
            for j in range(len(point)):
                point[j] = trial[j]
            return reached, trials
        slope *= SHRINK
        for j in range(len(point)):
            step[j] *= SHRINK
    return value, trials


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
