"""What a function that runs on a Dask worker can ask of it: memory, messages and sandboxes."""

import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import distributed
import psutil
from dask.typing import Key

from hawkes_study.checks import InputError
from hawkes_study.cluster.sandbox import BadWork, Place, Sandbox, SandboxDied, new_sandbox

Result = TypeVar("Result")

KEPT_IDLE = 15.0  # seconds until an idle sandbox closes, so that none outlives a killed driver

# The sandboxes of this process, with their window. An idle one has the timer that will close it.
_sandboxes: dict[Sandbox, tuple[str, threading.Timer | None]] = {}
_released: set[str] = set()  # closed windows, for which Dask may still start a waiting call
_lock = threading.Lock()


class Abandoned(Exception):
    """Nobody waits for this call's result any longer."""


@dataclass(frozen=True)
class Worker:
    dask: distributed.Worker
    window: str
    memory: int | None  # bytes for each core, if there is a limit

    @classmethod
    def serve(
        cls,
        window: str,
        memory: int | None,
        function: Callable[["Worker"], Result],
        dask: distributed.Worker | None,
    ) -> tuple[Result | None, str]:
        """The function's result, or else why this worker cannot be used."""
        dask = dask or distributed.get_worker()
        if memory is None and (limit := dask.memory_manager.memory_limit):
            # Workers that are threads of a larger program have their limit to themselves.
            own = 0 if dask.address.startswith("inproc") else psutil.Process().memory_info().rss
            memory = (limit - own) // dask.state.nthreads
        try:
            return function(cls(dask, window, memory)), ""
        except BadWork:
            raise
        except InputError as error:
            return None, f"{socket.gethostname()}: {error}"

    def say(self, message: str) -> None:
        """Print on the driver."""
        self.dask.log_event(self.window, message)

    def in_sandbox(
        self, function: Callable[[], Result], watch: Callable[[Place], None], fresh: bool = False
    ) -> Result:
        """Call the function in another process, and `watch` a few times a second meanwhile.

        The process may have served earlier calls, unless it is to be `fresh`.
        It raises `SandboxDied` if that process ends, or is ended for the memory that it takes.
        """
        sandbox, task = self._take_sandbox(fresh), self.dask.get_current_task()

        def check(place: Place) -> None:
            if sandbox not in _sandboxes or self._is_cancelled(task):
                raise Abandoned
            if self.memory and sandbox.memory() > self.memory:
                limit = f"{self.memory / 2**20:,.0f} MiB"
                raise SandboxDied(
                    f"it needed more than the {limit} of memory that a core has", place
                )
            watch(place)

        try:
            result = sandbox.call(function, check)
        except BaseException as error:
            if not _close(sandbox):
                raise Abandoned from error
            raise
        self._keep_idle(sandbox)
        return result

    def _is_cancelled(self, task: Key) -> bool:
        state = self.dask.state.tasks.get(task)
        is_closing = self.dask.status.name in ("closing", "closed")
        return is_closing or state is None or state.state == "cancelled"

    def _take_sandbox(self, fresh: bool) -> Sandbox:
        with _lock:
            if self.window in _released:
                raise Abandoned
            idle = {s: t for s, (window, t) in _sandboxes.items() if t and window == self.window}
            if idle and not fresh:
                sandbox, timer = idle.popitem()
                timer.cancel()
            else:
                sandbox = new_sandbox()
            _sandboxes[sandbox] = self.window, None
        return sandbox

    def _keep_idle(self, sandbox: Sandbox) -> None:
        timer = threading.Timer(KEPT_IDLE, _close, [sandbox], {"only_if_idle": True})
        timer.daemon = True
        with _lock:
            if sandbox in _sandboxes:
                _sandboxes[sandbox] = self.window, timer
                timer.start()


def release(worker: Worker) -> None:
    """End the window's sandboxes on this worker, busy or not, and start no more for it."""
    with _lock:
        _released.add(worker.window)
        own = [sandbox for sandbox, (window, _) in _sandboxes.items() if window == worker.window]
    for sandbox in own:
        _close(sandbox)


def _close(sandbox: Sandbox, only_if_idle: bool = False) -> bool:
    """Close the sandbox. Returns False if it was closed already, or is busy and must be idle."""
    with _lock:
        if sandbox not in _sandboxes or (only_if_idle and not _sandboxes[sandbox][1]):
            return False
        _, timer = _sandboxes.pop(sandbox)
    if timer:
        timer.cancel()
    sandbox.close()
    return True
