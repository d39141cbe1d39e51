"""What is true of the model that a cell fits. Measures need it, and know no model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from hawkes_study.checks import InputError
from hawkes_study.estimators import needs_start
from hawkes_study.estimators.restrictions import parse_restriction
from hawkes_study.study.definition import Cell
from hawkes_study.study.targets import build_cached


def facts_of(cell: Cell, hypotheses: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """The facts that the store keeps with a cell.

    `true` has the fitted model's true values, and `holds` whether each test's hypothesis is true.
    `equalities` counts those of the restriction, and `uses_start` says if the estimator needs one.
    """
    model, truth, restriction = cell.fitting()
    scenario, holds = cell.scenario, {}
    true = {**scenario.truth, **scenario.derived}
    if truth is None or (restriction and not restriction.holds_at(truth)):
        # Two models' parameters may share a name and mean different things, so a wrong model has a
        # true value only for a name that is a derived quantity in one of them.
        shared = {*model.quantities, *scenario.derived} & {*model.parameters, *model.quantities}
        true = {name: value for name, value in true.items() if name in shared}
    for name, hypothesis in hypotheses.items() if truth else ():
        with suppress(InputError):  # which is reported with the test
            holds[name] = parse_restriction(hypothesis, model, truth).holds_at(scenario.truth)
    return {
        "true": true,
        "holds": holds,
        "equalities": restriction.count if restriction else 0,
        "uses_start": needs_start(build_cached("estimator", cell.method.estimator)),
    }
