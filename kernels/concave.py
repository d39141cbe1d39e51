"""The maximum over non-negative coefficients at fixed rates, where the problem is concave.

A coefficient's share is its value times its exposure, which is the number of events that it
explains. Shares change little with the rates, so one maximum's shares start the next search.
"""

import math

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.blocks import add_score_products, sum_log_intensities
from hawkes_study.kernels.design import Design, Rules
from hawkes_study.kernels.jit import inlined, subroutine
from hawkes_study.kernels.lanes import stack_array
from hawkes_study.kernels.likelihood import rounding
from hawkes_study.kernels.regressors import has_base_rates, store_regressors
from hawkes_study.kernels.ties import Equalities, Step, is_tied, set_lacking, solve, step_for
from hawkes_study.kernels.workspace import Workspace

MAX_PASSES, MAX_RESTARTS = 100, 2
# Of the distance to a rival that is out of reach. Under a tie, Newton's step promises too little.
CLOSE_ENOUGH, CLOSE_ENOUGH_TIED = 0.05, 0.01
FAR = 10.0  # times as many events explained as expected
MISSED = 1e-6  # a tie that is missed by this much of its terms cannot be met at these rates


@subroutine
def maximise_coefficients(
    rules: Rules,
    design: Design,
    work: Workspace,
    equalities: Equalities,
    shares: Floats,
    point: Floats,
    rival: float,
    tolerance: float,
) -> float:
    """Improve `shares` at the rates in `point`, until little is left or `rival` is out of reach.

    `point` receives the coefficients. Returns the value that the last step is expected to reach.
    """
    store_regressors(rules, design, work, point, has_base_rates(rules, equalities.fixed))
    groups = len(rules.edges) - 1
    values, gains, moves = stack_array((groups,)), stack_array((groups,)), stack_array(point.shape)
    for group in range(groups):
        values[group], gains[group] = -math.inf, math.inf
    value = gain = 0.0
    close_enough = CLOSE_ENOUGH_TIED if len(equalities.ties) else CLOSE_ENOUGH
    for passes in range(MAX_PASSES):
        value = gain = 0.0
        for group in range(groups):
            step = step_for(rules, work, group)
            if values[group] == -math.inf:
                if passes > MAX_RESTARTS:
                    return -math.inf
                _pose_start(rules, design, work, equalities, step, shares, passes, point)
                if len(equalities.ties):
                    solve(work, equalities, step)
                    _take(step, point, moves)
            if gains[group] > tolerance / groups:
                trial = _sum_group(rules, design, work, group, point)
                if trial > -math.inf and trial >= values[group] - rounding(design):
                    is_near = _pose_newton(rules, design, work, equalities, step, point)
                    values[group], gains[group] = trial, solve(work, equalities, step)
                    if not is_near:  # so the step says little of what there is to gain
                        gains[group] = math.inf
                    _take(step, point, moves)
                elif values[group] > -math.inf:
                    for j in step.members:
                        moves[j] /= 2
                        point[j] = max(point[j] - moves[j], 0.0)
            value += values[group]
            gain += gains[group]
        if gain < math.inf and gain <= max(tolerance, close_enough * (rival - value)):
            break
    for j in rules.members:
        shares[j] = point[j] * work.exposures[j]
    value += gain if gain < math.inf else 0.0
    return value if _meets_ties(design, work, equalities, point) else -math.inf


@inlined
def _take(step: Step, point: Floats, moves: Floats) -> None:
    for slot, j in enumerate(step.members):
        moves[j] = step.move[slot]
        point[j] += moves[j]


@inlined
def _pose_start(
    rules: Rules,
    design: Design,
    work: Workspace,
    equalities: Equalities,
    step: Step,
    shares: Floats,
    restarts: int,
    point: Floats,
) -> None:
    """Set the coefficients, and ask for the least relative change of shares that meets the ties.

    A restart adds to every share, since the last start left some event with no intensity.
    """
    events = len(design.intervals.gaps)
    for slot, j in enumerate(step.members):
        share = shares[j] + (1 + events / 100) * restarts
        point[j] = equalities.fixed[j]
        if math.isnan(point[j]):
            point[j] = share / work.exposures[j] if is_exposed(design, work, j) else 0.0
        least = least_curvature(rules, design, work, equalities, point, j)
        step.slope[slot], step.least_curvature[slot], step.room[slot] = 0.0, least, point[j]
        for other in range(len(step.members)):
            work.matrices[0, slot, other] = least * events / (share + 1) * (slot == other)
    set_lacking(equalities, point, step)


