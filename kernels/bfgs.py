"""The paper's optimiser: Nash's variable-metric method, which R calls BFGS.

It minimises the negative log-likelihood in the raw parameters, with no scaling and no bounds
(J. C. Nash, Compact Numerical Methods for Computers, algorithm 21).

Searches from several starts share each pass along the path. So a search cannot call the
likelihood: it names a trial point, and waits for its value and then, if need be, its gradient.
Spare lanes take the shorter steps that a search would try next, if its trial fails.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.batch import POINTS, Batch, Channels
from hawkes_study.kernels.design import Intervals
from hawkes_study.kernels.jit import inlined, kernel, subroutine
from hawkes_study.kernels.passes import backward, forward
from hawkes_study.kernels.references import refer_to

SHRINK = 0.2
ARMIJO = 1e-4
STALLED, PROGRESSED = True, False

STATE = np.dtype(
    [
        ("value", float),  # at the point
        ("slope", float),  # the gradient times the step
        ("evaluations", np.int64),
        ("gradient_evaluations", np.int64),
        ("age", np.int64),  # gradients since the inverse Hessian was the identity
        ("passes", np.int64),  # whole ones that it has taken part in
        ("doubtful", bool),  # its trial will probably fail; this affects speed only
        ("chosen", bool),  # for the next pass, or ended
        ("ended", bool),
        ("converged", bool),
    ],
    align=True,
)


class Searches(NamedTuple):
    """The first index of each array is the search."""

    states: NDArray[np.void]
    points: Floats
    gradients: Floats
    steps: Floats
    trials: Floats  # point + step
    inverses: Floats  # of the Hessian of the negative log-likelihood
    tolerance: float
    max_iterations: int


class Subspace(NamedTuple):
    """Under a restriction, a search's point x stands for the parameters offset + basis @ x."""

    offset: Floats
    basis: Floats


def searches_from(starts: Floats, tolerance: float, max_iterations: int) -> Searches:
    """Searches that wait for the value at their starts, which are [start, parameter]."""
    count, size = starts.shape
    points, gradients, steps, trials = np.zeros((4, count, size))
    points[:] = trials[:] = starts
    states, inverses = np.zeros(count, STATE), np.empty((count, size, size))
    return Searches(states, points, gradients, steps, trials, inverses, tolerance, max_iterations)


