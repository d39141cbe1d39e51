"""The work that is left, cut into tasks as the workers' speed becomes known."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hawkes_study.estimators import needs_start
from hawkes_study.runner.tasks import Assignment, Call, Outcome, Task
from hawkes_study.study.definition import Cell, Scenario
from hawkes_study.study.targets import build_cached

CALL_SECONDS = 2.0  # about what a kill loses on each core
SHORTEST_CALL = 0.1  # seconds, towards the end
FIRST_CALL_SECONDS = 0.5  # while nothing is known about the speed
CALLS_A_SECOND = 50  # at most, so that the driver keeps up: on a large cluster calls are longer
PIECES_PER_CORE = 2  # at least, into which the rest is cut, so that all cores finish together
FIXED_COST = 200  # of a fit, in observations

Missing = Mapping[str, NDArray[np.bool_]]  # by section: [cell's position, replication]


@dataclass(frozen=True)
class Span:
    """Consecutive replications that lack the same results."""

    assignments: tuple[Assignment, ...]
    replications: range
    cost: float  # a rough guess for each replication, in a unit of its own


@dataclass(eq=False)
class ScenarioWork:
    scenario: Scenario
    spans: deque[Span]  # not yet handed out
    cost_left: float = field(init=False)  # with what is running
    cost_done: float = 0.0  # as far as it was timed
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self.cost_left = sum(span.cost * len(span.replications) for span in self.spans)

    def seconds_each(self, span: Span) -> float | None:
        """Of a replication, once this very scenario has been timed."""
        return span.cost * self.seconds / self.cost_done if self.cost_done else None


class Backlog:
    """Every scenario gets one task early on, to measure it. Then the costliest go first."""

    def __init__(self, cells: Mapping[int, Cell], missing: Missing, paths_per_task: int) -> None:
        by_scenario: dict[str, dict[int, Cell]] = {}
        for position, cell in cells.items():
            by_scenario.setdefault(cell.scenario.id, {})[position] = cell
        works = [
            ScenarioWork(next(iter(own.values())).scenario, spans)
            for own in by_scenario.values()
            if (spans := deque(_spans(own, missing)))
        ]
        works.sort(key=lambda work: -work.spans[0].cost)
        self.paths_per_task = paths_per_task
        self.fits = sum(len(s.assignments) * len(s.replications) for w in works for s in w.spans)
        self._not_started, self._started = deque(works), deque[ScenarioWork]()
        self._running: dict[int, list[tuple[ScenarioWork, Span]]] = {}  # by the id of the call
        # Totals over the scenarios, kept up as they go, since there may be 100,000.
        self._cost_done = self._seconds_done = 0.0
        self._unmeasured_cost, self._measured_seconds = sum(w.cost_left for w in works), 0.0

    def __bool__(self) -> bool:
        return bool(self._not_started or self._started or self._running)

    def seconds_left(self) -> float | None:
        """On one core. None until some task has finished."""
        if not self._cost_done:
            return None
        guessed = self._unmeasured_cost * self._seconds_done / self._cost_done
        return max(self._measured_seconds + guessed, 0.0)

    def next_call(self, cores: int) -> Call | None:
        """Tasks for about one call's time, or None if there are none to hand out for now."""
        share = 1 / (PIECES_PER_CORE * cores)
        if (left := self.seconds_left()) is None:  # so only the guessed costs can share it out
            if not self._waiting or len(self._running) >= cores:
                return None
            taken = [self._cut(lambda work: self._unmeasured_cost * share)]
            return self._call(taken, FIRST_CALL_SECONDS)
        shortest = max(SHORTEST_CALL, cores / CALLS_A_SECOND)
        longest = max(CALL_SECONDS, shortest)
        seconds = min(max(left * share, shortest), longest)
        taken, planned = [], 0.0
        while self._waiting and planned < seconds / 2:
            work, span = self._cut(lambda work: seconds / self._rate(work))
            taken.append((work, span))
            planned += span.cost * len(span.replications) * self._rate(work)
        return self._call(taken, 2 * longest)

    @property
    def _waiting(self) -> deque[ScenarioWork]:
        return self._not_started or self._started

    def _cut(self, cost: Callable[[ScenarioWork], float]) -> tuple[ScenarioWork, Span]:
        """Take replications of about this cost from the scenario whose turn it is."""
        is_first_task = bool(self._not_started)
        work = self._waiting.popleft()
        span = work.spans.popleft()
        size = min(max(math.ceil(cost(work) / span.cost), 1), self.paths_per_task)
        if rest := span.replications[size:]:
            work.spans.appendleft(replace(span, replications=rest))
        if work.spans and is_first_task:
            self._started.append(work)
        elif work.spans:
            self._started.appendleft(work)
        return work, replace(span, replications=span.replications[:size])

    def _call(self, taken: list[tuple[ScenarioWork, Span]], seconds: float) -> Call | None:
        if not taken:
            return None
        tasks = [
            Task(work.scenario, span.assignments, span.replications, work.seconds_each(span))
            for work, span in taken
        ]
        call = Call(tasks, seconds)
        self._running[id(call)] = taken
        return call

    def finish(self, call: Call, outcomes: Sequence[Outcome]) -> int:
        """Take back what the call left undone, and return the number of fits that it made."""
        taken, fits = self._running.pop(id(call)), 0
        done: list[list[range]] = [[] for _ in taken]
        for outcome in outcomes:
            work, span = taken[outcome.task]
            self._measure(work, span, outcome)
            done[outcome.task].append(outcome.replications)
            fits += len(span.assignments) * len(outcome.replications)
        for (work, span), parts in zip(taken, done, strict=True):
            for gap in _gaps(span.replications, parts):
                if not work.spans:
                    self._started.appendleft(work)
                work.spans.appendleft(replace(span, replications=gap))
        return fits

    def _rate(self, work: ScenarioWork) -> float:
        """Seconds for a unit of cost."""
        if work.cost_done:
            return work.seconds / work.cost_done
        return self._seconds_done / self._cost_done

    def _measure(self, work: ScenarioWork, span: Span, outcome: Outcome) -> None:
        self._add_to_totals(work, -1)
        work.cost_left -= span.cost * len(outcome.replications)
        if outcome.timed:
            work.cost_done += span.cost * outcome.timed
            work.seconds += outcome.seconds
        self._add_to_totals(work, 1)

    def _add_to_totals(self, work: ScenarioWork, sign: int) -> None:
        self._cost_done += sign * work.cost_done
        self._seconds_done += sign * work.seconds
        if work.cost_done:
            self._measured_seconds += sign * work.cost_left * self._rate(work)
        else:
            self._unmeasured_cost += sign * work.cost_left


