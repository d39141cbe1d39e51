"""The steps of a search for the maximum, as Python calls them."""

import math
from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.climb import Summit, climb
from hawkes_study.kernels.concave import maximise_coefficients
from hawkes_study.kernels.design import Design, Rules
from hawkes_study.kernels.jit import inlined, kernel
from hawkes_study.kernels.profile import Freedom
from hawkes_study.kernels.references import keep_alive, refer_to
from hawkes_study.kernels.scan import PROBE_TOLERANCE, scan
from hawkes_study.kernels.ties import Equalities
from hawkes_study.kernels.workspace import Stored, workspace_for

SLOWEST = 1e-10  # of a rate times the duration
FLAT = 1e-9  # the log-likelihood left to gain where there is no peak to home in on


class Problem(NamedTuple):
    """What the steps of a search share."""

    rules: Rules
    design: Design
    stored: Stored
    equalities: Equalities


@kernel
def peaks_of_one_rate(
    problem: Problem, freedom: Freedom, slowest: float, fastest: float, forced: float
) -> tuple[list[Summit], int, int]:
    """Scan the rate, and climb wherever the maximum could be. Also counts the probes and steps."""
    rules, design = refer_to(problem.rules), refer_to(problem.design)
    equalities, size = refer_to(problem.equalities), len(problem.equalities.fixed)
    memory = workspace_for(rules, design, size, problem.stored)
    work = refer_to(memory)
    places, values, shares, tops = scan(rules, design, work, equalities, slowest, fastest, forced)
    lowest = min(math.log(max(SLOWEST / design.duration, slowest)), places[0])

    peaks = []
    all_steps, start, limits = 0, np.zeros(size), np.empty((2, 1))
    for top in tops:
        limits[0, 0], limits[1, 0] = places[top - 1] if top > 1 else lowest, places[top + 1]
        for place in (_vertex(places, values, top), places[top]):
            start[freedom.free[0]] = math.exp(place)
            peak, steps = climb(
                rules, design, work, equalities, freedom, limits, start, shares[top], FLAT
            )
            all_steps += steps
            if peak[2] >= values[top] - PROBE_TOLERANCE:
                break
        peaks.append(peak)
    keep_alive(memory)
    return peaks, len(places) - 2, all_steps


@kernel
def probe(
    problem: Problem, points: Floats, start: Floats, rival: float, tolerance: float
) -> tuple[Floats, Floats]:
    """The profile, and its shares, at each point's rates. Each search starts from the last."""
    rules, design = refer_to(problem.rules), refer_to(problem.design)
    memory = workspace_for(rules, design, len(start), problem.stored)
    work, equalities = refer_to(memory), refer_to(problem.equalities)
    values, shares = np.empty(len(points)), np.empty(points.shape)
    for i in range(len(points)):
        for j in range(len(start)):
            shares[i, j] = shares[i - 1, j] if i else start[j]
        values[i] = maximise_coefficients(
            rules, design, work, equalities, shares[i], points[i], rival, tolerance
        )
        rival = max(rival, values[i])
    keep_alive(memory)
    return values, shares


@kernel
def climb_from(
    problem: Problem,
    freedom: Freedom,
    limits: Floats,
    start: Floats,
    shares: Floats,
    tolerance: float,
) -> tuple[Summit, int]:
    """As `climb`."""
    rules, design = refer_to(problem.rules), refer_to(problem.design)
    memory = workspace_for(rules, design, len(start), problem.stored)
    work, equalities = refer_to(memory), refer_to(problem.equalities)
    result = climb(rules, design, work, equalities, freedom, limits, start, shares, tolerance)
    keep_alive(memory)
    return result


@inlined
def _vertex(places: Floats, values: Floats, top: int) -> float:
    """Where the curve through the probe `top` and its lower neighbours is highest.

    This is the vertex of their parabola, corrected by a cubic through the next nearest probe.
    """
    a, b, c = places[top - 1], places[top], places[top + 1]
    if not (math.isfinite(values[top - 1] + values[top + 1]) and a < b < c):
        return float(b)
    slope = (values[top] - values[top - 1]) / (
        b - a
    )  # with `bend` and `twist`: divided differences
    bend = ((values[top + 1] - values[top]) / (c - b) - slope) / (c - a)
    x = (a + b - slope / bend) / 2
    fourth = top - 2 if x - places[top - 2] < places[top + 2] - x else top + 2
    d = places[fourth]
    miss = values[fourth] - values[top - 1] - (d - a) * (slope + bend * (d - b))
    twist = miss / ((d - a) * (d - b) * (d - c))
    corrected = x - twist * ((x - a) * (x - b) + (x - c) * (2 * x - a - b)) / (2 * bend)
    return float(corrected if a < corrected < c else x)
