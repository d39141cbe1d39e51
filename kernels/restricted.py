"""The maximum over non-negative coefficients at a fixed beta, under linear equalities.

The problem is still concave. Newton's steps keep to the equalities, and leave fixed coefficients
out. Coefficients come in groups that do not interact: the first has all blocks that are tied.
"""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.concave import CLOSE_ENOUGH, MAX_PASSES, is_exposed, maximise_shares
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.jit import allocating, subroutine
from hawkes_study.kernels.likelihood import COEFFICIENTS_ONLY, rounding, sum_block
from hawkes_study.kernels.quadratic import bounded_step
from hawkes_study.kernels.regressors import FLOOR, Workspace

# The method of multipliers: each round cuts a step's miss of the ties by about the penalty.
PENALTY, ROUNDS = 1e7, 3
MAX_RESTARTS = 2


class Search(NamedTuple):
    """What a restriction means for the search over beta."""

    slowest: float  # the range of beta
    fastest: float
    forced: float  # at most forced / beta events are due to excitation that cannot scale with beta
    floor: float  # of the decaying sums: 0 if a base rate is fixed at 0


UNRESTRICTED = Search(0.0, math.inf, 0.0, FLOOR)


class Equalities(NamedTuple):
    fixed: Floats  # [coefficient]: its value, or NaN if it is not fixed
    ties: Floats  # [tie, parameter + 1]: the weights, and what their weighted sum equals
    members: Integers  # the coefficients that are not fixed, group by group
    edges: Integers  # [group + 1]: where each group begins in `members`
    search: Search


class Quadratic(NamedTuple):
    """slope.step - step.curvature.step / 2, to maximise over the coefficients that are `active`."""

    curvature: Floats
    slope: Floats
    active: Floats  # 1 or 0
    least_curvature: Floats  # sets a coefficient's scale where its own curvature is slight