@inlined
def _sum_group(rules: Rules, design: Design, work: Workspace, group: int, point: Floats) -> float:
    """The group's part of the log-likelihood. Its information goes to the workspace's curvature."""
    members, value = rules.members[rules.edges[group] : rules.edges[group + 1]], 0.0
    rows, curvature = work.stored[0], work.matrices[0]
    for slot, j in enumerate(members):
        value -= point[j] * work.exposures[j]
        for other in range(len(members)):
            curvature[slot, other] = 0.0
    for block in range(len(rules.terms)):
        if rules.groups[block] == group:
            for j in range(rules.widths[block]):
                work.indices[j] = rules.terms[block, j].slot
            for chunk in range(len(design.cuts)):
                begin = design.cuts[chunk, 0, block]
                count = design.cuts[chunk, -1, block] - begin
                if count:
                    value += sum_log_intensities(rules, work, block, point, rows, begin, count)
                    add_score_products(work, rows, rules.widths[block], begin, count, curvature)
    return value


@inlined
def _pose_newton(
    rules: Rules, design: Design, work: Workspace, equalities: Equalities, step: Step, point: Floats
) -> bool:
    """Turn the group's information into its slope and curvature; say if the maximum is near.

    Each curvature is divided by the ratio of events explained to events expected, which is 1 at
    the maximum unless a tie holds it away. Far from it, the step is then EM's where regressors do
    not overlap, and exact; Newton's own would only double a coefficient that is too small.
    """
    size, scales, is_near = len(step.members), step.move, True
    for slot, j in enumerate(step.members):
        step.least_curvature[slot] = least_curvature(rules, design, work, equalities, point, j)
        step.room[slot], step.slope[slot], scales[slot] = point[j], 0.0, 0.0
        if is_exposed(design, work, j):
            explained = 0.0  # the sum of its scores, since a mix of all scores is 1 at each event
            for other, k in enumerate(step.members):
                explained += work.matrices[0, slot, other] * point[k] if point[k] > 0 else 0.0
            step.slope[slot] = explained - work.exposures[j]
            ratio = 1.0 if is_tied(equalities, j) else explained / work.exposures[j]
            scales[slot] = 1 / math.sqrt(max(ratio, 1e-100))
            is_near &= ratio < FAR or step.least_curvature[slot] == 0
    for slot in range(size):
        for other in range(size):
            work.matrices[0, slot, other] *= scales[slot] * scales[other]
    set_lacking(equalities, point, step)
    return is_near


@subroutine
def least_curvature(
    rules: Rules, design: Design, work: Workspace, equalities: Equalities, point: Floats, j: int
) -> float:
    """That of a share of all events; 0 if the coefficient has no reason or no right to move."""
    events, exposure = len(design.intervals.gaps), work.exposures[j]
    if not is_exposed(design, work, j):
        exposure = events / point[rules.rates[0]] if is_tied(equalities, j) else 0.0
    return float(exposure * exposure / events) if np.isnan(equalities.fixed[j]) else 0.0


@inlined
def is_exposed(design: Design, work: Workspace, coefficient: int) -> bool:
    """Whether its regressors are ever above their floor. If not, the path says nothing of it."""
    return bool(work.exposures[coefficient] > 1e-70 * design.duration)


@inlined
def _meets_ties(design: Design, work: Workspace, equalities: Equalities, point: Floats) -> bool:
    """Beside the terms themselves, a coefficient that explains one event sets the scale."""
    for tie in equalities.ties:
        miss, size = tie[len(point)], abs(tie[len(point)])
        for j in range(len(point)):
            unit = 1 / work.exposures[j] if is_exposed(design, work, j) else 0.0
            miss, size = miss - tie[j] * point[j], size + abs(tie[j]) * (point[j] + unit)
        if abs(miss) > MISSED * size:
            return False
    return True
