"""A cluster of worker processes on this machine."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Any

from hawkes_study.checks import InputError, whole

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"
DASHBOARD_PORT = 8787
START_METHOD = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
# Imported once, by the process that workers are forked from.
PRELOAD = [
    "hawkes_study.runner.disposable",
    "hawkes_study.runner.worker",
    "hawkes_study.kernels.jit",
    "numba.np.arraymath",  # numba imports this, with much of SciPy, to load the first kernel
]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
# Dask's own monitoring would take several percent of every core.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.disk": False,
    "distributed.worker.http.routes": [],
    "distributed.scheduler.work-stealing-interval": "100ms",
}


def local_cluster(
    workers: int | None = None, dashboard: bool = False
) -> AbstractContextManager[Client]:
    """Checks its options now, and starts when entered."""
    count = None if workers is None else whole("cluster.workers", workers, high=1024)
    return _running(count, dashboard_options(dashboard))


def dashboard_options(dashboard: bool) -> dict[str, Any]:
    """A scheduler serves HTTP even without a dashboard, by default on every interface."""
    if not isinstance(dashboard, bool):
        raise InputError(f"cluster.dashboard must be true or false, not {dashboard!r}")
    port = DASHBOARD_PORT if dashboard else 0
    return {"dashboard": dashboard, "dashboard_address": f"{LOOPBACK}:{port}"}


def announce_dashboard(scheduler: Any) -> None:
    print(f"dashboard: http://{LOOPBACK}:{scheduler.http_server.port}/status", file=sys.stderr)


def warm_up() -> None:
    """Start the workers' imports, and return at once."""
    if START_METHOD == "forkserver":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(PRELOAD)
        with _environment(ONE_THREAD):
            forkserver.ensure_running()


@contextmanager
def _running(workers: int | None, dashboard: dict[str, Any]) -> Iterator[Client]:
    warm_up()

    import dask
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster

    from hawkes_study.runner.disposable import DisposableNanny

    settings = QUIET | {"distributed.worker.multiprocessing-method": START_METHOD}
    if not dashboard["dashboard"]:
        settings["distributed.scheduler.http.routes"] = []
    with (
        _main_hidden(),
        _environment(ONE_THREAD),
        dask.config.set(settings),
        LocalCluster(
            n_workers=workers or CPU_COUNT,
            threads_per_worker=1,
            worker_class=DisposableNanny,
            memory_limit=0,
            host=LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs=dashboard,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        if dashboard["dashboard"]:
            announce_dashboard(cluster.scheduler)
        yield client


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """Also undoes what Dask sets for its workers."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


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
