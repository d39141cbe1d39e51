"""Passes that need the compensator event by event: scores for robust errors, and residuals.

`bases` is [event + 1, type]: each type's base regressor before each event, and at the end.
"""

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.decay import decay, decay_constants
from hawkes_study.kernels.design import ADD, ADD_PER_MARK, EFFECT_SIZE, KEEP, Design
from hawkes_study.kernels.jit import allocating, inlined, kernel
from hawkes_study.kernels.lanes import WIDTH, fma, load, repeat, store, total
from hawkes_study.kernels.regressors import FLOOR

# What is kept of each decaying sum: its value, that weighted by each past event's age (its
# derivative in -beta), and how much of each has been lost to decay in the current stretch.
SUM, AGED, LOST, LOST_AGED = range(4)

Index = int | np.uint64  # an unsigned one spares numba's check for a negative index


@kernel
def scores_by_stretch(design: Design, point: Floats, bases: Floats, cuts: Integers) -> Floats:
    """[stretch, parameter]: the gradient of the log-likelihood over each stretch of the path.

    Stretch k has the events from cuts[k], with the wait before each. The last also has the rest
    of the window.
    """
    rules, events = design.rules, len(design.kinds)
    width, groups, types = len(rules.regressors), len(rules.effects), bases.shape[1]
    remaining, spent = _decays(design, point[-1])
    scores = np.zeros((len(cuts) - 1, len(point)))
    state = np.zeros((4, groups * WIDTH))
    for k in range(len(scores)):
        for i in range(np.uint64(cuts[k]), np.uint64(cuts[k + 1])):
            if i > 0:
                before = i - np.uint64(1)
                _advance(design, before, remaining[before], spent[before], state)
            if design.scored[i]:
                _add_event(design, i, point, state, scores, k)
        is_last = k == len(scores) - 1
        if is_last:
            _advance(design, np.uint64(events - 1), remaining[events - 1], spent[events - 1], state)

        for kind in range(types):
            area = bases[0, kind] * design.times[0] if k == 0 else 0.0
            for i in range(np.uint64(max(cuts[k], 1) - 1), np.uint64(cuts[k + 1] + is_last - 1)):
                area += bases[i + np.uint64(1), kind] * design.gaps[i]
            scores[k, rules.block[kind] * width] -= area
        _subtract_excitation(design, point, state, scores, k)
    return scores


@kernel
def residuals(design: Design, point: Floats, bases: Floats) -> Floats:
    """[event]: the integral of its type's intensity since that type's last scored event."""
    rules, types = design.rules, bases.shape[1]
    width, (remaining, spent) = len(rules.regressors), _decays(design, point[-1])
    state, result = np.zeros((4, len(rules.effects) * WIDTH)), np.empty(len(design.kinds))
    base_areas, at_last_event = np.zeros(types), np.zeros(types)
    wait = design.times[0]
    for i in range(np.uint64(0), np.uint64(len(result))):
        for kind in range(types):
            base_areas[kind] += bases[i, kind] * wait
        kind = design.kinds[i] % types
        first, lost = rules.block[kind] * width, 0.0
        for j in range(width - 1):
            lost += point[first + j + 1] * state[LOST, j // WIDTH * WIDTH + rules.reads[kind, j]]
        result[i] = point[first] * base_areas[kind] + (lost - at_last_event[kind]) / point[-1]
        if design.scored[i]:
            base_areas[kind], at_last_event[kind] = 0.0, lost
        _advance(design, i, remaining[i], spent[i], state)
        wait = design.gaps[i]
    return result


@allocating
def _decays(design: Design, beta: float) -> tuple[Floats, Floats]:
    """The shares of a sum that remain and are spent in the gap after each event."""
    remaining, spent = np.empty(len(design.gaps)), np.empty(len(design.gaps))
    rate, longest = decay_constants(repeat(beta))
    for i in range(0, len(design.kinds), WIDTH):
        shares = decay(load(design.gaps, i), rate, longest)
        store(remaining, i, shares[0])
        store(spent, i, shares[1])
    return remaining, spent


@inlined
def _advance(design: Design, i: Index, remaining: float, spent: float, state: Floats) -> None:
    """From just before event i to just before the next."""
    effects, effect = design.rules.effects, design.kinds[i] * EFFECT_SIZE
    for group in range(len(effects)):
        at, keep = group * WIDTH, load(effects, (group, effect + KEEP))
        per_mark = load(effects, (group, effect + ADD_PER_MARK))
        added = fma(design.marks[i], per_mark, load(effects, (group, effect + ADD)))
        sums, aged = fma(load(state, (SUM, at)), keep, added), load(state, (AGED, at)) * keep
        next_aged = fma(sums, design.gaps[i], aged) * remaining
        store(state, (LOST, at), fma(sums, spent, load(state, (LOST, at))))
        store(state, (LOST_AGED, at), load(state, (LOST_AGED, at)) + aged - next_aged)
        store(state, (SUM, at), fma(sums, remaining, FLOOR))
        store(state, (AGED, at), next_aged)


@inlined
def _add_event(
    design: Design, i: Index, point: Floats, state: Floats, scores: Floats, k: int
) -> None:
    """Add the gradient of event i's log intensity to stretch k."""
    kind, width = design.kinds[i], len(design.rules.regressors)
    first = design.rules.block[kind] * width
    intensity, aged = design.event_base[i] * point[first], 0.0
    for j in range(width - 1):
        read = j // WIDTH * WIDTH + design.rules.reads[kind, j]
        intensity += point[first + j + 1] * state[SUM, read]
        aged += point[first + j + 1] * state[AGED, read]
    weight = 1 / intensity
    scores[k, first] += design.event_base[i] * weight
    scores[k, len(point) - 1] -= aged * weight
    for j in range(width - 1):
        read = j // WIDTH * WIDTH + design.rules.reads[kind, j]
        scores[k, first + j + 1] += state[SUM, read] * weight


@inlined
def _subtract_excitation(
    design: Design, point: Floats, state: Floats, scores: Floats, k: int
) -> None:
    """Subtract the gradient of the excitations' integral over stretch k, and start the next."""
    width, beta = len(design.rules.regressors), len(point) - 1
    for block in range(len(design.counts)):
        for j in range(width - 1):
            at, readers = j // WIDTH * WIDTH, load(design.rules.readers, (block, j, 0))
            integral = total(readers * load(state, (LOST, at))) / point[beta]
            aged = (total(readers * load(state, (LOST_AGED, at))) + integral) / point[beta]
            scores[k, block * width + j + 1] -= integral
            scores[k, beta] += point[block * width + j + 1] * aged
    for s in range(state.shape[1]):
        state[LOST, s] = state[LOST_AGED, s] = 0.0
