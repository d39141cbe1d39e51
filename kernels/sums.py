"""One bundle of decaying sums along one tile of a path."""

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.decay import MAX_HALVINGS, decay, decay_constants
from hawkes_study.kernels.design import (
    ADD,
    ADD_PER_LEVEL,
    EFFECT_SIZE,
    KEEP,
    TILE,
    Design,
    Rules,
)
from hawkes_study.kernels.jit import inlined
from hawkes_study.kernels.lanes import (
    WIDTH,
    Lanes,
    fma,
    load,
    load_like,
    repeat,
    repeat_in_half,
    store,
)
from hawkes_study.kernels.workspace import ORDERS, Workspace

# Where a tile's decays follow its sums in the history.
REMAINING = ORDERS * TILE * WIDTH
SPENT = REMAINING + TILE

# Arithmetic on denormal floats is very slow on many CPUs. So each opening adds a floor to every
# sum, and no interval counts for more than so many halvings. A base rate hides both in rounding.
FLOORED_HALVINGS = 500.0


@inlined
def run_bundle(
    rules: Rules,
    design: Design,
    work: Workspace,
    bundle: int,
    rate: float,
    first: int,
    size: int,
    order: int,
    floored: bool,
) -> None:
    """Carry the workspace's sums over `size` intervals, and keep the history of their values."""
    effects = rules.effects[int(floored), bundle]
    _set_decays(design.intervals.gaps, first, size, rate, floored, work.history)
    if rules.sizes[bundle] <= WIDTH // 2:  # without AVX-512, half the lanes take half the time
        _run_to_order(repeat_in_half(0.0), effects, design, work, bundle, first, size, order)
    else:
        _run_to_order(repeat(0.0), effects, design, work, bundle, first, size, order)


@inlined
def _set_decays(
    gaps: Floats, first: int, size: int, rate: float, floored: bool, history: Floats
) -> None:
    halving_rate, longest = decay_constants(repeat(rate))
    longest *= FLOORED_HALVINGS / MAX_HALVINGS if floored else 1.0
    whole = size // WIDTH * WIDTH
    for t in range(whole, whole + WIDTH):  # a load of the last gaps could run past their end
        history[SPENT + t] = gaps[first + t] if t < size else 0.0
    for t in range(0, size, WIDTH):
        gap = load(gaps, first + t) if t < whole else load(history, SPENT + t)
        remaining, spent = decay(gap, halving_rate, longest)
        store(history, REMAINING + t, remaining)
        store(history, SPENT + t, spent)


@inlined
def _run_to_order(
    lanes: Lanes,
    effects: Floats,
    design: Design,
    work: Workspace,
    bundle: int,
    first: int,
    size: int,
    order: int,
) -> None:
    """Each constant order gets a loop of its own."""
    if order == 0:
        _run(lanes, effects, design, work, bundle, first, size, 0)
    elif order == 1:
        _run(lanes, effects, design, work, bundle, first, size, 1)
    else:
        _run(lanes, effects, design, work, bundle, first, size, 2)


@inlined
def _run(
    lanes: Lanes,
    effects: Floats,
    design: Design,
    work: Workspace,
    bundle: int,
    first: int,
    size: int,
    order: int,
) -> None:
    """In as many lanes as `lanes` has. The history gets the values at the end of each interval.

    `sums`, `aged` and `aged_twice` weight each past event by its age to the power 0, 1 and 2.
    """
    intervals, history = design.intervals, work.history
    kinds, levels, gaps = intervals.kinds[first:], intervals.levels[first:], intervals.gaps[first:]
    # `opened` are the sums as the last interval opened, of which the share `remaining` is left.
    opened, remaining = load_like(lanes, work.sums, (bundle, 0)), 1.0
    aged = load_like(lanes, work.sums, (bundle, WIDTH))
    aged_twice = load_like(lanes, work.sums, (bundle, 2 * WIDTH))
    lost = load_like(lanes, work.integrals, (0, 0))
    lost_aged = load_like(lanes, work.integrals, (1, 0))
    lost_aged_twice = load_like(lanes, work.integrals, (2, 0))
    for t in range(size):
        effect = kinds[t] * EFFECT_SIZE
        keep = load_like(lanes, effects, effect + KEEP)
        add = load_like(lanes, effects, effect + ADD)
        added = fma(levels[t], load_like(lanes, effects, effect + ADD_PER_LEVEL), add)
        opened = fma(opened, keep * remaining, added)
        remaining = history[np.uint64(REMAINING + t)]
        sums, lost = opened * remaining, fma(opened, history[np.uint64(SPENT + t)], lost)
        store(history, t * WIDTH, sums)
        if order >= 1:
            kept = aged * keep
            aged = fma(kept, remaining, sums * gaps[t])
            lost_aged += kept - aged
            store(history, (TILE + t) * WIDTH, aged)
            if order == 2:
                kept_twice = aged_twice * keep
                aged_twice = fma(kept_twice, remaining, fma(kept, remaining, aged) * gaps[t])
                lost_aged_twice += kept_twice - aged_twice
                store(history, (2 * TILE + t) * WIDTH, aged_twice)
    store(work.sums, (bundle, 0), opened * remaining)
    store(work.sums, (bundle, WIDTH), aged)
    store(work.sums, (bundle, 2 * WIDTH), aged_twice)
    store(work.integrals, (0, 0), lost)
    store(work.integrals, (1, 0), lost_aged)
    store(work.integrals, (2, 0), lost_aged_twice)
