"""One bundle of decaying sums along one tile of a path."""

from typing import NamedTuple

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


class Tile(NamedTuple):
    """`size` intervals from the `first`, and how one bundle changes along them."""

    first: int
    size: int
    bundle: int
    effects: Floats
    halving_rate: Lanes  # as `decay` takes it
    longest: Lanes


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
    halving_rate, longest = decay_constants(repeat(rate))
    longest *= FLOORED_HALVINGS / MAX_HALVINGS if floored else 1.0
    tile = Tile(first, size, bundle, effects, halving_rate, longest)
    # The last gaps are copied, because a load of them could run past the end of the path.
    gaps, whole = design.intervals.gaps[first:], size // WIDTH * WIDTH
    for t in range(whole, whole + WIDTH):
        work.history[SPENT + t] = gaps[t] if t < size else 0.0
    _set_decays(tile, gaps, 0, work.history)
    if rules.sizes[bundle] <= WIDTH // 2:  # without AVX-512, half the lanes take half the time
        _run_to_order(repeat_in_half(0.0), tile, design, work, order)
    else:
        _run_to_order(repeat(0.0), tile, design, work, order)


@inlined
def _set_decays(tile: Tile, gaps: Floats, t: int, history: Floats) -> None:
    """Of the WIDTH intervals from t."""
    gap = load(gaps, t) if t + WIDTH <= tile.size else load(history, SPENT + t)
    remaining, spent = decay(gap, tile.halving_rate, tile.longest)
    store(history, REMAINING + t, remaining)
    store(history, SPENT + t, spent)


@inlined
def _run_to_order(lanes: Lanes, tile: Tile, design: Design, work: Workspace, order: int) -> None:
    """Each constant order gets a loop of its own."""
    if order == 0:
        _run(lanes, tile, design, work, 0)
    elif order == 1:
        _run(lanes, tile, design, work, 1)
    else:
        _run(lanes, tile, design, work, 2)


@inlined
def _run(lanes: Lanes, tile: Tile, design: Design, work: Workspace, order: int) -> None:
    """In as many lanes as `lanes` has. The history gets the values at the end of each interval.

    `sums`, `aged` and `aged_twice` weight each past event by its age to the power 0, 1 and 2.
    """
    intervals, history = design.intervals, work.history
    first, bundle, effects = tile.first, tile.bundle, tile.effects
    kinds, levels, gaps = intervals.kinds[first:], intervals.levels[first:], intervals.gaps[first:]
    # `opened` are the sums as the last interval opened, of which the share `remaining` is left.
    opened, remaining = load_like(lanes, work.sums, (bundle, 0)), 1.0
    aged = load_like(lanes, work.sums, (bundle, WIDTH))
    aged_twice = load_like(lanes, work.sums, (bundle, 2 * WIDTH))
    lost = load_like(lanes, work.integrals, (0, 0))
    lost_aged = load_like(lanes, work.integrals, (1, 0))
    lost_aged_twice = load_like(lanes, work.integrals, (2, 0))
    for t in range(tile.size):
        # Each step waits for the last, so the next decays come free in between.
        if t % WIDTH == 0 and t + WIDTH < tile.size:
            _set_decays(tile, gaps, t + WIDTH, history)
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
