"""What every kind of cluster offers. Nothing here imports Dask before it is needed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError
from hawkes_study.components import Spec, build, nested, target
from hawkes_study.terminal import say

if TYPE_CHECKING:
    from distributed import Scheduler

    from hawkes_study.cluster.workers import Workers

LOOPBACK = "127.0.0.1"
DASHBOARD_PORT = 8787
# Dask's own monitoring would take several percent of a core.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.disk": False,
    "distributed.worker.http.routes": [],
    "distributed.scheduler.work-stealing-interval": "100ms",
}


class Cluster(ABC):
    """A kind of cluster with its options. The constructor checks them, and starts nothing."""

    @abstractmethod
    def connect(self, memory_needed: int) -> AbstractContextManager[Workers]:
        """Start or reach workers that have this many bytes for each call."""

    def warming_up(self, imports: Sequence[str]) -> AbstractContextManager[None]:
        """Where it can, let the workers import these modules while the driver gets ready."""
        return nullcontext()

    def check_memory(self, needed: int) -> None:  # noqa: B027
        """Raise `InputError` if the options already show that a call would not fit."""

    def job_script(self) -> str:
        """The script that each batch job runs, or "" for a cluster that submits no jobs."""
        return ""


def cluster_from(spec: Spec) -> Cluster:
    kind = target(spec)
    if not (isinstance(kind, type) and issubclass(kind, Cluster)) or spec.get("_partial_"):
        raise InputError(
            f"the cluster's _target_ must be a kind of cluster, and {spec['_target_']} is not: "
            "choose one with cluster=NAME"
        )
    for option in nested(spec):
        raise InputError(f"cluster.{option} must be a plain value, not a _target_")
    cluster: Cluster = build(spec)
    return cluster


def require_memory(needed: int, available: int, remedy: str) -> None:
    if needed > available:
        raise InputError(
            f"the largest task needs about {needed / 2**20:,.0f} MiB of memory, and a worker has "
            f"{max(available, 0) / 2**20:,.0f} MiB for each core: {remedy}"
        )


def bytes_of(name: str, memory: object) -> int:
    from dask.utils import parse_bytes

    try:
        if isinstance(memory, str) and memory[-1:].isalpha() and parse_bytes(memory) > 0:
            return int(parse_bytes(memory))
    except ValueError:
        pass
    raise InputError(f"{name} needs a unit and must be positive, as in 8GiB, not {memory!r}")


def dashboard_options(dashboard: object) -> dict[str, object]:
    """Options that keep Dask's HTTP server on this machine.

    A scheduler serves HTTP even without a dashboard, by default on every network interface.
    """
    if not isinstance(dashboard, bool):
        raise InputError(f"cluster.dashboard must be true or false, not {dashboard!r}")
    port = DASHBOARD_PORT if dashboard else 0
    return {"dashboard": dashboard, "dashboard_address": f"{LOOPBACK}:{port}"}


def announce_dashboard(scheduler: Scheduler) -> None:
    say(f"dashboard: http://{LOOPBACK}:{scheduler.http_server.port}/status")  # type: ignore[attr-defined]
