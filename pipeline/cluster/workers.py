"""The workers of a connected cluster, as the driver sees them."""

import time

from distributed import Client

from hawkes_study.checks import InputError
from hawkes_study.cluster.jobs import Jobs
from hawkes_study.terminal import say

COUNT_EVERY = 0.5  # seconds
REMIND_EVERY = 60.0  # seconds between notes that there are no workers
LOST = "lost the connection to the scheduler. Finished work is kept: run the same command again"


class Workers:
    def __init__(self, client: Client, memory: int | None = None, jobs: Jobs | None = None) -> None:
        """`memory` is the limit in bytes for each core. By default it follows Dask's own."""
        self.client, self.memory, self.jobs = client, memory, jobs
        self._cores, self._next_count, self._next_reminder = 0, 0.0, 0.0

    def cores(self) -> int:
        """The number of connected cores. While there are none, it tells the user now and then."""
        if (now := time.monotonic()) > self._next_count:
            self._cores, self._next_count = self._count(), now + COUNT_EVERY
            if not self._cores and now > self._next_reminder:
                say(self.jobs.waiting() if self.jobs else "waiting for workers")
                self._next_reminder = now + REMIND_EVERY
        return self._cores

    def expected_cores(self) -> int:
        """The number of cores, counting batch jobs that are still queued. It is at least 1."""
        return max(self._cores, self.jobs.cores if self.jobs else 1)

    def _count(self) -> int:
        if self.client.status != "running":
            raise InputError(LOST)
        if self.jobs:
            self.jobs.raise_failure()
        try:
            return sum(self.client.nthreads().values())
        except OSError as error:
            raise InputError(LOST) from error
