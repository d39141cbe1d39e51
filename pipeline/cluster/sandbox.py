"""A process in which work may crash, hang or leak without harm to the worker that started it.

The work marks its place in memory that both processes share, so the worker always knows what is
running, even while that holds the GIL.
"""

import gc
import importlib
import mmap
import os
import pickle
import signal
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, Queue
from typing import TypeVar, cast

import psutil

from hawkes_study.checks import InputError

Result = TypeVar("Result")
Place = tuple[int, int, int]  # what the numbers mean is up to the work

NOWHERE: Place = (-1, -1, -1)
PLACE = struct.Struct("3q")
CHECK_EVERY = 0.1  # seconds
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
# Dask tells glibc to return freed memory at once. A sandbox that inherited this would fault its
# working memory in anew for each likelihood, which more than doubles the time of SciPy's fits.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
SERVE = f"import sys; sys.path[:] = sys.argv[3:]; import {__name__} as s; s.serve(*sys.argv[1:3])"
# A second process kills the sandbox once its own input ends, which happens when the worker ends,
# even by SIGKILL. A sandbox that is stuck in its work could not notice that itself.
GUARD = """
import os, sys
sys.stdin.read()
(os.kill if os.name == "nt" else os.killpg)(int(sys.argv[1]), 9)
"""

_place: bytearray | mmap.mmap = bytearray(PLACE.size)  # shared, inside a sandbox
_spares: list["Sandbox"] = []


def mark(place: Place) -> None:
    """Tell the worker where the work has come to."""
    PLACE.pack_into(_place, 0, *place)


class BadWork(InputError):
    """A fault of the work itself, which no other worker would mend."""


class SandboxDied(Exception):
    """The sandbox's process ended. `place` is the last that the work marked."""

    def __init__(self, cause: str, place: Place) -> None:
        super().__init__(cause)
        self.place = place


class Sandbox:
    def __init__(self, imports: Sequence[str] = ()) -> None:
        """Start the process, which imports these modules. This does not wait for it."""
        with tempfile.NamedTemporaryFile(prefix="hawkes-study-", delete=False) as file:
            file.write(PLACE.pack(*NOWHERE))
            file.flush()
            self._file, self._place = Path(file.name), mmap.mmap(file.fileno(), PLACE.size)
        line = ["-P", "-c", SERVE, file.name, " ".join(imports), *map(str, sys.path)]
        self._process = _python(line, subprocess.PIPE, subprocess.PIPE, None)
        line = ["-I", "-S", "-c", GUARD, str(self._process.pid)]
        self._guard = _python(line, subprocess.PIPE, subprocess.DEVNULL, subprocess.DEVNULL)
        self._usage = psutil.Process(self._process.pid)

    def call(self, function: Callable[[], Result], check: Callable[[Place], None]) -> Result:
        """Call the function in the sandbox, and return its result or raise its exception.

        Meanwhile `check` is given the work's place several times a second, and may raise to give
        up. After any exception, the caller must close the sandbox.
        """
        PLACE.pack_into(self._place, 0, *NOWHERE)
        answers: Queue[bytes | None] = Queue()
        request = pickle.dumps(function)
        threading.Thread(target=self._exchange, args=(request, answers), daemon=True).start()
        while True:
            try:
                answer = answers.get(timeout=CHECK_EVERY)
                break
            except Empty:
                # A process that the work has forked would keep the pipe open after a crash.
                if self._process.poll() is not None:
                    answer = None
                    break
                check(PLACE.unpack_from(self._place))
        if answer is None:
            raise SandboxDied(self._cause_of_death(), PLACE.unpack_from(self._place))
        result, error = pickle.loads(answer)
        if error:
            raise error
        return cast(Result, result)

    def memory(self) -> int:
        """The resident bytes."""
        with suppress(psutil.NoSuchProcess):
            return int(self._usage.memory_info().rss)
        return 0

    def close(self) -> None:
        self._guard.communicate()
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, [self._process.stdin, self._process.stdout]):
            with suppress(OSError):
                pipe.close()
        with suppress(OSError):
            self._file.unlink()

    def _exchange(self, request: bytes, answers: Queue[bytes | None]) -> None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        try:
            pickle.dump(request, requests)
            requests.flush()
            answers.put(pickle.load(replies))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            answers.put(None)

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        if (status := self._process.returncode or 0) < 0:
            return f"its process was ended by a signal ({signal.strsignal(-status)})"
        return f"its process ended with the status {status}"


@contextmanager
def spares(count: int, imports: Sequence[str]) -> Iterator[None]:
    """Start sandboxes ahead of need, for `new_sandbox` to hand out."""
    try:
        _spares.extend(Sandbox(imports) for _ in range(count))
        yield
    finally:
        while _spares:
            _spares.pop().close()


def new_sandbox() -> Sandbox:
    return _spares.pop() if _spares else Sandbox()


def _python(
    arguments: list[str], stdin: int, stdout: int, stderr: int | None
) -> subprocess.Popen[bytes]:
    """Start Python in a session of its own, so that Ctrl-C reaches only the driver."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env=os.environ | ONE_THREAD | KEEP_FREED_MEMORY,
        start_new_session=True,
    )


def serve(place_file: str, imports: str) -> None:
    """The sandbox's own side: call each function that arrives."""
    global _place
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions
    with Path(place_file).open("r+b") as file:
        _place = mmap.mmap(file.fileno(), PLACE.size)
    with suppress(OSError):  # Windows keeps a mapped file, until `close`
        Path(place_file).unlink()
    # The pipes move out of the work's reach. What it prints goes to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.disable()  # libraries' objects stay, so searching them for garbage is wasted time
    for name in imports.split():
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = pickle.load(requests)
            answer: tuple[object, Exception | None]
            try:
                answer = pickle.loads(request)(), None
            except Exception as error:
                answer = None, error
            sys.stdout.flush()
            pickle.dump(pickle.dumps(answer), replies)
            replies.flush()
    os._exit(0)
