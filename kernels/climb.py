"""Newton's method on the profile likelihood, in the logs of the free rates."""

import math

import numpy as np

from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.kernels.concave import is_exposed, maximise_coefficients
from hawkes_study.kernels.design import BASES, Design, Rules
from hawkes_study.kernels.jit import allocating, inlined
from hawkes_study.kernels.likelihood import evaluate, rounding
from hawkes_study.kernels.profile import Freedom, Profile, expand, predict
from hawkes_study.kernels.ties import Equalities
from hawkes_study.kernels.trust_region import step_within
from hawkes_study.kernels.workspace import Workspace

MAX_STEPS = 200
LAST_STEP, LAST_GAIN = 1e-4, 1e-5  # in a log rate and in log-likelihood
SHORT_STEP = 0.15  # after which the coefficients are predicted well enough, and need no search
FIRST_RADIUS, LARGEST_RADIUS = 1.0, 4.0
NO_DECAY = 1e-5  # a rate times the duration: a climb that ends below it was heading for 0


# The point, its shares, the value, the information, which parameters are on their boundary and
# which are unidentified, and whether the climb converged.
Summit = tuple[Floats, Floats, float, Floats, Flags, Flags, bool]


@allocating
def climb(
    rules: Rules,
    design: Design,
    work: Workspace,
    equalities: Equalities,
    freedom: Freedom,
    limits: Floats,
    start: Floats,
    start_shares: Floats,
    tolerance: float,
) -> tuple[Summit, int]:
    """The peak above the start's rates with log rates within `limits`, and the steps taken."""
    size, free = len(start), len(freedom.free)
    point, shares = np.empty(size), np.empty(size)
    for j in range(size):
        point[j], shares[j] = start[j], start_shares[j]
    profile = Profile(
        np.zeros(free), np.zeros((free, free)), np.zeros((free, size)), np.zeros(size)
    )
    trial, step, gradient = np.empty(size), np.zeros(free), np.empty((1, size + 1))
    information, trial_information = np.zeros((size, size)), np.empty((size, size))
    room = np.empty((2, free))
    # What a search for the coefficients may leave to Newton's step, in log-likelihood.
    roughly = max(0.01, 1e-4 * len(design.intervals.gaps))
    value, radius, is_predicted, settling = -math.inf, FIRST_RADIUS, False, 0.0
    for steps in range(1, MAX_STEPS + 1):  # noqa: B007
        reached, height = -math.inf, value - rounding(design)
        if predict(freedom, profile, point, step, trial) and (
            is_predicted
            or maximise_coefficients(rules, design, work, equalities, shares, trial, value, roughly)
            > height - roughly
        ):
            _clear(gradient)
            _clear(trial_information)
            reached = evaluate(rules, design, work, trial, 2, gradient, trial_information)
        is_higher = reached > height
        if is_higher:
            value, information, trial_information = reached, trial_information, information
            for j in range(size):
                point[j] = trial[j]
            settling = expand(
                rules, design, work, equalities, freedom, point, gradient[0], information, profile
            )
            radius = min(max(radius, 2 * _length(step)), LARGEST_RADIUS)
        elif value == -math.inf:
            break
        elif not is_predicted:
            radius = _length(step) / 4

        for a, j in enumerate(freedom.free):
            room[0, a] = limits[0, a] - math.log(point[j])
            room[1, a] = limits[1, a] - math.log(point[j])
        gain, is_newtons = step_within(profile.slope, profile.curvature, room, radius, step)
        gain += settling
        if is_newtons and _length(step) < LAST_STEP and gain < LAST_GAIN:
            # The quadratic model is exact to rounding over so short a step.
            if predict(freedom, profile, point, step, trial):
                value += gain
                for j in range(size):
                    point[j] = trial[j]
            break
        if gain <= tolerance or radius < 1e-9:
            break
        is_predicted = is_higher and _length(step) < SHORT_STEP

    on_boundary, unidentified = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    _flag(rules, design, work, point, on_boundary, unidentified)
    converged = steps < MAX_STEPS and value > -math.inf
    return (point, shares, value, information, on_boundary, unidentified, converged), steps


@inlined
def _flag(
    rules: Rules,
    design: Design,
    work: Workspace,
    point: Floats,
    on_boundary: Flags,
    unidentified: Flags,
) -> None:
    """A rate is unidentified without excitation, and on its boundary if it was heading for 0."""
    for j in rules.members:
        unidentified[j] = not is_exposed(design, work, j)
        on_boundary[j] = point[j] == 0 and not unidentified[j]
    for rate in rules.rates:
        unidentified[rate] = True
    for k in range(len(rules.integrated)):
        term = rules.integrated[k]
        if term.bundle != BASES and point[term.coefficient] != 0:
            rate = rules.rates[term.bundle]
            unidentified[rate], on_boundary[rate] = False, point[rate] * design.duration < NO_DECAY


@inlined
def _length(step: Floats) -> float:
    longest = 0.0
    for entry in step:
        longest = max(longest, abs(entry))
    return longest


@inlined
def _clear(matrix: Floats) -> None:
    for j in range(matrix.shape[0]):
        for k in range(matrix.shape[1]):
            matrix[j, k] = 0.0
