"""Map a function over inputs on a Dask cluster, with only a few calls in flight for each core."""

import logging
import pickle
import socket
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count, islice
from queue import Empty, Queue
from typing import Generic, Self, TypeVar

from distributed import Future, KilledWorker

from hawkes_study.checks import InputError
from hawkes_study.cluster.worker import Abandoned, Worker, release
from hawkes_study.cluster.workers import LOST, Workers
from hawkes_study.terminal import say

Input = TypeVar("Input")
Output = TypeVar("Output")

CALLS_PER_CORE = 2  # in flight at once, so that a core never waits for the driver
MAX_COLLECTED = 256  # calls at once, so that the window is refilled in between
MAX_LOSSES = 10  # calls in a row whose Dask workers kept dying
WAIT = 0.1  # seconds


class Window(Generic[Input, Output]):
    """Calls `function(worker, input)` on the cluster. Leaving the context abandons what is left.

    An `InputError` that the function raises means that the worker cannot be used.
    """

    def __init__(self, workers: Workers, function: Callable[[Worker, Input], Output]) -> None:
        self.workers, self.client, self.function = workers, workers.client, function
        self.id = uuid.uuid4().hex
        self.running: dict[Future[bytes], Input] = {}
        self._arrivals: Queue[tuple[Future[bytes], bytes | BaseException]] = Queue()
        self._serials, self._losses = count(), 0
        self._entry = _entry_point()

    def __enter__(self) -> Self:
        # It logs a harmless traceback, at INFO level, if a cluster closes with a message unsent.
        logging.getLogger("distributed.batched").setLevel(logging.WARNING)
        self.client.subscribe_topic(self.id, lambda event: say(event[1]))
        return self

    def __exit__(self, *_: object) -> None:
        for future in self.running:
            future.release()
        if self.client.status == "running":
            with suppress(OSError):
                self.client.unsubscribe_topic(self.id)
                self.client.run(self._entry, self._message(release), on_error="ignore")

    def check_workers(self, check: Callable[[Worker], None]) -> None:
        """Call a quick function once on each worker that is connected."""
        answers = self.client.run(self._entry, self._message(check), on_error="ignore")
        for answer in answers.values():
            if isinstance(answer, bytes):
                self._result_in(answer)

    def fill(self, next_input: Callable[[], Input | None]) -> None:
        """Submit inputs until the window is full, or there is none to be had for now."""
        free = CALLS_PER_CORE * self.workers.cores() - len(self.running)
        self._submit(list(islice(iter(next_input, None), max(free, 0))))

    def collect(self, wait: float = WAIT) -> list[tuple[Input, Output]]:
        """The calls that have finished, after waiting a little for the first."""
        arrived = []
        with suppress(Empty):
            arrived.append(self._arrivals.get(timeout=wait))
            while len(arrived) < MAX_COLLECTED:
                arrived.append(self._arrivals.get_nowait())
        finished = []
        for future, answer in arrived:
            given, failed = self.running.pop(future), future.status == "error"
            future.release()
            if isinstance(answer, bytes):
                finished.append((given, self._result_in(answer)))
                self._losses = 0
            elif isinstance(answer, KilledWorker | Abandoned):
                self._submit_again(given)
            else:
                raise answer if failed else InputError(LOST)
        return finished

    def _submit_again(self, given: Input) -> None:
        """Retry a call whose Dask worker died. It ran in a sandbox, so it is not at fault."""
        self._losses += 1
        if self._losses > MAX_LOSSES + self.workers.expected_cores():
            raise InputError("the cluster's workers keep dying: see their logs")
        self._submit([given])

    def _submit(self, inputs: list[Input]) -> None:
        if not inputs:
            return
        serial = next(self._serials)
        futures = self.client.map(
            self._entry,
            [self._message(partial(_call, self.function, given)) for given in inputs],
            key=[f"tasks-{uuid.uuid4().hex}" for _ in inputs],
            priority=-serial,
        )
        self.running.update(zip(futures, inputs, strict=True))
        for future in futures:
            self.client.loop.add_callback(self._fetch, future)  # type: ignore[union-attr]

    async def _fetch(self, future: "Future[bytes]") -> None:
        """Runs on the client's loop, so that waiting for a lost result blocks nothing."""
        try:
            self._arrivals.put((future, await future))
        except BaseException as error:  # which includes a cancellation
            self._arrivals.put((future, error))

    def _message(self, function: Callable[[Worker], object]) -> bytes:
        return pickle.dumps(partial(Worker.serve, self.id, self.workers.memory, function))

    def _result_in(self, answer: bytes) -> Output:
        result: Output
        result, refusal = pickle.loads(answer)
        if refusal:
            raise InputError(f"cannot use a worker on {refusal}")
        return result


def _call(function: Callable[[Worker, Input], Output], given: Input, worker: Worker) -> Output:
    return function(worker, given)


def _entry_point() -> Callable[[bytes], bytes]:
    """The function that Dask calls with each message.

    It is nested so that it is pickled by value. A scheduler without this package can then load it,
    and a worker without it can say so.
    """

    def tasks(message: bytes, dask_worker: object = None) -> bytes:
        try:
            serve = pickle.loads(message)
        except (ImportError, AttributeError) as error:
            refusal = f"it cannot import hawkes-study, or has another release ({error})"
            return pickle.dumps((None, f"{socket.gethostname()}: {refusal}"))
        return pickle.dumps(serve(dask_worker), protocol=5)  # which copies arrays less often

    return tasks
