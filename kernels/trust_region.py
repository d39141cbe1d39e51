"""A short step up a quadratic that need not be concave."""

import math

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.jit import subroutine
from hawkes_study.kernels.lanes import stack_array

BISECTIONS = 12
AT_LIMIT = 1e-12


@subroutine
def step_within(
    slope: Floats, curvature: Floats, room: Floats, radius: float, step: Floats
) -> tuple[float, bool]:
    """Raise slope.step - step.curvature.step / 2, with room[0] <= step <= room[1].

    Newton's step is damped as little as keeps each entry within the radius (Levenberg and
    Marquardt). Returns the gain, and whether no damping was needed.
    """
    size = len(step)
    moves, factor, enough = stack_array((size,)), stack_array((size, size)), 0.0
    for a in range(size):
        is_blocked = abs(room[int(slope[a] > 0), a]) < AT_LIMIT
        moves[a] = not (is_blocked or slope[a] == curvature[a, a] == 0)
        for b in range(size):
            enough += 2 * moves[a] * (abs(curvature[a, b]) + abs(slope[a]) / radius)
    is_newtons = _solve(slope, curvature, moves, 0.0, radius, factor, step)
    if not is_newtons:
        too_little = 1e-14 * enough
        for _ in range(BISECTIONS):
            damping = math.sqrt(too_little * enough)
            if _solve(slope, curvature, moves, damping, radius, factor, step):
                enough = damping
            else:
                too_little = damping
        if not _solve(slope, curvature, moves, enough, radius, factor, step):  # it is not finite
            for a in range(size):
                step[a] = 0.0

    # An entry that would pass its limit shortens the whole step, which then still leads uphill.
    share = 1.0
    for a in range(size):
        limit = room[int(step[a] > 0), a]
        if abs(limit) < AT_LIMIT:
            step[a] = 0.0
        elif abs(step[a]) > abs(limit):
            share = min(share, limit / step[a])
    gain = 0.0
    for a in range(size):
        step[a] *= share
    for a in range(size):
        gain += step[a] * slope[a] if step[a] else 0.0
        for b in range(size):
            gain -= step[a] * curvature[a, b] * step[b] / 2 if step[a] and step[b] else 0.0
    return gain, is_newtons and share == 1


@subroutine
def _solve(
    slope: Floats,
    curvature: Floats,
    moves: Floats,
    damping: float,
    radius: float,
    factor: Floats,
    step: Floats,
) -> bool:
    """False unless the damped curvature is positive definite, and the step within the radius."""
    size = len(step)
    for a in range(size):
        step[a] = slope[a] if moves[a] else 0.0
        for b in range(a, size):
            factor[a, b] = curvature[a, b] if moves[a] and moves[b] else 0.0
        factor[a, a] += damping if moves[a] else 1.0
        for earlier in range(a):
            ratio = factor[earlier, a] / factor[earlier, earlier]
            step[a] -= ratio * step[earlier]
            for b in range(a, size):
                factor[a, b] -= ratio * factor[earlier, b]
        if not factor[a, a] > 0:
            return False
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            step[a] -= factor[a, b] * step[b]
        step[a] /= factor[a, a]
        if not abs(step[a]) <= radius:
            return False
    return True
