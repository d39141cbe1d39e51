"""A progress bar with the time left."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

LOG_EVERY = 10.0  # seconds between lines, where there is no terminal to redraw


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of newly finished fits."""
    console = Console(stderr=True)
    columns = (BarColumn(), MofNCompleteColumn(), "fits,", TimeRemainingColumn(), "left")
    with Progress(
        *columns, console=console, disable=not console.is_terminal, speed_estimate_period=600
    ) as bar:
        began = logged = time.monotonic()
        task, done = bar.add_task("", total=total), 0

        def advance(fits: int) -> None:
            nonlocal done, logged
            done, now = done + fits, time.monotonic()
            bar.advance(task, fits)
            if bar.disable and fits and (done == total or now - logged > LOG_EVERY):
                left = timedelta(seconds=round((now - began) * (total - done) / done))
                say(f"{done:,}/{total:,} fits, {left} left")
                logged = now

        yield advance


def say(message: str) -> None:
    print(message, file=sys.stderr)
