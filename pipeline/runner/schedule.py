"""Cut a study's unfinished replications into tasks, and feed them to a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from distributed import Client, as_completed

from hawkes_study.kernels.arrays import Flags
from hawkes_study.plan.plan import Plan
from hawkes_study.runner.replicate import Task, run_task
from hawkes_study.store.variables import Block

TASKS_PER_THREAD = 4  # in flight at once


def tasks_of(plan: Plan, positions: Sequence[int], unfinished: Flags) -> Iterator[Task]:
    for cell, position, missing in zip(plan.cells, positions, unfinished, strict=True):
        edges = np.flatnonzero(np.diff(missing, prepend=False, append=False)).tolist()
        for begin, end in zip(edges[::2], edges[1::2], strict=True):
            for first in range(begin, end, plan.paths_per_task):
                replications = range(first, min(first + plan.paths_per_task, end))
                yield Task(cell, position, replications, plan.parameters, plan.quantities)


def run_tasks(client: Client, tasks: Iterable[Task]) -> Iterator[list[Block]]:
    """Yield results as they arrive, keeping a bounded number of tasks in flight."""
    waiting, running = iter(tasks), as_completed(loop=client.loop)

    def submit(count: int) -> None:
        running.update(client.map(run_task, list(islice(waiting, count)), pure=False))

    submit(TASKS_PER_THREAD * sum(client.nthreads().values()))
    for finished in running.batches():
        submit(len(finished))
        yield client.gather(finished)
