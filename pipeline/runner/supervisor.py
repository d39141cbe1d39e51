"""A Dask worker's side of a call: run its tasks in a sandbox, and narrow down what goes wrong."""

import math
import time
from dataclasses import replace
from functools import partial

from hawkes_study.checks import InputError
from hawkes_study.cluster.base import require_memory
from hawkes_study.cluster.sandbox import NOWHERE, Place, SandboxDied
from hawkes_study.cluster.worker import Worker
from hawkes_study.runner import sandboxed
from hawkes_study.runner.tasks import Call, Outcome, Setup, Task

MAX_FALSE_STARTS = 3
# A step gets a warning, and is later stopped, once it has run for both so many seconds and so many
# times the usual time.
WARN_AFTER, WARN_FACTOR = 10.0, 20
STOPPED_AFTER, STOPPED_FACTOR = 120.0, 200
WARN_WITHOUT_COMPARISON = 60.0  # seconds, while the usual time is unknown

# Of a replication in this worker, by scenario. A task may have been cut before any was measured.
_usual_seconds: dict[str, float] = {}


class OutOfTime(SandboxDied):
    pass


def require_compatible_worker(setup: Setup, worker: Worker) -> None:
    setup.require_same_installation()
    if worker.memory is not None:
        require_memory(setup.memory_needed, worker.memory, "raise its limit, or lower its threads")


def perform(setup: Setup, worker: Worker, call: Call) -> list[Outcome]:
    """Run the call's tasks in a sandbox, until they are done or the call's time is up.

    If the sandbox dies, the replication that it was in runs again, alone in a new sandbox. The step
    is recorded as an error only if that dies too, since the first death may have come from an
    earlier memory leak or from another process. A step that passed its time limit is not retried.
    """
    require_compatible_worker(setup, worker)
    waiting = [(index, task, False) for index, task in enumerate(call.tasks)][::-1]
    outcomes: list[Outcome] = []
    seconds_left, false_starts = call.seconds, 0
    while waiting:
        index, task, is_suspect = waiting.pop()
        if seconds_left <= 0 and not is_suspect:
            break
        began = time.monotonic()
        work = partial(sandboxed.compute, setup, task, seconds_left)
        try:
            done = worker.in_sandbox(work, Watch(setup, worker, task), fresh=is_suspect)
        except SandboxDied as death:
            if death.place == NOWHERE:
                if (false_starts := false_starts + 1) == MAX_FALSE_STARTS:
                    raise InputError(f"it cannot begin a task, because {death}") from None
                waiting.append((index, task, is_suspect))
                continue
            seconds_left -= time.monotonic() - began
            replication, step, _ = death.place
            if is_suspect or isinstance(death, OutOfTime):
                task = replace(
                    task, fatal_steps={**task.fatal_steps, (replication, step): str(death)}
                )
            first, stop = task.replications.start, task.replications.stop
            for part in filter(None, [range(replication + 1, stop), range(first, replication)]):
                waiting.append((index, replace(task, replications=part), False))
            alone = range(replication, replication + 1)
            waiting.append((index, replace(task, replications=alone), True))
        else:
            outcomes.append(replace(done, task=index))
            seconds_left -= done.seconds
            if done.timed:
                _usual_seconds[task.scenario.stream] = done.seconds / done.timed
    return outcomes


class Watch:
    """Warns of a step that takes far longer than its neighbours, and stops it at the time limit."""

    def __init__(self, setup: Setup, worker: Worker, task: Task) -> None:
        self.limit, self.worker, self.task = setup.time_limit, worker, task
        self.place, self.checked = NOWHERE, time.monotonic()
        self.seconds, self.longest, self.has_warned = 0.0, 0.0, False

    def __call__(self, place: Place) -> None:
        now = time.monotonic()
        # A long gap between checks means that the machine or the run was suspended.
        self.seconds, self.checked = self.seconds + min(now - self.checked, 1), now
        if place != self.place:
            self.longest = max(self.longest, self.seconds * (self.place != NOWHERE))
            self.place, self.seconds, self.has_warned = place, 0.0, False
        if place != NOWHERE:
            self._judge(place)

    def _judge(self, place: Place) -> None:
        replication, _, cell = place
        known = _usual_seconds.get(self.task.scenario.stream, self.task.seconds_each)
        if known is None and replication == self.task.replications.start:
            warn_after, limit = WARN_WITHOUT_COMPARISON, self.limit or math.inf
        else:
            usual = self.longest if known is None else known
            warn_after = max(WARN_AFTER, WARN_FACTOR * usual)
            limit = self.limit or max(STOPPED_AFTER, STOPPED_FACTOR * usual)
        if self.seconds > limit:
            raise OutOfTime(f"it passed the time_limit of {limit:,.4g} s", place)
        if self.seconds > warn_after and not self.has_warned:
            self.has_warned = True
            ending = (
                f"It becomes an error after {limit:,.0f} s: set time_limit to change that"
                if limit < math.inf
                else "If it is stuck, run again with time_limit=SECONDS"
            )
            self.worker.say(
                f"cell {cell}, replication {replication} is still running after "
                f"{self.seconds:,.0f} s. {ending}"
            )
