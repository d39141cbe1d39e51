"""The profile likelihood near a point: the coefficients follow their maximum as the rates move."""

import math
from typing import NamedTuple

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.concave import least_curvature
from hawkes_study.kernels.design import Design, Rules
from hawkes_study.kernels.jit import inlined, subroutine
from hawkes_study.kernels.ties import Equalities, set_lacking, solve, step_for
from hawkes_study.kernels.workspace import Workspace


class Freedom(NamedTuple):
    """The rates may be offset + basis @ x, for any positive x that keeps them in order."""

    rates: Integers  # their places among the parameters
    free: Integers  # the places of those that are x
    offset: Floats  # [rate]
    basis: Floats  # [rate, free]
    order: Integers  # [pair, 2]: the places of a rate and of one that must not be faster


class Profile(NamedTuple):
    """The profile likelihood near a point, to second order in the logs of the free rates."""

    slope: Floats  # [free]
    curvature: Floats  # [free, free]: minus the second derivatives
    drift: Floats  # [free, parameter]: how the maximum moves with each free rate
    settle: Floats  # [parameter]: Newton's step for the coefficients alone


@subroutine
def predict(freedom: Freedom, profile: Profile, point: Floats, step: Floats, trial: Floats) -> bool:
    """Set the point that the step leads to, and say whether its rates are allowed."""
    for j in range(len(point)):
        trial[j] = point[j] + profile.settle[j]
        for a, rate in enumerate(freedom.free):
            trial[j] += profile.drift[a, j] * point[rate] * math.expm1(step[a])
        trial[j] = max(trial[j], 0.0)
    is_allowed = True
    for r, j in enumerate(freedom.rates):
        trial[j] = freedom.offset[r]
        for a, rate in enumerate(freedom.free):
            trial[j] += freedom.basis[r, a] * point[rate] * math.exp(step[a])
        is_allowed &= trial[j] > 0
    for pair in range(len(freedom.order)):
        is_allowed &= trial[freedom.order[pair, 0]] >= trial[freedom.order[pair, 1]] * (1 - 1e-12)
    return is_allowed


@inlined
def expand(
    rules: Rules,
    design: Design,
    work: Workspace,
    equalities: Equalities,
    freedom: Freedom,
    point: Floats,
    gradient: Floats,
    information: Floats,
    profile: Profile,
) -> float:
    """Fill in the profile at this point, and return the gain of its `settle`."""
    drift, settle, gain = profile.drift, profile.settle, 0.0
    for a in range(len(drift)):
        for r, j in enumerate(freedom.rates):
            drift[a, j] = freedom.basis[r, a]
    for group in range(len(rules.edges) - 1):
        step = step_for(rules, work, group)
        for slot, j in enumerate(step.members):
            step.least_curvature[slot] = least_curvature(rules, design, work, equalities, point, j)
            step.slope[slot], step.room[slot] = gradient[j], point[j]
            for other, k in enumerate(step.members):
                work.matrices[0, slot, other] = information[j, k]
        set_lacking(equalities, point, step)
        for a in range(-1, len(drift)):  # first `settle`, and then each drift
            result = settle if a < 0 else drift[a]
            expected = solve(work, equalities, step)
            gain += expected if a < 0 else 0.0
            for slot, j in enumerate(step.members):
                result[j] = step.move[slot]
                if point[j] + settle[j] <= 0:  # it stays on its bound
                    step.least_curvature[slot] = 0.0
                step.room[slot] = math.inf
                if a + 1 < len(drift):
                    step.slope[slot] = -_along(freedom, a + 1, information[j])
            for tie in range(len(equalities.ties) if a + 1 < len(drift) else 0):
                step.lacking[tie] = -_along(freedom, a + 1, equalities.ties[tie])

    for a, rate in enumerate(freedom.free):
        slope = -_product(information, drift[a], settle)
        for j in range(len(point)):
            if drift[a, j]:  # a derivative in a coefficient that stays at 0 need not be finite
                slope += drift[a, j] * gradient[j]
        for b in range(a + 1):
            curvature = _product(information, drift[a], drift[b]) * point[freedom.free[b]]
            profile.curvature[a, b] = profile.curvature[b, a] = curvature * point[rate]
        profile.slope[a] = slope * point[rate]
        profile.curvature[a, a] -= profile.slope[a]
    return gain


@inlined
def _along(freedom: Freedom, a: int, weights: Floats) -> float:
    """The derivative of weights @ point in the free rate a, with the coefficients held still."""
    result = 0.0
    for r, j in enumerate(freedom.rates):
        if freedom.basis[r, a]:
            result += freedom.basis[r, a] * weights[j]
    return result


@subroutine
def _product(matrix: Floats, left: Floats, right: Floats) -> float:
    result = 0.0
    for j in range(len(left)):
        for k in range(len(right) if left[j] else 0):
            if right[k]:
                result += left[j] * matrix[j, k] * right[k]
    return result
