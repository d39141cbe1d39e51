"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from filelock import FileLock
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: NaN and infinity keep their meaning, and sums keep their order on every CPU.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder())
    try:
        dispatcher = numba.njit(function, cache=True, nogil=True, **OPTIONS)
    finally:
        numba.config.CACHE_DIR = users_folder
    load_or_compile = dispatcher.compile

    # Processes that share the cache take turns, so one compiles and none reads a torn index.
    def one_at_a_time(signature: Any) -> Any:
        lock = FileLock(cache_folder() / f"{function.__name__}.lock")
        with lock, event.install_listener("numba:compile", _Notice()):
            return load_or_compile(signature)

    dispatcher.compile = one_at_a_time
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references, and cannot allocate."""
    return cast(Function, register_jitable(_nrt=False, **OPTIONS)(function))


def allocating(function: Function) -> Function:
    """Compile a subroutine that makes or returns arrays."""
    return cast(Function, register_jitable(_nrt=True, **OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a subroutine into its callers, once for each constant that they pass it.

    It counts no references, and so cannot allocate.
    """
    options = {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False, **OPTIONS}
    return cast(Function, numba.njit(function, **options))


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once a process."""

    given = False

    def on_start(self, _: Any) -> None:
        if not _Notice.given:
            _Notice.given = True
            print("Compiling kernels for this machine; later runs reuse them...", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass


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
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    folder = Path(home).expanduser() / "hawkes-study" / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # numba would fall back on its own, unsafe, folder
        return Path(tempfile.mkdtemp(prefix="hawkes-study-"))
    return folder
