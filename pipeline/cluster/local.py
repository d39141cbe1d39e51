"""The cores of this machine.

Dask's scheduler and worker run inside the driver and talk through its memory, so there is no port
on which another account could hand them code. The work is done in sandboxes, one for each core.
"""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from hawkes_study.checks import whole
from hawkes_study.cluster.base import (
    QUIET,
    Cluster,
    announce_dashboard,
    bytes_of,
    dashboard_options,
    require_memory,
)
from hawkes_study.cluster.sandbox import spares

if TYPE_CHECKING:
    from hawkes_study.cluster.workers import Workers

USABLE = 0.9  # of the machine's memory


class Local(Cluster):
    def __init__(
        self, workers: int | None = None, memory: str | None = None, dashboard: bool = False
    ) -> None:
        self.workers = None if workers is None else whole("cluster.workers", workers, high=1024)
        self.memory = None if memory is None else bytes_of("cluster.memory", memory)
        self.dashboard = dashboard_options(dashboard)

    def warming_up(self, imports: Sequence[str]) -> AbstractContextManager[None]:
        from dask.system import CPU_COUNT

        return spares(self.workers or CPU_COUNT, imports)

    def check_memory(self, needed: int) -> None:
        self._workers_and_memory(needed)

    def _workers_and_memory(self, needed: int) -> tuple[int, int]:
        """The number of workers, by default as many as have a core and memory, and their bytes."""
        from dask.system import CPU_COUNT
        from distributed.system import MEMORY_LIMIT

        usable = int(USABLE * MEMORY_LIMIT)
        workers = self.workers or max(1, min(CPU_COUNT, usable // (self.memory or needed)))
        memory = self.memory or usable // workers
        remedy = "raise cluster.memory" if self.memory else "use fewer workers or a larger machine"
        require_memory(needed, memory, remedy)
        return workers, memory

    @contextmanager
    def connect(self, memory_needed: int) -> Iterator[Workers]:
        import dask
        from distributed import Client, Scheduler, SpecCluster, Worker

        from hawkes_study.cluster.workers import Workers

        workers, memory = self._workers_and_memory(memory_needed)
        # With a memory limit, Dask would watch the driver's memory and not the sandboxes'.
        worker = {"nthreads": workers, "memory_limit": 0, **dashboard_options(False)}
        settings = dict(QUIET)
        if not self.dashboard["dashboard"]:
            settings["distributed.scheduler.http.routes"] = []
        # Dask labels even an in-process address with the machine's own, and warns if it has none.
        warnings.filterwarnings("ignore", "Couldn't detect a suitable IP address")
        with (
            dask.config.set(settings),
            SpecCluster(
                {0: {"cls": Worker, "options": worker}},
                {"cls": Scheduler, "options": {"protocol": "inproc://", **self.dashboard}},
                silence_logs=logging.CRITICAL,
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            if self.dashboard["dashboard"]:
                announce_dashboard(cluster.scheduler)
            yield Workers(client, memory)
