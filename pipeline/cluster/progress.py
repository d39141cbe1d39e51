"""A progress bar with the time left, for a terminal, a notebook or a log."""

import time
from datetime import timedelta
from typing import Self

import rich.progress
from rich.console import Console

from hawkes_study.terminal import say

LOG_EVERY = 10.0  # seconds between lines, where nothing can be redrawn
DRAW_EVERY = 0.25


class Progress:
    def __init__(self, total: int, unit: str) -> None:
        self.unit = unit
        # In a notebook rich would need ipywidgets, but Jupyter redraws a line as a terminal does.
        self.in_notebook = Console().is_jupyter
        console = Console(stderr=True, force_jupyter=False)
        self.bar = rich.progress.Progress(
            rich.progress.BarColumn(),
            "{task.description}",
            console=console,
            auto_refresh=False,
            disable=self.in_notebook or not console.is_terminal,
        )
        self.total, self.done, self.shown = total, 0, time.monotonic()
        self.task = self.bar.add_task(self._text(None), total=total)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.in_notebook:
            print()
        elif not self.bar.disable:
            self.bar.stop()

    def advance(self, finished: int, core_seconds_left: float | None, cores: int = 1) -> None:
        self.done += finished
        is_log = self.bar.disable and not self.in_notebook
        is_due = time.monotonic() - self.shown > (LOG_EVERY if is_log else DRAW_EVERY)
        if self.done < self.total and not (is_due and (finished or not is_log)):
            return
        self.shown = time.monotonic()
        text = self._text(core_seconds_left / cores if core_seconds_left and cores else None)
        if self.in_notebook:
            print(f"\r{'━' * (30 * self.done // self.total):·<30} {text:<50}", end="", flush=True)
        elif is_log:
            say(text)
        else:
            self.bar.update(self.task, completed=self.done, description=text, refresh=True)

    def _text(self, seconds: float | None) -> str:
        text = f"{self.done:,}/{self.total:,} {self.unit}"
        if seconds is None or self.done == self.total:
            return text
        return f"{text}, {timedelta(seconds=round(seconds))} left"
