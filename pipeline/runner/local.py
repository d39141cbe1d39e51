"""A cluster of worker processes on this machine."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

from hawkes_study.checks import whole

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"


def local_cluster(workers: int | None = None) -> AbstractContextManager[Client]:
    """Checks its options now, and starts when entered."""
    return _running(None if workers is None else whole("cluster.workers", workers, high=1024))


@contextmanager
def _running(workers: int | None) -> Iterator[Client]:
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster

    with (
        _main_hidden(),
        LocalCluster(
            n_workers=workers or CPU_COUNT,
            threads_per_worker=1,
            memory_limit=0,
            host=LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _main_hidden() -> Iterator[None]:
    """A new worker would run the user's script again, unless it has a `__main__` guard."""
    script = sys.modules["__main__"]
    stand_in = ModuleType("__main__")
    vars(stand_in).update(vars(script), __spec__=None, __file__=None)
    sys.modules["__main__"] = stand_in
    try:
        yield
    finally:
        sys.modules["__main__"] = script
