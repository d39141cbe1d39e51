"""One replication: simulate a path, fit it by each method, and compute each statistic."""

import copy
import math
import time
from collections.abc import Callable, Sequence, Sized
from typing import TypeVar, cast

from hawkes_study.checks import InputError, NoMaximumError
from hawkes_study.cluster.sandbox import mark
from hawkes_study.estimators import fit_from_each
from hawkes_study.estimators.fit import Fit
from hawkes_study.models import for_study
from hawkes_study.models.model import Params, SimulationError
from hawkes_study.models.paths import EventPath, Paths
from hawkes_study.runner import streams
from hawkes_study.runner.methods import Fitting, Fittings
from hawkes_study.runner.records import Failure, ResultRow, fit_record, statistic_record
from hawkes_study.runner.tasks import Setup, Task
from hawkes_study.starts.multistart import best_fit
from hawkes_study.store.variables import FIT, STATUS, Status
from hawkes_study.study.identity import runs_user_code
from hawkes_study.study.targets import build_cached

Result = TypeVar("Result")
Fitted = tuple[Fit, ResultRow]


class Replicator:
    """Any replication of a task, from its number alone.

    The work is done in steps. A step that fails is recorded with its cause, and fails only the
    results that rest on it.
    """

    def __init__(self, setup: Setup, task: Task) -> None:
        self.setup, self.task = setup, task
        # Called with each path, and while an exception is being handled.
        self.on_path: Callable[[object], None] = lambda path: None
        self.on_error: Callable[[], None] = lambda: None
        scenario = task.scenario
        model = build_cached("model", scenario.model)
        self.draw = for_study.simulator(
            model, scenario.truth, scenario.sample_size, scenario.duration
        )
        self.fittings = Fittings(task, setup.statistics)
        self.batches = self.fittings.batches()
        sections = {section for given in task.assignments for section in given.sections} - {FIT}
        components = [("model", scenario.model)]
        components += (("statistic", setup.statistics[section].spec) for section in sections)
        components += (part for given in task.assignments for part in given.method.components)
        users = [(role, spec) for role, spec in components if runs_user_code(spec)]
        self.has_user_code = bool(users)
        self.shares_paths = len(self.batches) > 1 or bool(sections)
        self.rounded: dict[float, EventPath | Paths] = {}  # the present path, by resolution
        self.streams = streams.Streams(scenario.stream, users)
        self.replication = self.step = 0

    def prepare(self) -> None:
        """Import and compile, so that no step's time, or time limit, includes that."""
        self.fittings.prepare()
        self.streams.seed_globals(streams.PATH, 0)

    def simulate(self, replication: int) -> object:
        return self.draw(self.streams.generator(streams.PATH, replication))

    def replicate(self, replication: int) -> dict[tuple[str, int], ResultRow | Failure]:
        """The results by section and cell."""
        self.replication, self.step, self.rounded = replication, 0, {}
        assignments = self.task.assignments
        path = self._attempt(assignments[0].cell, lambda: self.simulate(replication))
        if isinstance(path, Failure):
            return {
                (section, given.cell): path for given in assignments for section in given.sections
            }
        self.on_path(path)
        fitted: dict[Fitting, Fitted | Failure] = {}
        for batch in self.batches:
            fitted |= zip(batch, self._fit_batch(batch, path), strict=True)
        results = {
            (section, fitting): self._statistic(section, fitting, path, outcome)
            for fitting, outcome in fitted.items()
            for section in fitting.statistics
        }
        results |= {(FIT, fitting): _with_maximum(fitting, fitted) for fitting in fitted}
        return {
            (section, given.cell): results[section, self.fittings.of_cell[given.cell]]
            for given in assignments
            for section in given.sections
        }

    def _fit_batch(self, batch: Sequence[Fitting], path: object) -> Sequence[Fitted | Failure]:
        outcome = self._attempt(batch[0].cell, lambda: self._fit(batch, path))
        if not isinstance(outcome, Failure):
            return outcome
        if len(batch) == 1:
            return [outcome]
        # Make them one at a time, to find which fit failed.
        return [self._fit_batch([fitting], path)[0] for fitting in batch]

    def _fit(self, batch: Sequence[Fitting], path: object) -> list[Fitted]:
        model, estimator, restriction = batch[0].model, batch[0].estimator, batch[0].restriction
        path = self._data(batch[0], path)
        began = time.perf_counter()
        if batch[0].start is None:
            self.streams.seed_globals(streams.ESTIMATOR, self.replication)
            options = {"restrict": restriction} if restriction else {}  # an override may lack it
            fits = [model.fit_with(estimator, path, None, **options)]
        else:
            starts = [self._starts(fitting, path) for fitting in batch]
            self.streams.seed_globals(streams.ESTIMATOR, self.replication)
            every = [start for own in starts for start in own]
            found = iter(fit_from_each(model, estimator, path, every, restriction))
            fits = [best_fit([next(found) for _ in own]) for own in starts]
        seconds = time.perf_counter() - began
        # Fits that were made together share their time by their numbers of evaluations.
        each = seconds / sum(fit.evaluations + 1 for fit in fits)
        return [
            (fit, self._record(fitting, path, fit, each * (fit.evaluations + 1)))
            for fitting, fit in zip(batch, fits, strict=True)
        ]

    def _starts(self, fitting: Fitting, path: object) -> list[Params]:
        assert fitting.start is not None
        truth = fitting.truth and dict(fitting.truth)
        rng = self.streams.generator(streams.START, self.replication)
        drawn = fitting.start(fitting.model, path, truth, rng)
        if isinstance(drawn, list) and not drawn:
            raise InputError("a start must return parameters by name, not an empty list")
        return drawn if isinstance(drawn, list) else [drawn]

    def _record(self, fitting: Fitting, path: object, fit: Fit, seconds: float) -> ResultRow:
        record = fit_record(fit, fitting, self.setup)
        record["observations"] = sum(
            self.task.scenario.sample_size or len(cast(Sized, one))
            for one in (path if isinstance(path, Paths) else [path])
        )
        record["seconds"] = seconds
        return record

    def _statistic(
        self, section: str, fitting: Fitting, path: object, fitted: Fitted | Failure
    ) -> ResultRow | Failure:
        if isinstance(fitted, Failure):
            return fitted
        fit, record = fitted
        if record[STATUS] != Status.CONVERGED or not (function := fitting.statistics[section]):
            return Failure(Status.NOT_CONVERGED)
        statistic = self.setup.statistics[section]

        def compute() -> ResultRow:
            data = self._data(fitting, path)
            own_fit = copy.deepcopy(fit) if self.has_user_code else fit
            rng = self.streams.generator(streams.STATISTIC, self.replication, statistic.stream)
            return statistic_record(statistic, function(data, own_fit, rng), self.setup)

        return self._attempt(fitting.cell, compute)

    def _data(self, fitting: Fitting, path: object) -> object:
        """The path on the fitting's clock, or a copy where a user's code could change it."""
        if fitting.resolution and not isinstance(path, EventPath | Paths):
            raise InputError(f"grid.resolution needs an EventPath, not {type(path).__name__}")
        if isinstance(path, EventPath | Paths):  # which is frozen
            if (step := fitting.resolution) and step not in self.rounded:
                self.rounded[step] = path.rounded(step)
            return self.rounded.get(step, path)
        if not (self.has_user_code and self.shares_paths):
            return path
        try:
            return copy.deepcopy(path)
        except TypeError:  # such as a generator
            return self.simulate(self.replication)

    def _attempt(self, cell: int, step: Callable[[], Result]) -> Result | Failure:
        self.step += 1
        if cause := self.task.fatal_steps.get((self.replication, self.step)):
            return Failure(Status.ERROR, cause)
        mark((self.replication, self.step, cell))
        try:
            return step()
        except NoMaximumError:
            return Failure(Status.NOT_CONVERGED)
        except SimulationError as error:
            return Failure(Status.SIMULATION_FAILED, f"SimulationError: {error}")
        except (Exception, SystemExit) as error:
            self.on_error()
            return Failure(Status.ERROR, f"{type(error).__name__}: {error}")


def _with_maximum(fitting: Fitting, fitted: dict[Fitting, Fitted | Failure]) -> ResultRow | Failure:
    own, exact = fitted[fitting], fitting.exact and fitted[fitting.exact]
    if isinstance(own, Failure):
        return own
    if isinstance(exact, Failure) and exact.status == Status.ERROR:
        return exact
    own[1]["max_log_likelihood"] = exact[0].log_likelihood if isinstance(exact, tuple) else math.nan
    return own[1]
