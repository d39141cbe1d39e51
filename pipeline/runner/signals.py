"""Make SIGTERM and a lost terminal stop a run as Ctrl-C does."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Terminated(KeyboardInterrupt):
    """Its argument is the signal's number."""


@contextmanager
def interruptible() -> Iterator[None]:
    """A signal that the caller handles or ignores, as under nohup, is left alone."""

    def stop(number: int, _: object) -> None:
        raise Terminated(number)

    ours = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]
    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
