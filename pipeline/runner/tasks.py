"""Cut a study's unfinished replications into tasks."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from hawkes_study.components import built
from hawkes_study.estimators import needs_start
from hawkes_study.plan.cell import Cell
from hawkes_study.plan.plan import Plan
from hawkes_study.runner.replicate import Task
from hawkes_study.store.chunks import CELLS

MIN_TASKS_PER_THREAD = 2
THREADS_PER_BUNDLED_TASK, MAX_BUNDLE = 100, 4


def tasks_of(
    plan: Plan, unfinished: Mapping[int, Sequence[range]], threads: Callable[[], int]
) -> Iterator[Task]:
    """Costly cells come first, and tasks shrink where there are too few for every thread.

    `unfinished` is by position in the store, in the order of the plan's cells.
    """
    cells = dict(zip(unfinished, plan.cells, strict=True))
    fits = fits_in(unfinished)

    def of_cell(position: int) -> Iterator[Task]:
        for span in unfinished[position]:
            while span:
                share = -(-fits // (MIN_TASKS_PER_THREAD * max(threads(), 1)))
                size = min(plan.paths_per_task, share)
                yield Task(cells[position], position, span[:size], plan.parameters, plan.quantities)
                span = span[size:]

    def batch(position: int) -> tuple[float, int]:
        return -cost(cells[position]), position // CELLS

    # Cells that share the store's chunks advance together, so that they are written together.
    for _, neighbours in groupby(sorted(cells, key=batch), batch):
        yield from heapq.merge(*map(of_cell, neighbours), key=lambda task: task.replications.start)


def bundles_of(
    plan: Plan, unfinished: Mapping[int, Sequence[range]], threads: Callable[[], int]
) -> Iterator[list[Task]]:
    """Dask's cost for each call would starve a large cluster, so there a call has several tasks."""
    tasks, whole_tasks = (
        tasks_of(plan, unfinished, threads),
        fits_in(unfinished) // plan.paths_per_task,
    )

    def size() -> int:
        to_spare = whole_tasks // (MIN_TASKS_PER_THREAD * max(threads(), 1))
        return max(1, min(threads() // THREADS_PER_BUNDLED_TASK, to_spare, MAX_BUNDLE))

    while bundle := list(islice(tasks, size())):
        yield bundle


def fits_in(unfinished: Mapping[int, Sequence[range]]) -> int:
    return sum(len(span) for spans in unfinished.values() for span in spans)


def cost(cell: Cell) -> float:
    """A rough guess: an optimiser that needs a start is several times slower."""
    fits = 5 * cell.start.get("best_of", 1) if needs_start(built(cell.estimator)) else 1
    return float(fits * (cell.sample_size or cell.duration or 0))