@kernel
def ascend(
    channels: Channels,
    intervals: Intervals,
    searches: Searches,
    batch: Batch,
    subspace: Subspace | None,
) -> None:
    """Run every search to its end."""
    size = searches.points.shape[1]
    members, accepted = np.empty(POINTS, np.int64), np.empty(POINTS, np.bool_)
    change, image, tried = np.empty(size), np.empty(size), np.empty((POINTS, size))
    path_and_model = refer_to(channels), refer_to(intervals), refer_to(batch)
    while True:
        used = choose(searches.states, members)
        if used == 0:
            return
        for lane in range(POINTS):
            members[lane], accepted[lane] = members[lane % used], False
            shortened_trial(searches, members[lane], lane // used, tried[lane])
            load_trial(tried[lane], subspace, batch, lane)

        finished, wanted = forward(*path_and_model, used == POINTS), False
        for first in range(used):
            k = members[first]
            searches.states[k].passes += finished
            for lane in range(first, POINTS, used):
                value = batch.values[lane]
                is_awaited = lane == first or waits_for(searches, k, tried[lane])
                if is_awaited and (finished or value == -math.inf):
                    accepted[lane] = take_value(searches, k, value)
                    if accepted[lane]:
                        wanted = True
                        break
        if wanted:
            backward(*path_and_model)
        for lane in range(POINTS):
            if accepted[lane]:
                k = members[lane]
                for j in range(size):
                    slope = slope_along(j, subspace, batch, lane)
                    change[j], searches.gradients[k, j] = searches.gradients[k, j] - slope, slope
                take_gradient(searches, k, change, image)


@inlined
def shortened_trial(searches: Searches, k: int, failures: int, trial: Floats) -> None:
    """Set search k's trial as it would be, to the last bit, after so many failures."""
    for j in range(len(trial)):
        step = searches.steps[k, j]
        for _ in range(failures):
            step *= SHRINK
        trial[j] = searches.points[k, j] + step if failures else searches.trials[k, j]


@inlined
def waits_for(searches: Searches, k: int, trial: Floats) -> bool:
    """Whether this is the point at which search k needs the value."""
    same = not searches.states[k].ended
    for j in range(len(trial)):
        same &= trial[j] == searches.trials[k, j]
    return same


@subroutine
def load_trial(trial: Floats, subspace: Subspace | None, batch: Batch, lane: int) -> None:
    for i in range(len(batch.points)):
        if subspace is None:
            batch.points[i, lane] = trial[i]
        else:
            batch.points[i, lane] = subspace.offset[i] + inner(subspace.basis[i], trial)


@subroutine
def slope_along(j: int, subspace: Subspace | None, batch: Batch, lane: int) -> float:
    """The derivative in a search's coordinate j."""
    if subspace is None:
        return float(batch.gradients[j, lane])
    slope = 0.0
    for i in range(len(subspace.offset)):
        if subspace.basis[i, j]:
            slope += subspace.basis[i, j] * batch.gradients[i, lane]
    return slope


@subroutine
def choose(states: NDArray[np.void], members: Integers) -> int:
    """Fill `members` with the searches for the next pass, and return how many there are.

    A pass whose trials all fail needs no gradient, so doubtful trials wait until they fill one.
    Otherwise those furthest behind go first, which keeps the lanes full for longest.
    """
    doubtful = 0
    for k in range(len(states)):
        states[k].chosen = states[k].ended
        doubtful += states[k].doubtful and not states[k].ended
    for lane in range(POINTS):
        least = math.inf
        for k in range(len(states)):
            rank = states[k].passes + 1e12 * (states[k].doubtful != (doubtful >= POINTS))
            if rank < least and not states[k].chosen:
                least, members[lane] = rank, k
        if least == math.inf:
            return lane
        states[members[lane]].chosen = True
    return POINTS


@subroutine
def take_value(searches: Searches, k: int, value: float) -> bool:
    """Go on from the value at search k's trial point, and say whether it needs the gradient too."""
    state = searches.states[k]
    state.evaluations += 1
    if state.evaluations == 1:
        state.value, state.gradient_evaluations = value, 1
        state.ended = not math.isfinite(value)
        return not state.ended

    if math.isfinite(value) and value >= state.value + ARMIJO * state.slope:
        before, state.value = state.value, value
        for j in range(searches.points.shape[1]):
            searches.points[k, j] = searches.trials[k, j]
        if abs(value - before) > searches.tolerance * (abs(before) + searches.tolerance):
            state.gradient_evaluations += 1
            return True
    else:
        # A parabola through this value says whether the shorter step will fail too.
        far_below = value < state.value - (1 / SHRINK - 1) * state.slope
        state.doubtful = far_below if math.isfinite(value) else state.age == 0
        state.slope *= SHRINK
        for j in range(searches.points.shape[1]):
            searches.steps[k, j] *= SHRINK
        if set_trial(searches, k):
            return False
    begin_line_search(searches, k, STALLED)
    return False


@inlined
def take_gradient(searches: Searches, k: int, change: Floats, image: Floats) -> None:
    """Go on from the gradient at search k's new point, which fell by `change` in the step."""
    state = searches.states[k]
    if state.gradient_evaluations > 1:
        updated = update(searches.inverses[k], searches.steps[k], change, image)
        state.age = state.age + 1 if updated and state.age < 2 * len(change) else 0
    if state.gradient_evaluations >= searches.max_iterations:
        state.ended = True
    else:
        begin_line_search(searches, k, PROGRESSED)


@subroutine
def begin_line_search(searches: Searches, k: int, stalled: bool) -> None:
    """Propose a full step. A search that stalls retries from the identity, or ends if it had."""
    state, inverse, step = searches.states[k], searches.inverses[k], searches.steps[k]
    while not (stalled and state.age == 0):
        if stalled or state.age == 0:
            state.age = 0
            for i in range(len(step)):
                for j in range(len(step)):
                    inverse[i, j] = i == j
        multiply(inverse, searches.gradients[k], step)
        state.slope = inner(step, searches.gradients[k])
        state.doubtful = state.age < 2  # the inverse Hessian does not know the scale yet
        stalled = not set_trial(searches, k)
        if not stalled:
            return
    state.ended = state.converged = True


@subroutine
def set_trial(searches: Searches, k: int) -> bool:
    """Set the trial point, and say whether the step leads uphill and changes anything."""
    moved = False
    for j in range(searches.points.shape[1]):
        searches.trials[k, j] = searches.points[k, j] + searches.steps[k, j]
        moved |= searches.trials[k, j] != searches.points[k, j]
    return bool(moved and 0 < searches.states[k].slope < math.inf)


@subroutine
def update(inverse: Floats, step: Floats, change: Floats, image: Floats) -> bool:
    """The BFGS update, unless the curvature along the step is not positive."""
    curvature = inner(step, change)
    if not curvature > 0:
        return False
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
        result[j] = 0.0
        for k in range(len(vector)):
            result[j] += matrix[j, k] * vector[k]


@subroutine
def inner(left: Floats, right: Floats) -> float:
    result = 0.0
    for j in range(len(left)):
        result += left[j] * right[j]
    return result