@allocating
def maximise_coefficients(
    design: Design,
    work: Workspace,
    equalities: Equalities | None,
    shares: Floats,
    point: Floats,
    rival: float,
    tolerance: float,
) -> tuple[float, float]:
    """As `maximise_shares`, at the beta in `point` and under any equalities."""
    if equalities is None:  # numba compiles only the branch that the type selects
        return maximise_shares(design, work, shares, point, rival, tolerance)
    size, width = len(point) - 1, len(design.rules.regressors)
    model, step = quadratic_for(design, work, point), np.zeros(size)
    slope, products = np.empty(width), np.empty((width, width))
    start_from(design, work, equalities, shares, model, point)
    value, gain, restarts = -math.inf, 0.0, 0
    for _ in range(MAX_PASSES):
        trial = 0.0
        for b in range(len(shares)):
            trial += sum_block(design, b, point, work, COEFFICIENTS_ONLY, slope, products)
            pose_block(design, work, equalities, b, point, products, model)
        if not trial > -math.inf and value == -math.inf:  # some event has no intensity
            restarts += 1
            if restarts > MAX_RESTARTS:
                break
            for b in range(len(shares)):
                for j in range(width):
                    shares[b, j] = (1 + design.counts[b]) * (1.0 if j == 0 else 0.01**restarts)
            start_from(design, work, equalities, shares, model, point)
        elif trial >= value - rounding(design):
            value, gain = (
                trial,
                tied_step(equalities, model, point, misses(equalities, point), step),
            )
            for j in range(size):
                point[j] += step[j]
            # Far from the maximum, Newton's step for a tie promises less than there is to gain.
            if gain <= max(tolerance, CLOSE_ENOUGH / 5 * (rival - value)):
                break
        else:
            for j in range(size):
                step[j] /= 2
                point[j] = max(point[j] - step[j], 0.0)
    for j in range(size):
        shares[j // width, j % width] = point[j] * work.integrals[j // width, j % width]
    return value, gain


@allocating
def quadratic_for(design: Design, work: Workspace, point: Floats) -> Quadratic:
    """One that is flat so far. A share of all n events would have the curvature 1 / n."""
    size, width, events = len(point) - 1, len(design.rules.regressors), len(design.kinds)
    model = Quadratic(np.zeros((size, size)), np.zeros(size), np.empty(size), np.empty(size))
    for j in range(size):
        block, regressor = divmod(j, width)
        exposed = is_exposed(design, work, block, regressor)
        integral = work.integrals[block, regressor] if exposed else events / point[size]
        model.active[j], model.least_curvature[j] = 1.0, integral * integral / events
    return model


@allocating
def start_from(
    design: Design,
    work: Workspace,
    equalities: Equalities,
    shares: Floats,
    model: Quadratic,
    point: Floats,
) -> None:
    """Set the coefficients that meet the equalities with the least relative change of shares."""
    size, width = len(point) - 1, len(design.rules.regressors)
    for j in range(size):
        block, regressor = divmod(j, width)
        share, point[j] = shares[block, regressor], equalities.fixed[j]
        if math.isnan(point[j]):
            exposed = is_exposed(design, work, block, regressor)
            point[j] = share / work.integrals[block, regressor] if exposed else 0.0
        for k in range(block * width, (block + 1) * width):
            model.curvature[j, k] = 0.0
        model.curvature[j, j] = model.least_curvature[j] * len(design.kinds) / (share + 1)
        model.slope[j] = 0.0
    if len(equalities.ties):
        step = np.zeros(size)
        tied_step(equalities, model, point, misses(equalities, point), step)
        for j in range(size):
            point[j] += step[j]


@subroutine
def pose_block(
    design: Design,
    work: Workspace,
    equalities: Equalities,
    block: int,
    point: Floats,
    products: Floats,
    model: Quadratic,
) -> None:
    """Turn a block's sums of products into its slope and curvature.

    The curvature is rescaled as in `pose_step`, unless a tie keeps the ratio there away from 1.
    """
    width, scales = len(design.rules.regressors), work.scratch
    first = block * width
    for j in range(width):
        model.slope[first + j], scales[j] = 0.0, 0.0
        if is_exposed(design, work, block, j) and math.isnan(equalities.fixed[first + j]):
            explained = 0.0
            for k in range(width):
                if point[first + k] > 0:
                    explained += products[j, k] * point[first + k]
            model.slope[first + j] = explained - work.integrals[block, j]
            scales[j] = 1 / math.sqrt(max(explained / work.integrals[block, j], 1e-100))
            for tie in range(len(equalities.ties)):
                if equalities.ties[tie, first + j] != 0:
                    scales[j] = 1.0
    for j in range(width):
        for k in range(width):
            model.curvature[first + j, first + k] = products[j, k] * scales[j] * scales[k]


@allocating
def misses(equalities: Equalities, point: Floats) -> Floats:
    """What each tie's weighted sum lacks."""
    result = np.empty(len(equalities.ties))
    for tie in range(len(result)):
        result[tie] = equalities.ties[tie, len(point)]
        for j in range(len(point)):
            result[tie] -= equalities.ties[tie, j] * point[j]
    return result


@allocating
def tied_step(
    equalities: Equalities, model: Quadratic, position: Floats, lacking: Floats, step: Floats
) -> float:
    """The best step with position + step >= 0 that adds `lacking` to the ties; return its gain.

    Each group is solved in units that give its coefficients about the curvature 1.
    """
    gain = 0.0
    for group in range(len(equalities.edges) - 1):
        members, size = np.empty(len(equalities.members), np.int64), 0
        for place in range(equalities.edges[group], equalities.edges[group + 1]):
            members[size] = equalities.members[place]
            size += model.active[members[size]] > 0
        ties = len(lacking) if group == 0 else 0
        units, room, slope, move = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
        curvature, rows = np.empty((size, size)), np.empty((ties, size + 1))
        for a in range(size):
            j = members[a]
            units[a] = 1 / math.sqrt(model.curvature[j, j] + model.least_curvature[j])
            room[a], slope[a] = position[j] / units[a], model.slope[j] * units[a]
            for b in range(a + 1):
                entry = model.curvature[j, members[b]] * units[a] * units[b]
                curvature[a, b] = curvature[b, a] = entry
            for tie in range(ties):
                rows[tie, a] = equalities.ties[tie, j] * units[a]
        for tie in range(ties):
            rows[tie, size] = lacking[tie]
        orthonormalise(rows)
        gain += penalised_step(curvature, slope, room, rows, move)
        for a in range(size):
            j = members[a]
            step[j] = -position[j] if move[a] == -room[a] else move[a] * units[a]
    return gain


@allocating
def penalised_step(
    curvature: Floats, slope: Floats, position: Floats, rows: Floats, step: Floats
) -> float:
    """`bounded_step`, with each row's weights times the step equal to the row's last entry."""
    size = len(slope)
    stiff, upper, pull = np.empty((size, size)), np.empty((size, size)), np.empty(size)
    multipliers = np.zeros(len(rows))
    for j in range(size):
        for k in range(size):
            stiff[j, k] = curvature[j, k]
            for tie in range(len(rows)):
                stiff[j, k] += PENALTY * rows[tie, j] * rows[tie, k]
    for _ in range(ROUNDS if len(rows) else 1):
        for j in range(size):
            pull[j] = slope[j]
            for tie in range(len(rows)):
                pull[j] += rows[tie, j] * (multipliers[tie] + PENALTY * rows[tie, size])
        bounded_step(stiff, pull, position, step, upper)
        for tie in range(len(rows)):
            multipliers[tie] += PENALTY * rows[tie, size]
            for j in range(size):
                multipliers[tie] -= PENALTY * rows[tie, j] * step[j]
    gain = 0.0
    for j in range(size):
        gain += step[j] * slope[j]
        for k in range(size):
            gain -= step[j] * curvature[j, k] * step[k] / 2
    return gain


@subroutine
def orthonormalise(rows: Floats) -> None:
    """Gram and Schmidt's method on the weights, which the last column follows.

    A row that the earlier ones imply becomes 0.
    """
    size = rows.shape[1] - 1
    for i in range(len(rows)):
        before = weights_product(rows, i, i)
        for earlier in range(i):
            overlap = weights_product(rows, i, earlier)
            for j in range(size + 1):
                rows[i, j] -= overlap * rows[earlier, j]
        after = weights_product(rows, i, i)
        for j in range(size + 1):
            rows[i, j] = rows[i, j] / math.sqrt(after) if after > 1e-26 * before else 0.0


@subroutine
def weights_product(rows: Floats, first: int, second: int) -> float:
    result = 0.0
    for j in range(rows.shape[1] - 1):
        result += rows[first, j] * rows[second, j]
    return result


@allocating
def follow_maximum(
    design: Design,
    work: Workspace,
    equalities: Equalities,
    point: Floats,
    gradient: Floats,
    hessian: Floats,
    settle: Floats,
    drift: Floats,
) -> None:
    """The positive coefficients' Newton step at this beta, and their derivative in beta."""
    size, model = len(point) - 1, quadratic_for(design, work, point)
    unbounded, pull_of_beta = np.empty(size), np.empty(len(equalities.ties))
    for j in range(size):
        model.active[j], model.slope[j], unbounded[j] = point[j] > 0, gradient[j], math.inf
        settle[j] = drift[j] = 0.0
        for k in range(size):
            model.curvature[j, k] = -hessian[j, k]
    tied_step(equalities, model, unbounded, misses(equalities, point), settle)
    for j in range(size):
        model.slope[j] = hessian[size, j]
    for tie in range(len(pull_of_beta)):
        pull_of_beta[tie] = -equalities.ties[tie, size]
    tied_step(equalities, model, unbounded, pull_of_beta, drift)
