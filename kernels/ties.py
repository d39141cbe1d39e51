"""Newton's step for one group of non-negative coefficients, under linear equalities."""

import math
from typing import NamedTuple

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.design import Rules
from hawkes_study.kernels.jit import inlined, subroutine
from hawkes_study.kernels.lanes import stack_array
from hawkes_study.kernels.quadratic import bounded_step
from hawkes_study.kernels.workspace import Workspace

# The method of multipliers: each round cuts a step's miss of the ties by about the penalty.
PENALTY, ROUNDS = 1e7, 3


class Equalities(NamedTuple):
    """What a restriction asks of the coefficients. No tie joins two groups."""

    fixed: Floats  # [parameter]: its value, or NaN if it is not fixed
    ties: Floats  # [tie, parameter + 1]: the weights, and what their weighted sum equals


class Step(NamedTuple):
    """To maximise: slope.move - move.curvature.move / 2, with the workspace's curvature."""

    members: Integers  # [slot]: the parameters
    slope: Floats  # [slot]
    least_curvature: Floats  # [slot]: sets the scale where its own is slight; 0 holds it still
    room: Floats  # [slot]: how far it may fall
    lacking: Floats  # [tie]: what the move must add to its weighted sum
    move: Floats  # [slot]: the result


@inlined
def step_for(rules: Rules, work: Workspace, group: int) -> Step:
    """One that is yet to be filled in."""
    members, vectors = rules.members[rules.edges[group] : rules.edges[group + 1]], work.vectors
    return Step(members, vectors[0], vectors[1], vectors[2], vectors[3], vectors[4])


@inlined
def set_lacking(equalities: Equalities, point: Floats, step: Step) -> None:
    """Ask the step to make up for what each tie lacks at this point."""
    for tie in range(len(equalities.ties)):
        step.lacking[tie] = equalities.ties[tie, len(point)]
        for j in range(len(point)):
            step.lacking[tie] -= equalities.ties[tie, j] * point[j]


@inlined
def is_tied(equalities: Equalities, parameter: int) -> bool:
    found = False
    for tie in range(len(equalities.ties)):
        found |= equalities.ties[tie, parameter] != 0
    return found


@subroutine
def solve(work: Workspace, equalities: Equalities, step: Step) -> float:
    """Set the move, and return its gain.

    It is found in units that give each coefficient about the curvature 1.
    """
    size, ties = len(step.members), len(equalities.ties)
    vectors, rows = stack_array((4, size)), stack_array((ties, size + 2))
    units, room, pull, move = vectors[0], vectors[1], vectors[2], vectors[3]
    for j in range(size):
        least = step.least_curvature[j]
        units[j] = 1 / math.sqrt(work.matrices[0, j, j] + least) if least else 0.0
        room[j] = step.room[j] / units[j] if least else 0.0
        for tie in range(ties):
            rows[tie, j] = equalities.ties[tie, step.members[j]] * units[j]
    for tie in range(ties):  # after the weights come the target and the multiplier
        rows[tie, size], rows[tie, size + 1] = step.lacking[tie], 0.0
    _orthonormalise(rows, size)
    for j in range(size):
        for k in range(size):
            scale = units[j] * units[k]
            work.matrices[1, j, k] = work.matrices[0, j, k] * scale if scale else 0.0
            for tie in range(ties):
                work.matrices[1, j, k] += PENALTY * rows[tie, j] * rows[tie, k]

    for _ in range(ROUNDS if ties else 1):
        for j in range(size):
            pull[j] = step.slope[j] * units[j] if units[j] else 0.0
            for tie in range(ties):
                pull[j] += rows[tie, j] * (rows[tie, size + 1] + PENALTY * rows[tie, size])
        bounded_step(work.matrices[1], pull, room, move, work.matrices[2])
        for tie in range(ties):
            rows[tie, size + 1] += PENALTY * (rows[tie, size] - _dot(rows[tie], move, size))

    for j in range(size):
        is_emptied = units[j] and move[j] == -room[j]  # exactly, whatever the rounding
        step.move[j] = -step.room[j] if is_emptied else move[j] * units[j]
    gain = 0.0
    for j in range(size):
        if step.move[j]:  # a derivative in a coefficient that stays at 0 need not be finite
            gain += step.move[j] * step.slope[j]
            for k in range(size):
                if step.move[k]:
                    gain -= step.move[j] * work.matrices[0, j, k] * step.move[k] / 2
    return gain


@inlined
def _orthonormalise(rows: Floats, size: int) -> None:
    """Gram and Schmidt's method on the first `size` columns, which the next one follows.

    A row that the earlier ones imply becomes 0.
    """
    for i in range(len(rows)):
        before = _dot(rows[i], rows[i], size)
        for earlier in range(i):
            overlap = _dot(rows[i], rows[earlier], size)
            for j in range(size + 1):
                rows[i, j] -= overlap * rows[earlier, j]
        after = _dot(rows[i], rows[i], size)
        for j in range(size + 1):
            rows[i, j] = rows[i, j] / math.sqrt(after) if after > 1e-26 * before else 0.0


@subroutine
def _dot(left: Floats, right: Floats, size: int) -> float:
    result = 0.0
    for j in range(size):
        result += left[j] * right[j]
    return result
