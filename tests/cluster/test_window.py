"""The ends of a window of calls, at the moments that a real run hits only by chance."""

import os
import signal
import time

import pytest

from hawkes_study.cluster.local import Local
from hawkes_study.cluster.window import Window
from hawkes_study.cluster.worker import Abandoned, release


@pytest.fixture(scope="module")
def workers():
    with Local(workers=1).connect(memory_needed=1) as workers:
        yield workers


def test_a_signal_that_is_handled_late_does_not_prolong_a_wait(workers):
    """A busy driver may get to a signal's handler only after the wait should have ended."""
    signals = []

    def handle_slowly(*_):
        assert not signals, "only the second signal ended the wait"
        signals.append(time.sleep(0.3))

    before = signal.signal(signal.SIGALRM, handle_slowly)
    try:
        with Window(workers, print) as window:
            signal.setitimer(signal.ITIMER_REAL, 0.05, 20)
            assert window.collect(wait=0.2) == []
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def begin_after_release(worker, _):
    release(worker)
    try:
        return worker.in_sandbox(os.getpid, watch=print)
    except Abandoned:
        return "no process"


def test_a_call_that_begins_after_the_release_starts_no_process(workers):
    with Window(workers, begin_after_release) as window:
        inputs = iter(["one"])
        window.fill(lambda: next(inputs, None))
        assert window.collect(wait=60) == [("one", "no process")]
