"""Small dense quadratic problems, as Newton steps pose them."""

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.jit import subroutine
from hawkes_study.kernels.lanes import stack_array

RIDGE = 1e-11  # relative to the diagonal: a flat direction then runs to its bound


@subroutine
def bounded_step(
    curvature: Floats, slope: Floats, position: Floats, step: Floats, upper: Floats
) -> float:
    """Maximise slope.step - step.curvature.step / 2 with position + step >= 0; return the gain.

    This is the primal active-set method. `upper` is a buffer of the curvature's shape.
    """
    size = len(slope)
    free, pull, move = stack_array((size,)), stack_array((size,)), stack_array((size,))
    for j in range(size):
        step[j], pull[j], free[j] = 0.0, slope[j], position[j] > 0
    for _ in range(4 * size):
        solve_free(curvature, pull, free, move, upper)
        length, blocker = 1.0, -1
        for j in range(size):
            if position[j] + step[j] + length * move[j] < 0:
                length, blocker = -(position[j] + step[j]) / move[j], j
        for j in range(size):
            step[j] = max(step[j] + length * move[j], -position[j])
            for k in range(size):
                pull[k] -= curvature[j, k] * length * move[j]
        if blocker >= 0:
            step[blocker], free[blocker] = -position[blocker], False
            continue
        strongest, release = 1e-12, -1
        for j in range(size):
            if not free[j] and pull[j] > strongest:
                strongest, release = pull[j], j
        if release < 0:
            break
        free[release] = True
    gain = 0.0
    for j in range(size):
        gain += step[j] * (slope[j] + pull[j]) / 2
    return gain


@subroutine
def solve_free(
    matrix: Floats, target: Floats, free: Floats, solution: Floats, upper: Floats
) -> None:
    """Solve a positive semi-definite system in the unknowns where `free` is not 0.

    The others become 0. `upper` is a buffer for the triangular factor.
    """
    size = len(free)
    for j in range(size):
        solution[j] = target[j] if free[j] else 0.0
        if not free[j]:
            continue
        for k in range(j, size):
            upper[j, k] = matrix[j, k]
        for i in range(j):
            if free[i] and upper[i, j] != 0:
                factor = upper[i, j] / upper[i, i]
                solution[j] -= factor * solution[i]
                for k in range(j, size):
                    upper[j, k] -= factor * upper[i, k]
        upper[j, j] = max(upper[j, j], RIDGE * matrix[j, j], 1e-150)
    for j in range(size - 1, -1, -1):
        if free[j]:
            for k in range(j + 1, size):
                solution[j] -= upper[j, k] * solution[k]
            solution[j] /= upper[j, j]