def _spans(cells: Mapping[int, Cell], missing: Missing) -> Iterator[Span]:
    """Of one scenario's cells."""
    lacks = np.stack([flags[list(cells)] for flags in missing.values()], axis=1)
    changes = np.flatnonzero((lacks[..., 1:] != lacks[..., :-1]).any(axis=(0, 1))) + 1
    for first, stop in pairwise([0, *changes.tolist(), lacks.shape[2]]):
        assignments = tuple(
            Assignment(
                position,
                cell.method,
                tuple(s for s, lack in zip(missing, own, strict=True) if lack),
            )
            for (position, cell), own in zip(cells.items(), lacks[..., first].tolist(), strict=True)
            if any(own)
        )
        if assignments:
            scenario = cells[assignments[0].cell].scenario
            yield Span(assignments, range(first, stop), _cost(scenario, assignments))


def _cost(scenario: Scenario, assignments: Iterable[Assignment]) -> float:
    """An optimiser that needs a start is several times slower than one that does not."""
    fits = 1 + sum(
        2 * given.method.start.get("best_of", 1)
        for given in assignments
        if needs_start(build_cached("estimator", given.method.estimator))
    )
    return float(fits * (FIXED_COST + (scenario.sample_size or scenario.duration or 0)))


def _gaps(whole: range, parts: Iterable[range]) -> Iterator[range]:
    """What the parts leave of the whole, last first."""
    stop = whole.stop
    for part in [*sorted(parts, key=lambda part: -part.start), whole[:0]]:
        if part.stop < stop:
            yield range(part.stop, stop)
        stop = part.start
