"""The regressors of every scored event, with their derivatives and integrals."""

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.design import (
    BASES,
    TILE,
    Design,
    Rules,
)
from hawkes_study.kernels.jit import inlined, subroutine
from hawkes_study.kernels.lanes import (
    WIDTH,
    fma,
    gather,
    load,
    repeat,
    store,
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
    shift = 0 if rows.ctypes.data == work.stored.ctypes.data else design.cuts[chunk, 0, 0]
    for k in range(ORDERS):
        store(work.integrals, (k, 0), repeat(0.0))
        if chunk == 0 and bundle != BASES:
            store(work.sums, (bundle, k * WIDTH), repeat(0.0))
    for tile in range(design.cuts.shape[1] - 1):
        first = design.chunks[chunk] + tile * TILE
        size = min(TILE, design.chunks[chunk + 1] - first)
        if size > 0:
            if bundle != BASES:
                run_bundle(rules, design, work, bundle, rate, first, size, order, floored)
            _record(rules, design, work, chunk, tile, bundle, order, rows, shift)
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
def _record(
    rules: Rules,
    design: Design,
    work: Workspace,
    chunk: int,
    tile: int,
    bundle: int,
    order: int,
    rows: Floats,
    shift: int,
) -> None:
    """Copy what each event of the tile reads into its column, and zeros after the last."""
    stride, places, history = rules.terms.shape[1], design.places, work.history
    levels = design.intervals.levels[design.chunks[chunk] + tile * TILE :]
    for block in range(len(rules.terms)):
        begin, end = design.cuts[chunk, tile, block], design.cuts[chunk, tile + 1, block]
        for j in range(rules.widths[block] if begin < end else 0):
            term = rules.terms[block, j]
            if term.bundle != bundle:
                continue
            for k in range(1 if bundle == BASES else order + 1):
                row = rows[k * stride + j]
                if bundle != BASES:
                    sums = history[k * TILE * WIDTH + term.lane :]
                    _gather(sums, WIDTH, places, begin, end, row, shift)
                elif term.lane % 2:
                    _gather(levels, 1, places, begin, end, row, shift)
                else:
                    for column in range(begin, end, WIDTH):
                        store(row, column - shift, repeat(1.0))
                store(row, end - shift, repeat(0.0))


@inlined
def _gather(
    source: Floats, step: int, places: Integers, begin: int, end: int, row: Floats, shift: int
) -> None:
    for column in range(begin, end, WIDTH):
        store(row, column - shift, gather(source, step, places, column))
