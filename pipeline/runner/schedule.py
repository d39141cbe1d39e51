"""Feed tasks to a cluster through a bounded window, and hand on their results."""

import logging
import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future, KilledWorker

from hawkes_study.checks import InputError
from hawkes_study.plan.cell import numerics_digest
from hawkes_study.plan.plan import Plan
from hawkes_study.runner.progress import say
from hawkes_study.runner.replicate import Task
from hawkes_study.runner.tasks import bundles_of
from hawkes_study.runner.worker import Order
from hawkes_study.store.variables import Block, Status

CALLS_PER_THREAD = 3  # in flight at once
MAX_KEPT_AT_ONCE = 64  # calls, so that the window is refilled in between
LOOK_EVERY = 0.5  # seconds between counts of the workers
REMIND_EVERY = 60.0  # seconds between notes that there are none
LOST = "lost the connection to the scheduler. Finished work is kept: run the same command again"

Keep = Callable[[list[Block]], None]


def run_tasks(
    client: Client, plan: Plan, unfinished: Mapping[int, Sequence[range]], keep: Keep
) -> None:
    """Compute what is unfinished, and call `keep` with results as they arrive."""
    # It logs a harmless traceback, at INFO level, if a cluster closes with a message unsent.
    logging.getLogger("distributed.batched").setLevel(logging.WARNING)
    workers = Workers(client)
    window = Window(client, plan, workers, keep)
    try:
        window.check_workers()
        bundles = bundles_of(plan, unfinished, workers.expected)
        suspects = window.run(bundles, lambda: CALLS_PER_THREAD * workers.present())
        # Dask blames every task that a dying worker held. Run alone, only the guilty fail.
        for task, error in window.run(([task] for task, _ in suspects), lambda: 1):
            keep([failed(task, error)])
    except KeyboardInterrupt:
        while window.arrived or not window.arrivals.empty():
            window.collect(wait=0)
        raise
    finally:
        window.abandon()


class Workers:
    """How many threads the cluster has. It says so while there are none."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.jobs = getattr(client.cluster, "jobs", None)  # of a batch cluster
        self.threads, self.next_look, self.next_reminder = 0, 0.0, 0.0

    def present(self) -> int:
        if (now := time.monotonic()) > self.next_look:
            if self.client.status != "running":
                raise InputError(LOST)
            if self.jobs:
                self.jobs.raise_failure()
            try:
                self.threads = sum(self.client.nthreads().values())
            except OSError as error:
                raise InputError(LOST) from error
            self.next_look = now + LOOK_EVERY
            if not self.threads and now > self.next_reminder:
                say(self.jobs.waiting() if self.jobs else "waiting for workers")
                self.next_reminder = now + REMIND_EVERY
        return self.threads

    def expected(self) -> int:
        return max(self.threads, self.jobs.threads if self.jobs else 0)


class Window:
    """The tasks in flight."""

    def __init__(self, client: Client, plan: Plan, workers: Workers, keep: Keep) -> None:
        self.client, self.plan, self.workers, self.keep = client, plan, workers, keep
        self.entry = entry_point()
        self.running: dict[Future[Any], list[Task]] = {}
        self.arrivals: SimpleQueue[tuple[Future[Any], Any]] = SimpleQueue()
        self.arrived: list[tuple[Future[Any], Any]] = []
        self.killers: list[tuple[Task, BaseException]] = []
        self.submitted = 0

    def check_workers(self) -> None:
        """Refuse unfit workers before any work. One that joins later fails its first task."""
        kinds = {tuple(cell.code): cell for cell in self.plan.cells}
        for cell in kinds.values():
            task = Task(cell, 0, range(0), self.plan.parameters, self.plan.quantities)
            for answer in self.client.run(
                self.entry, self.order([task]), on_error="ignore"
            ).values():
                require_fit(answer)

    def run(
        self, bundles: Iterator[list[Task]], width: Callable[[], int]
    ) -> list[tuple[Task, BaseException]]:
        """Returns the tasks whose workers kept dying."""
        self.killers, more = [], True
        while more or self.running:
            self.workers.present()
            if more and (room := width() - len(self.running)) > 0:
                batch = list(islice(bundles, room))
                more = len(batch) == room
                self.submit(batch)
            self.collect(wait=LOOK_EVERY if more or self.running else 0)
        return self.killers

    def order(self, bundle: list[Task]) -> bytes:
        return pickle.dumps([Order(task, self.plan.modules, task.cell.code) for task in bundle])

    def submit(self, bundles: list[list[Task]]) -> None:
        if not bundles:
            return
        self.submitted += 1
        keys = [f"replications-{uuid.uuid4().hex}" for _ in bundles]
        orders = list(map(self.order, bundles))
        futures = self.client.map(self.entry, orders, key=keys, priority=-self.submitted)
        self.running.update(zip(futures, bundles, strict=True))
        for future in futures:
            self.client.loop.add_callback(self.fetch, future)  # type: ignore[union-attr]

    async def fetch(self, future: Future[Any]) -> None:
        """Runs on the client's loop, so that waiting for a lost result blocks nothing."""
        try:
            self.arrivals.put((future, await future))
        except BaseException as error:  # a user's module may even call exit()
            self.arrivals.put((future, error))

    def collect(self, wait: float) -> None:
        """Keep what has arrived. If this is interrupted, the next call does it again."""
        with suppress(Empty):
            self.arrived.append(self.arrivals.get(timeout=wait))
            while len(self.arrived) < MAX_KEPT_AT_ONCE:
                self.arrived.append(self.arrivals.get_nowait())
        answers = (outcome for _, outcome in self.arrived if isinstance(outcome, bytes))
        self.keep([block for answer in answers for block in pickle.loads(answer)])
        done, self.arrived = self.arrived, []
        for future, outcome in done:
            bundle = self.running.pop(future)
            if isinstance(outcome, BaseException) and future.status != "error":  # not the task's
                raise InputError(LOST) from outcome
            future.release()
            require_fit(outcome)
            if isinstance(outcome, KilledWorker):
                self.killers += [(task, outcome) for task in bundle]
            elif isinstance(outcome, BaseException):
                self.keep([failed(task, outcome) for task in bundle])

    def abandon(self) -> None:
        for future in self.running:
            future.release()


def entry_point() -> Callable[[bytes], bytes | str]:
    """A nested function travels by value, so a scheduler or worker can load it without us."""
    numerics = numerics_digest()

    def replications(order: bytes) -> bytes | str:
        import socket

        try:
            from hawkes_study.runner.worker import perform
        except ImportError as error:
            answer: bytes | str = f"it cannot import hawkes-study ({error})"
        else:
            answer = perform(numerics, order)
        return answer if isinstance(answer, bytes) else f"{socket.gethostname()}: {answer}"

    return replications


def require_fit(answer: object) -> None:
    if isinstance(answer, str):
        raise InputError(f"cannot use a worker on {answer}")


def failed(task: Task, error: BaseException) -> Block:
    sizes = {"parameter": len(task.parameters), "quantity": len(task.quantities)}
    block = Block.blank(task.position, task.replications, sizes)
    block.values["status"][:] = Status.ERROR
    killed = "its task kept killing the worker, by a crash or by running out of memory"
    cause = f"{type(error).__name__}: {killed if isinstance(error, KilledWorker) else error}"
    block.messages.update(dict.fromkeys(task.replications, cause))
    return block
