"""Keep a number of batch jobs in the queue or running.

Dask's own scaling misses a job that is lost before its workers connect, and would wait for ever.
"""

import asyncio
import itertools
import re
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from hawkes_study.checks import InputError
from hawkes_study.cluster.janitor import Janitor
from hawkes_study.terminal import say
from hawkes_study.wording import counted

RECONNECT_SECONDS = 120.0  # seconds for which a job that has lost its workers may get them back
MAX_FALSE_STARTS = 3  # jobs in a row that end before they connect, for each job that is wanted
NO_JOBS = "No (unfinished )?job found"  # LSF may exit with an error to say so
LOOK_EVERY, MAX_LIST_EVERY = 1.0, 60.0  # seconds


@dataclass
class Submitted:
    job: Any
    since: float = field(default_factory=time.monotonic)  # when it was submitted, or last connected
    connected: bool = False


class Jobs:
    """While entered, a thread replaces each job that ends."""

    def __init__(
        self, cluster: Any, make: Callable[[str], Any], count: int, listing: str, janitor: Janitor
    ) -> None:
        self.cluster, self.make, self.count = cluster, make, count
        self.listing, self.janitor = listing, janitor
        example = make("")
        self.cores, self.logs = count * example.worker_cores, example.log_directory
        self.submitted: dict[str, Submitted] = {}
        self.names = (f"job{number}" for number in itertools.count())
        self.false_starts, self.listed = 0, 0.0
        self.failure: Exception | None = None
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.keep_jobs_running, daemon=True)

    def __enter__(self) -> Self:
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.thread.join()
        self.janitor.close()

    def raise_failure(self) -> None:
        if self.failure:
            raise InputError(f"cannot run batch jobs: {self.failure}") from self.failure

    def waiting(self) -> str:
        return "waiting in the batch queue, for a job to start"

    def keep_jobs_running(self) -> None:
        try:
            while not self.stopping.is_set():
                self.drop_lost()
                self.submit_missing()
                self.stopping.wait(LOOK_EVERY)
        except Exception as error:
            self.failure = error

    def submit_missing(self) -> None:
        while len(self.submitted) < self.count and not self.stopping.is_set():
            job = self.make(name := next(self.names))
            try:
                asyncio.run(job.start())
            except (RuntimeError, OSError) as error:
                if not self.submitted:
                    raise
                # A limit on each user's jobs, say. Those that were accepted can do the work.
                self.count = len(self.submitted)
                say(f"going on with {counted(self.count, 'job')}; one more was refused: {error}")
            else:
                self.submitted[name] = Submitted(job)
                self.janitor.watch(entry.job.job_id for entry in self.submitted.values())

    def drop_lost(self) -> None:
        """Forget the jobs that have ended or lost their workers, so that they are replaced."""
        workers = self.cluster.sync(self.worker_names)
        now, idle = time.monotonic(), {}
        for name, entry in self.submitted.items():
            if name in workers:
                entry.since, entry.connected, self.false_starts = now, True, 0
            else:
                idle[name] = entry
        if not idle:
            return
        # The longer nothing changes, the less often the batch system is asked.
        quiet = now - max(entry.since for entry in idle.values())
        alive = self.list_jobs() if now - self.listed > min(quiet / 4, MAX_LIST_EVERY) else None
        for name, entry in idle.items():
            gone = alive is not None and entry.job.job_id not in alive
            if gone or (entry.connected and now - entry.since > RECONNECT_SECONDS):
                asyncio.run(entry.job.close())
                del self.submitted[name]
                say(f"job {entry.job.job_id} has ended: submitting another")
                self.false_starts += not entry.connected
        if self.false_starts >= MAX_FALSE_STARTS * self.count:
            raise RuntimeError(
                f"{self.false_starts} jobs in a row ended before a worker connected. Their logs "
                f"are in {self.logs or 'the current folder'}; check cluster.interface and "
                "cluster.job_script_prologue"
            )

    async def worker_names(self) -> set[str]:
        """The names of the connected jobs. A job's workers are NAME, or NAME-0 and so on."""
        return {str(w.name).partition("-")[0] for w in self.cluster.scheduler.workers.values()}

    def list_jobs(self) -> set[str] | None:
        """The ids of the user's unfinished jobs, or None if the batch system does not answer."""
        self.listed = time.monotonic()
        try:
            answer = subprocess.run(
                self.listing.split(), capture_output=True, text=True, timeout=30
            )
        except (OSError, subprocess.SubprocessError):
            return None
        if answer.returncode and not re.search(NO_JOBS, answer.stderr + answer.stdout):
            return None
        return set(re.findall(r"^\s*(\d+)", answer.stdout, re.MULTILINE))
