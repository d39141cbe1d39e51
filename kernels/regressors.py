"""The regressors of every scored event, with their derivatives and integrals."""

import numpy as np

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.design import (
    BASES,
    TILE,
    Design,
    Rules,
)
from hawkes_study.kernels.jit import inlined, subroutine, unrolled
from hawkes_study.kernels.lanes import (
    WIDTH,
    Lanes,
    fma,
    load,
    prefetch,
    registers,
    repeat,
    store,
    transpose,
)
from hawkes_study.kernels.sums import run_bundle
from hawkes_study.kernels.workspace import ORDERS, Workspace


@inlined
def has_base_rates(rules: Rules, point: Floats) -> bool:
    """In an intensity with none, even the faintest excitation counts, and there is no floor."""
    for block in range(len(rules.terms)):
        has_base = rules.widths[block] == 0
        for j in range(rules.widths[block]):
            term = rules.terms[block, j]
            has_base |= term.bundle == BASES and point[term.coefficient] != 0
        if not has_base:
            return False
    return True


@inlined
def store_regressors(
    rules: Rules, design: Design, work: Workspace, point: Floats, floored: bool
) -> None:
    """Bring the stored regressors and the exposures up to date with the rates in `point`."""
    for bundle in range(BASES, len(rules.rates)):
        rate = 0.0 if bundle == BASES else point[rules.rates[bundle]]
        if work.swept_at[bundle] != rate:
            work.swept_at[bundle] = rate
            for lane in range(work.totals.shape[1]):
                work.totals[bundle, lane] = 0.0
            for chunk in range(len(design.cuts)):
                sweep(rules, design, work, chunk, bundle, rate, 0, floored, work.stored)
                for lane in range(work.totals.shape[1]):
                    work.totals[bundle, lane] += work.integrals[0, lane]
    for j in range(len(work.exposures)):
        work.exposures[j] = 0.0
    for k in range(len(rules.integrated)):
        term = rules.integrated[k]
        work.exposures[term.coefficient] += work.totals[term.bundle, term.lane]


@subroutine
def sweep(
    rules: Rules,
    design: Design,
    work: Workspace,
    chunk: int,
    bundle: int,
    rate: float,
    order: int,
    floored: bool,
    rows: Floats,
) -> None:
    """Write one bundle's regressors in one chunk to `rows`, and their integrals to the workspace.

    `rows` is the workspace's `stored` or its `rows`. A bundle's chunks must come in order.
    """
    is_stored = len(rows) < ORDERS
    for k in range(ORDERS):
        store(work.integrals, (k, 0), repeat(0.0))
        if chunk == 0 and bundle != BASES:
            store(work.sums, (bundle, k * WIDTH), repeat(0.0))
    for tile in range(design.cuts.shape[1] - 1):
        first = design.chunks[chunk] + tile * TILE
        size = min(TILE, design.chunks[chunk + 1] - first)
        if size > 0:
            if bundle == BASES:
                _record_bases(rules, design, chunk, tile, rows[0], is_stored)
            else:
                run_bundle(rules, design, work, bundle, rate, first, size, order, floored)
                _record_sums(rules, design, work, chunk, tile, bundle, order, rows, is_stored)
    if bundle == BASES:
        for lane in range(design.base_integrals.shape[1]):
            work.integrals[0, lane] = design.base_integrals[chunk, lane]
        return

    # So far these are what decay has taken, from which the integrals follow.
    integral = repeat(0.0)
    for k in range(order + 1):
        integral = fma(float(k), integral, load(work.integrals, (k, 0))) / rate
        store(work.integrals, (k, 0), integral)


@inlined
def _record_bases(
    rules: Rules, design: Design, chunk: int, tile: int, rows: Floats, is_stored: bool
) -> None:
    """Write the 1 or the level that each event of the tile reads, and zeros after the last."""
    levels, places = design.intervals.levels[design.chunks[chunk] + tile * TILE :], design.places
    for block in range(len(rules.terms)):
        begin, end = design.cuts[chunk, tile, block], design.cuts[chunk, tile + 1, block]
        shift = 0 if is_stored else design.shifts[chunk, block]
        for j in range(_first_term(rules, block, BASES + 1) if begin < end else 0):
            if rules.terms[block, j].lane % 2:
                for column in range(np.uint64(begin), np.uint64(end)):
                    rows[np.uint64(j), column - np.uint64(shift)] = levels[places[column]]
            else:
                for column in range(begin, end, WIDTH):
                    store(rows, (j, column - shift), repeat(1.0))
            store(rows, (j, end - shift), repeat(0.0))


@subroutine
def _record_sums(
    rules: Rules,
    design: Design,
    work: Workspace,
    chunk: int,
    tile: int,
    bundle: int,
    order: int,
    rows: Floats,
    is_stored: bool,
) -> None:
    """Copy the sums that each event of the tile reads into its column, and zeros after the last."""
    square, places = registers(WIDTH), design.places
    for block in range(len(rules.terms)):
        begin, end = design.cuts[chunk, tile, block], design.cuts[chunk, tile + 1, block]
        shift = 0 if is_stored else design.shifts[chunk, block]
        first, last = _first_term(rules, block, bundle), _first_term(rules, block, bundle + 1)
        terms = rules.terms[block]
        for k in range(order + 1 if begin < end and first < last else 0):
            history, target = work.history[k * TILE * WIDTH :], rows[k]
            for column in range(begin, end, WIDTH):
                _load_by_sum(history, places, column, square)
                for j in range(first, last):
                    store(target, (j, column - shift), square[terms[np.uint64(j)].lane])
                    prefetch(target, (j, column - shift + TILE))  # for a path beyond the cache
            for j in range(first, last):
                store(target, (j, end - shift), repeat(0.0))


@inlined
@unrolled
def _load_by_sum(history: Floats, places: Integers, column: int, square: Lanes) -> None:
    """Fill square[sum] with that sum at each of WIDTH events. The history has an event a row."""
    for event in range(WIDTH):
        square[event] = load(history, places[np.uint64(column + event)] * WIDTH)
    transpose(square)


@inlined
def _first_term(rules: Rules, block: int, bundle: int) -> int:
    """Of those in this bundle or a later one."""
    j = 0
    while j < rules.widths[block] and rules.terms[block, j].bundle < bundle:
        j += 1
    return j
