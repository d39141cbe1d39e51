"""A task's methods as built objects, so that a fit which several cells would repeat is one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from hawkes_study.checks import InputError
from hawkes_study.components import shipped_spec
from hawkes_study.estimators import Estimator, fits_many_at_once, needs_start
from hawkes_study.estimators.own import Own
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.inference.for_study import has_robust_errors
from hawkes_study.inference.statistics import Computation, ShippedStatistic
from hawkes_study.models import for_study
from hawkes_study.models.model import Model, Params
from hawkes_study.runner.tasks import Task
from hawkes_study.starts import Start, prepare_start
from hawkes_study.store.variables import FIT
from hawkes_study.study.definition import Cell, Method, Statistic
from hawkes_study.study.targets import build_cached

_prepared: set[tuple[object, ...]] = set()


@dataclass(eq=False)
class Fitting:
    """One fit to each path."""

    cell: int  # the first that needs it
    model: Model
    truth: Params | None  # None where the model is not the simulated one
    restriction: Restriction | None
    resolution: float
    start: Start | None  # None where the estimator ignores it
    estimator: Estimator | Own
    # What its cells lack, by section. None stands for a statistic that does not apply.
    statistics: dict[str, Computation | None] = field(default_factory=dict)
    exact: "Fitting | None" = None  # finds the path's maximum, where the model can

    @cached_property
    def needs_robust_errors(self) -> bool:
        """Where the paths do not follow the fitted model, the information understates errors."""
        is_wrong = (
            self.truth is None
            or self.resolution > 0
            or (self.restriction is not None and not self.restriction.holds_at(self.truth))
        )
        return is_wrong and has_robust_errors(self.model)

    def add_statistic(self, section: str, statistic: ShippedStatistic | Computation) -> None:
        self.statistics[section] = None
        if not isinstance(statistic, ShippedStatistic):
            self.statistics[section] = statistic
            return
        with suppress(InputError):
            self.statistics[section] = statistic.for_fits_of(
                self.model, self.truth, self.restriction
            )


class Fittings:
    def __init__(self, task: Task, statistics: Mapping[str, Statistic]) -> None:
        self._scenario = task.scenario
        self._distinct: dict[tuple[object, ...], Fitting] = {}
        self.of_cell = {
            given.cell: self._fitting(given.cell, given.method) for given in task.assignments
        }
        for given in task.assignments:
            fitting = self.of_cell[given.cell]
            for section in given.sections:
                if section != FIT:
                    fitting.add_statistic(
                        section, build_cached("statistic", statistics[section].spec)
                    )
                elif exact := for_study.exact_estimator(fitting.model, fitting.restriction):
                    method = replace(given.method, estimator=shipped_spec("estimator", exact))
                    fitting.exact = self._fitting(given.cell, method)

    def batches(self) -> list[list[Fitting]]:
        """Fittings that differ only in their start go together, if their estimator gains by it."""
        batches: dict[object, list[Fitting]] = {}
        for fitting in self._distinct.values():
            together = fitting.start is not None and fits_many_at_once(fitting.estimator)
            shared = (
                id(fitting.model),
                id(fitting.estimator),
                fitting.restriction,
                fitting.resolution,
            )
            key = shared if together else fitting
            batches.setdefault(key, []).append(fitting)
        return list(batches.values())

    def prepare(self) -> None:
        """Import and compile, so that no fit's time includes that."""
        _prepare_once(build_cached("model", self._scenario.model), None, None)
        for fitting in self._distinct.values():
            _prepare_once(fitting.model, fitting.estimator, fitting.restriction)
            if fitting.start is not None:
                prepare_start(fitting.start)

    def _fitting(self, cell: int, method: Method) -> Fitting:
        model, truth, restriction = Cell(self._scenario, method, {}).fitting()
        estimator = build_cached("estimator", method.estimator)
        start = build_cached("start", method.start) if needs_start(estimator) else None
        key = id(model), id(start), id(estimator), tuple(method.restriction), method.resolution
        fitting = Fitting(cell, model, truth, restriction, method.resolution, start, estimator)
        return self._distinct.setdefault(key, fitting)


def _prepare_once(
    model: Model, estimator: Estimator | Own | None, restriction: Restriction | None
) -> None:
    if (key := (model, id(estimator), restriction and restriction.text)) not in _prepared:
        for_study.prepare(model, estimator, restriction)
        _prepared.add(key)
