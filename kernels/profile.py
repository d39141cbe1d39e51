"""The global maximum of the likelihood: scan its profile over log beta, then climb the peaks."""

import math

import numpy as np

from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.kernels.concave import is_exposed
from hawkes_study.kernels.design import Design
from hawkes_study.kernels.jit import allocating, inlined, kernel, subroutine
from hawkes_study.kernels.likelihood import combine, rounding
from hawkes_study.kernels.quadratic import solve_free
from hawkes_study.kernels.regressors import Workspace, sweep, workspace
from hawkes_study.kernels.restricted import (
    UNRESTRICTED,
    Equalities,
    Search,
    follow_maximum,
    maximise_coefficients,
)
from hawkes_study.kernels.scan import PROBE_TOLERANCE, Probes, open_gap, scan

# Values of beta * duration.
SLOWEST_PROBE = 0.02  # below it the profile is close to linear in beta
NO_DECAY = 1e-5  # a climb that ends below it was heading for 0
SLOWEST = 1e-10

LAST_STEP, LAST_GAIN = 1e-4, 1e-5  # in log beta and in log-likelihood
FLAT = 1e-9  # the log-likelihood left to gain where there is no peak to home in on
MAX_STEPS = 100


@kernel
def maximise(
    design: Design, buffer: Floats, equalities: Equalities | None
) -> tuple[Floats, float, Floats, Flags, Flags, bool, int, int]:
    """The maximum over non-negative parameters, under any equalities.

    Returns the point, its value and Hessian, which parameters are on their boundary and which are
    unidentified, whether the climb converged, and how many times the profile and its derivatives
    were evaluated.
    """
    work = workspace(design, buffer)
    search = UNRESTRICTED if equalities is None else equalities.search
    probes = scan(design, work, equalities, search, math.log(SLOWEST_PROBE / design.duration))

    width = probes.shares.shape[2]
    size = len(design.counts) * width + 1
    best, converged, steps = -math.inf, False, 0
    best_point, best_hessian = np.zeros(size), np.zeros((size, size))
    climbed = np.zeros(len(probes.places), np.bool_)
    while True:
        peak = next_peak(probes, climbed, best)
        if peak == 0:
            break
        climbed[peak] = True
        point, hessian = np.zeros(size), np.zeros((size, size))
        value, taken = climb(design, work, equalities, search, probes, peak, point, hessian)
        steps += taken
        if value > best:
            best, best_point, best_hessian, converged = value, point, hessian, taken < MAX_STEPS

    for i in range(1, len(probes.values) - 1):  # with base rates, -inf is a hole in the scan
        converged &= math.isfinite(probes.values[i]) or search.floor == 0
    on_boundary, unidentified = np.empty(size, np.bool_), np.empty(size, np.bool_)
    flag_parameters(design, work, best_point, on_boundary, unidentified)
    evaluations = len(probes.places) - 2 + steps
    return best_point, best, best_hessian, on_boundary, unidentified, converged, evaluations, steps


