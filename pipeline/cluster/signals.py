"""Let Ctrl-C, SIGTERM and a lost terminal stop a run at a point where it can keep its work."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hawkes_study.terminal import exit_at_once

_received: list[int] = []


class Interrupted(KeyboardInterrupt):
    """A signal has asked the run to stop. The argument is the signal's number."""


def raise_if_interrupted() -> None:
    if _received:
        raise Interrupted(_received[0])


@contextmanager
def deferred_interrupts() -> Iterator[None]:
    """Within this context, a first signal only takes effect at `raise_if_interrupted`.

    A second is handled as it was before. A signal that the caller handles or ignores, as under
    nohup, is left alone.
    """
    handlers = {
        number: handler
        for number in signal.Signals
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        and (handler := signal.getsignal(number))
        in (signal.SIG_DFL, signal.default_int_handler, exit_at_once)
        and threading.current_thread() is threading.main_thread()
    }

    def note(number: int, _: object) -> None:
        _received.append(number)
        signal.signal(number, handlers[signal.Signals(number)])

    for number in handlers:
        signal.signal(number, note)
    try:
        yield
        raise_if_interrupted()
    finally:
        _received.clear()
        for number, handler in handlers.items():
            signal.signal(number, handler)
