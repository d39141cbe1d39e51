"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core import event
from numba.types import unliteral

from hawkes_study.kernels.compact import Compact

if sys.platform != "win32":
    import fcntl

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: NaN and infinity keep their meaning, and sums keep their order on every CPU.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Counting references costs more than a short subroutine's work. numba has no public switch for it.
UNCOUNTED = {"_nrt": False, **OPTIONS}

LONGEST_WAIT = 60.0  # seconds, for another process that compiles the same kernel
_one_thread = threading.RLock()
_unrolled: set[object] = set()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    numba numbers the signatures in a cache folder, so two processes that add different ones at
    once can swap their code. Here each signature has a folder to itself. Whoever writes there
    writes the same, by an atomic rename, and so the cache is safe without any lock.
    """
    dispatcher = numba.njit(function, nogil=True, **_pipeline_for(function), **OPTIONS)
    load_or_compile = dispatcher.compile

    def in_own_folder(signature: object) -> object:
        folder = cache_folder() / f"{function.__name__}-{_digest(signature)}"
        with _one_thread, _turn(folder), event.install_listener("numba:compile", _Notice()):
            users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                dispatcher.enable_caching()
            finally:
                numba.config.CACHE_DIR = users_folder
            return load_or_compile(signature)

    dispatcher.compile = in_own_folder  # numba has no hook that runs before it reads its cache
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It can neither make nor return an array."""
    return _for_kernels(function, UNCOUNTED)


def allocating(function: Function) -> Function:
    """Compile a subroutine that makes or returns arrays."""
    return _for_kernels(function, OPTIONS)


def inlined(function: Function) -> Function:
    """Compile a subroutine into its callers, where a constant argument then simplifies it."""
    return _for_kernels(function, {"forceinline": True, **UNCOUNTED})


def unrolled(function: Function) -> Function:
    """Under one of the above: let LLVM unroll and vectorise its loops, which others are spared."""
    _unrolled.add(function)
    return function


def _pipeline_for(function: Function) -> dict[str, object]:
    return {} if function in _unrolled else {"pipeline_class": Compact}


def _for_kernels(function: Function, options: Mapping[str, object]) -> Function:
    """Left to itself, numba would compile it again for each constant that a caller passes."""
    dispatcher = numba.njit(function, no_cpython_wrapper=True, **_pipeline_for(function), **options)
    for_types = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: for_types(tuple(map(unliteral, args)), kws)
    return cast(Function, dispatcher)


def cpu_features() -> str:
    """What the code is compiled for, such as "+avx2,+fma,-avx512f"."""
    return str(numba.config.CPU_FEATURES or llvm.get_host_cpu_features().flatten())


@cache
def cache_folder() -> Path:
    """A folder for this exact source, compiler and CPU.

    numba's own key misses a change to a callee in another file, and would run stale code.
    """
    key = (
        [source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py"))],
        __file__,
        sys.version,
        numba.__version__,
        numba.config.CPU_NAME or llvm.get_host_cpu_name(),
        cpu_features(),
    )
    home = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(home).expanduser() / "hawkes-study" / _digest(key)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # numba would fall back on its own, unsafe, folder
        return Path(tempfile.mkdtemp(prefix="hawkes-study-"))
    return folder


def _digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """Wait a while for a process that is filling this folder, where the file system can tell."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        deadline = time.monotonic() + LONGEST_WAIT
        while _is_taken(lock.fileno()) and time.monotonic() < deadline:
            if any(folder.glob("*/*.nbc")):  # compiled, so the holder is only loading it
                break
            time.sleep(0.05)
        yield


def _is_taken(lock: int) -> bool:
    """Try to take the lock, and say whether another process holds it."""
    if sys.platform != "win32":
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # any other error means no locks, as on some NFS and Lustre mounts
            return isinstance(error, BlockingIOError)
    return False


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once a process."""

    given = False

    def on_start(self, _: event.Event) -> None:
        if not _Notice.given:
            _Notice.given = True
            print("Compiling kernels for this machine; later runs reuse them...", file=sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass


# The key must describe the sources as they are imported, whatever is installed over them later.
cache_folder()