@inlined
def flag_parameters(
    design: Design, work: Workspace, point: Floats, on_boundary: Flags, unidentified: Flags
) -> None:
    """Beta is unidentified without excitation, and on its boundary if it was heading for 0."""
    width, beta, excited = len(design.rules.regressors), len(point) - 1, False
    for j in range(beta):
        unidentified[j] = not is_exposed(design, work, j // width, j % width)
        on_boundary[j] = point[j] == 0 and not unidentified[j]
        excited |= j % width > 0 and point[j] != 0
    unidentified[beta] = not excited
    on_boundary[beta] = excited and point[beta] * design.duration < NO_DECAY


@subroutine
def next_peak(probes: Probes, climbed: Flags, best: float) -> int:
    """The highest probe that tops its neighbours and may lead above `best`; 0 if there is none."""
    values, peak = probes.values, 0
    for i in range(1, len(values) - 1):
        if (
            not climbed[i]
            and values[i - 1] < values[i] >= values[i + 1]
            and values[i] > values[peak]
        ):
            for gap in range(i - 1, i + 1):
                left, right = open_gap(probes, gap, best)
                if left < right:
                    peak = i
            # As beta falls to 0, no event's log intensity can gain more than beta * duration.
            slowness = SLOWEST_PROBE * math.exp(probes.places[1] - probes.places[0])
            if i == 1 and best - values[1] < slowness * probes.shorter[-1]:
                peak = i
    return peak


@allocating
def climb(
    design: Design,
    work: Workspace,
    equalities: Equalities | None,
    search: Search,
    probes: Probes,
    peak: int,
    point: Floats,
    hessian: Floats,
) -> tuple[float, int]:
    """Newton's method on the profile, kept between the probe's neighbours by bisection.

    Fills `point` and `hessian`, and returns the value and the number of steps.
    """
    lowest = min(math.log(max(SLOWEST / design.duration, search.slowest)), probes.places[0])
    low, high = probes.places[peak - 1] if peak > 1 else lowest, probes.places[peak + 1]
    shares, beta = probes.shares[probes.rows[peak]], len(point) - 1
    gradient, settle, drift = np.empty(beta + 1), np.empty(beta), np.empty(beta)
    summit, height = probes.places[peak], probes.values[peak] - PROBE_TOLERANCE
    place, value, steps = vertex(probes, peak), -math.inf, 0
    while steps < MAX_STEPS:
        steps += 1
        point[beta] = math.exp(place)
        sweep(design, point[beta], 2, search.floor, work)
        maximise_coefficients(design, work, equalities, shares, point, -math.inf, 1e-6)
        value = combine(design, point, 2, work, gradient, hessian)
        if value < height - rounding(design) and place != summit:  # past the peak
            low, high = (low, place) if place > summit else (place, high)
            place = summit
            continue
        summit, height = place, value
        if equalities is None:
            follow_free_maximum(point, gradient, hessian, settle, drift)
        else:
            follow_maximum(design, work, equalities, point, gradient, hessian, settle, drift)
        slope, curvature = profile_derivatives(point[beta], gradient, hessian, drift)
        step = -slope / curvature
        if curvature < 0 and abs(step) < LAST_STEP and slope * step < LAST_GAIN:
            # The quadratic model is exact to rounding over so short a step.
            for j in range(beta):
                point[j] = max(point[j] + settle[j] + drift[j] * point[beta] * step, 0.0)
            point[beta] *= math.exp(step)
            return value + slope * step / 2, steps
        low, high = (place, high) if slope > 0 else (low, place)
        if abs(slope) * (high - low) <= FLAT:
            break
        place = place + step if low < place + step < high else (low + high) / 2
    return value, steps


@subroutine
def vertex(probes: Probes, peak: int) -> float:
    """The top of the parabola through a probe and its neighbours."""
    places, values = probes.places, probes.values
    before, after = places[peak] - places[peak - 1], places[peak + 1] - places[peak]
    rise = (values[peak] - values[peak - 1]) / before
    fall = (values[peak] - values[peak + 1]) / after
    shift = (rise * after - fall * before) / (2 * (rise + fall))
    return float(places[peak] + (shift if math.isfinite(shift) else 0.0))


@allocating
def follow_free_maximum(
    point: Floats, gradient: Floats, hessian: Floats, settle: Floats, drift: Floats
) -> None:
    """The positive coefficients' Newton step at this beta, and their derivative in beta."""
    size = len(point) - 1
    free, information, upper = np.empty(size), np.empty((size, size)), np.empty((size, size))
    for j in range(size):
        free[j] = point[j] > 0
        for k in range(size):
            information[j, k] = -hessian[j, k]
    solve_free(information, gradient, free, settle, upper)
    solve_free(information, hessian[size], free, drift, upper)


@subroutine
def profile_derivatives(
    beta: float, gradient: Floats, hessian: Floats, drift: Floats
) -> tuple[float, float]:
    """Slope and curvature in log beta, as the coefficients drift with their maximum."""
    size = len(drift)
    slope, curvature = gradient[size], hessian[size, size]
    for j in range(size):
        if drift[j]:  # a derivative in a coefficient that stays at 0 need not be finite
            slope += drift[j] * gradient[j]
            curvature += 2 * drift[j] * hessian[size, j]
            for k in range(size):
                curvature += drift[j] * hessian[j, k] * drift[k] if drift[k] else 0.0
    return beta * slope, beta * (slope + beta * curvature)
