"""Where jobs run: in this process, or in the sandboxes of a cluster."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from hawkes_study.calibration.finished import revision
from hawkes_study.calibration.work import Job, JobOutcome, run_job
from hawkes_study.checks import InputError
from hawkes_study.cluster.base import Cluster, cluster_from
from hawkes_study.cluster.local import Local
from hawkes_study.cluster.sandbox import NOWHERE, SandboxDied, mark
from hawkes_study.cluster.signals import deferred_interrupts, raise_if_interrupted
from hawkes_study.quotes.sources import Source

if TYPE_CHECKING:
    from hawkes_study.cluster.window import Window
    from hawkes_study.cluster.worker import Worker
    from hawkes_study.config.overrides import Override

DEFAULT_WORKERS = 4  # at most, since each holds a whole file
SMALL_FILE = 32 * 2**20  # bytes that are read in less time than a cluster takes to start
LEAST_MEMORY = 300 * 2**20  # bytes that a process needs for a small file


def configured_cluster(overrides: Sequence[Override], config_dir: Path | None = None) -> Cluster:
    """The cluster that a study would have with these overrides."""
    from hawkes_study.config.compose import compose

    for override in overrides:
        if override.key.partition(".")[0] != "cluster":
            raise InputError(
                f"{override.key}={override.value} is neither a file nor a key of the cluster"
            )
    return cluster_from(compose(overrides, config_dir, study={})["cluster"])


def named_cluster(cluster: str | Cluster | None, options: Mapping[str, object]) -> Cluster | None:
    """The cluster that the arguments of `calibrate` choose, or None if they choose none."""
    if isinstance(cluster, Cluster) or not (cluster or options):
        return cluster if isinstance(cluster, Cluster) else None
    from hawkes_study.config.overrides import from_mapping

    keys = {f"+cluster.{key}": value for key, value in options.items()}
    return configured_cluster(from_mapping({"cluster": cluster or "local", **keys}))


def default_cluster(sources: Sequence[Source], workers: int | None) -> Cluster | None:
    """A local cluster, or None if this process is quicker: for data frames or one small file."""
    sizes = [source.size for source in sources if source.files]
    is_small = len(sizes) <= 1 and sum(sizes) <= SMALL_FILE
    if is_small and (len(sources) <= 1 or workers is None):
        return None
    return Local(min(workers or min(os.cpu_count() or 1, DEFAULT_WORKERS), len(sources)))


class Dispatcher(ExitStack):
    """Runs jobs on a cluster, which starts with the first of them, or else in this process."""

    def __init__(self, cluster: Cluster | None) -> None:
        super().__init__()
        self.cluster = cluster

    def outcomes(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, JobOutcome]]:
        """Each job with its outcome, in the order in which they finish."""
        if self.cluster is None or not jobs:
            yield from ((job, run_job(job)) for job in jobs)
            return
        from hawkes_study.cluster.progress import Progress

        window, began = self._window, time.monotonic()
        largest_first = iter(sorted(jobs, key=lambda job: -job.size))
        with Progress(len(jobs), "files") as progress:
            while left := len(jobs) - progress.done:
                raise_if_interrupted()
                window.fill(lambda: next(largest_first, None))
                yield from (finished := window.collect())
                seconds_each = (time.monotonic() - began) / progress.done if progress.done else 0
                progress.advance(len(finished), left * seconds_each)

    @cached_property
    def _window(self) -> Window[Job, JobOutcome]:
        assert self.cluster is not None
        self.enter_context(deferred_interrupts())
        self.enter_context(self.cluster.warming_up([__name__]))
        from hawkes_study.cluster.window import Window

        self.cluster.check_memory(LEAST_MEMORY)
        workers = self.enter_context(self.cluster.connect(LEAST_MEMORY))
        return self.enter_context(Window(workers, partial(supervise, revision())))


def supervise(drivers_revision: str, worker: Worker, job: Job) -> JobOutcome:
    """Run a job in one of the worker's sandboxes.

    An earlier job may be why a sandbox dies, so a file is blamed only if it also kills a new one.
    """
    work = partial(run_in_sandbox, drivers_revision, job)
    for fresh in (False, True):
        try:
            return worker.in_sandbox(work, lambda _: None, fresh)
        except SandboxDied as error:
            death = error
    if death.place == NOWHERE:
        raise InputError(f"it cannot begin a file, because {death}")
    return JobOutcome(failure=f"{job}: {death}")


def run_in_sandbox(drivers_revision: str, job: Job) -> JobOutcome:
    if revision() != drivers_revision:
        raise InputError(f"it has {revision()}, and the driver has {drivers_revision}")
    mark((0, 0, 0))  # any place but NOWHERE shows that the job has begun
    for source in job.sources:
        if not source.is_on_this_machine():
            return JobOutcome(
                failure=f"{source}: the worker on {socket.gethostname()} does not find this file "
                f"at {source.content}. Workers must see the same files as the driver"
            )
    return run_job(job)
