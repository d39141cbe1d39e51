"""A worker's side of a task: take on the driver's code, prove it is the same, and compute."""

import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from hawkes_study.components import built
from hawkes_study.models.for_study import prepare
from hawkes_study.models.model import Model
from hawkes_study.plan.cell import library_releases, numerics_digest
from hawkes_study.plan.modules import Modules, install
from hawkes_study.runner.replicate import Task, run_task
from hawkes_study.store.variables import Block


@dataclass(frozen=True)
class Order:
    task: Task
    modules: Modules
    code: list[str]  # the driver's `task.cell.code`


def perform(numerics: str, message: bytes) -> bytes | str:
    """The pickled blocks of some pickled orders, or else why this worker is unfit."""
    if numerics != numerics_digest():
        return (
            "its kernels, models or libraries differ from the driver's. "
            f"It has {library_releases()}, and hawkes-study in {__file__.rpartition('runner')[0]}"
        )
    answers = [_answer(order) for order in pickle.loads(message)]
    return next((a for a in answers if isinstance(a, str)), None) or pickle.dumps(answers)


def _answer(order: Order) -> Block | str:
    cell = order.task.cell
    with _turns.using(order.modules):
        try:
            if cell.code != order.code:
                return "its copy of a _target_'s module differs from the driver's"
            models = [built(cell.model), built(cell.fit_model or cell.model)]
            built(cell.start), built(cell.estimator)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        if order.task.replications:
            for model in models:
                _prepare(model)
        return run_task(order.task)


@lru_cache(maxsize=1024)
def _prepare(model: Model) -> None:
    """So that no fit's time includes compiling."""
    prepare(model, None)


class _Turns:
    """Studies that share a worker's threads take turns if their users' modules differ."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.modules: Modules = {}
        self.users = 0

    @contextmanager
    def using(self, modules: Modules) -> Iterator[None]:
        with self.changed:
            self.changed.wait_for(lambda: not self.users or modules == self.modules)
            install(modules)
            self.modules, self.users = modules, self.users + 1
        try:
            yield
        finally:
            with self.changed:
                self.users -= 1
                self.changed.notify_all()


_turns = _Turns()
