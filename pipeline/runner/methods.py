"""A task's methods as built objects, so that a fit which several cells would repeat is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hawkes_study.components import shipped_spec
from hawkes_study.estimators import Estimator, fits_many_at_once, needs_start
from hawkes_study.estimators.own import Own
from hawkes_study.models import for_study
from hawkes_study.models.model import Model
from hawkes_study.runner.tasks import Assignment
from hawkes_study.starts import Start, prepare_start
from hawkes_study.store.variables import FIT
from hawkes_study.study.definition import Method, Scenario
from hawkes_study.study.targets import build_cached

_prepared: set[tuple[Model, int]] = set()


@dataclass(eq=False)
class Fitting:
    """One fit to each path."""

    cell: int  # the first that needs it
    model: Model
    start: Start | None  # None where the estimator ignores it
    estimator: Estimator | Own
    knows_truth: bool
    tests_residuals: bool
    statistics: list[str] = field(default_factory=list)  # the sections that its cells lack
    exact: "Fitting | None" = None  # finds the path's maximum, where the model can


class Fittings:
    def __init__(self, scenario: Scenario, assignments: Sequence[Assignment]) -> None:
        self._scenario = scenario
        self._distinct: dict[tuple[object, ...], Fitting] = {}
        self.of_cell = {
            given.cell: self._fitting(given.cell, given.method) for given in assignments
        }
        for given in assignments:
            fitting = self.of_cell[given.cell]
            fitting.statistics += {*given.sections} - {FIT, *fitting.statistics}
            if FIT in given.sections and (exact := fitting.model.exact_estimator):
                method = replace(given.method, estimator=shipped_spec("estimator", exact))
                fitting.exact = self._fitting(given.cell, method)

    def batches(self) -> list[list[Fitting]]:
        """Fittings that differ only in their start go together, if their estimator gains by it."""
        batches: dict[object, list[Fitting]] = {}
        for fitting in self._distinct.values():
            together = fitting.start is not None and fits_many_at_once(fitting.estimator)
            key = (id(fitting.model), id(fitting.estimator)) if together else fitting
            batches.setdefault(key, []).append(fitting)
        return list(batches.values())

    def prepare(self) -> None:
        """Import and compile, so that no fit's time includes that."""
        _prepare_once(build_cached("model", self._scenario.model), None)
        for fitting in self._distinct.values():
            _prepare_once(fitting.model, fitting.estimator)
            if fitting.start is not None:
                prepare_start(fitting.start)

    def _fitting(self, cell: int, method: Method) -> Fitting:
        model = build_cached("model", method.fit_model or self._scenario.model)
        estimator = build_cached("estimator", method.estimator)
        start = build_cached("start", method.start) if needs_start(estimator) else None
        key = id(model), id(start), id(estimator), method.tests_residuals
        if key not in self._distinct:
            knows_truth = method.fit_model is None
            fitting = Fitting(cell, model, start, estimator, knows_truth, method.tests_residuals)
            self._distinct[key] = fitting
        return self._distinct[key]


def _prepare_once(model: Model, estimator: Estimator | Own | None) -> None:
    if (pair := (model, id(estimator))) not in _prepared:
        for_study.prepare(model, estimator)
        _prepared.add(pair)
