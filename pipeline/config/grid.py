"""Cross a grid's axes into checked cells."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from hawkes_study.checks import InputError, one_of, positive, whole
from hawkes_study.components import Spec, nested
from hawkes_study.config.axes import (
    DEFINED_UNDER,
    MAX_CELLS,
    axis_values,
    mapping,
    resolve_multiples,
)
from hawkes_study.config.lineup import BUILT_IN_AXES, Axes, Lineup, lineups, model_from
from hawkes_study.config.statistics import hypotheses_of
from hawkes_study.config.truth import facts_of
from hawkes_study.estimators import check_estimator
from hawkes_study.models import for_study
from hawkes_study.models.model import MAX_EVENTS, Model
from hawkes_study.starts import uses_truth
from hawkes_study.store.variables import TRUTH_MARK, axis_name
from hawkes_study.study.definition import Cell, Label, Scenario
from hawkes_study.study.targets import build_cached

SCENARIO_AXES = ("parameter_set", "sample_size", "duration")


def cells_of(config: Mapping[str, Any], seed: int) -> list[Cell]:
    """Every distinct cell of the config's grids, in order."""
    parts = mapping("parts", config["parts"]) or {"grid": {}}
    grids = [
        axes_of(mapping(f"parts.{name}", part) | mapping("grid", config["grid"]), config)
        for name, part in parts.items()
    ]
    found = [lineup for axes in grids for lineup in lineups(axes, config)]
    require_used(config["grid"], found)
    for part, axes in zip(parts.values(), grids, strict=True):
        # `grid` may replace a part's start or estimator, and so leave one of its options unused.
        # That is no mistake, so the part is also checked with the components that it names itself.
        as_written = axes | {
            role: axis_values(role, part[role]) for role in DEFINED_UNDER if role in part
        }
        require_used(part, [*lineups(axes, config), *lineups(as_written, config)])
    if (count := sum(math.prod(map(len, lineup.axes.values())) for lineup in found)) > MAX_CELLS:
        raise InputError(f"the grid has {count:,} cells, and a study can store {MAX_CELLS:,}")
    has_truth_axis = any(uses_truth(start) for lineup in found for start in lineup.starts())
    cells: dict[str, Cell] = {}
    maker = CellMaker(config, seed, has_truth_axis)
    for lineup in found:
        for choice in choices(lineup.axes):
            cell = maker.cell(lineup, choice)
            cells.setdefault(cell.key, cell)
    return list(cells.values())


def require_used(grid: Mapping[str, Any], users: list[Lineup]) -> None:
    """Raise `InputError` for an axis of the grid that none of these lineups can use."""
    known = dict.fromkeys(name for lineup in users for name in lineup.role_of_axis)
    for name in grid:
        one_of("grid axis", name, known)


def axes_of(grid: Mapping[str, Any], config: Mapping[str, Any]) -> Axes:
    """A list of values for each axis. By default a grid runs every parameter set."""
    sets = mapping("parameter_sets", config["parameter_sets"])
    defaults = {"parameter_set": list(sets)} if sets else {}
    axes = {name: axis_values(name, given) for name, given in (defaults | dict(grid)).items()}
    for name in axes.get("parameter_set", []):
        one_of("parameter set", name, sets)
    return axes


def choices(axes: Axes) -> Iterator[dict[str, Any]]:
    """Each combination of one value from each axis."""
    for values in itertools.product(*axes.values()):
        yield dict(zip(axes, values, strict=True))


class CellMaker:
    """Makes the cell for one value of each axis. Cells that share paths share their scenario."""

    def __init__(self, config: Mapping[str, Any], seed: int, has_truth_axis: bool) -> None:
        self.config, self.seed, self.has_truth_axis = config, seed, has_truth_axis
        self.hypotheses = hypotheses_of(config["tests"])
        self.scenarios: dict[str, tuple[Scenario, dict[str, float]]] = {}

    def cell(self, lineup: Lineup, choice: dict[str, Any]) -> Cell:
        spec, method = lineup.checked(choice)
        model = model_from(spec)
        own = {k: v for k, v in choice.items() if k in SCENARIO_AXES or k in model.parameters}
        if (key := repr((spec, own))) not in self.scenarios:
            self.scenarios[key] = make_scenario(spec, own, self.config, self.seed)
        scenario, varied = self.scenarios[key]
        settings = {**nested(method.start).get("around", {}), **method.start, **scenario.truth}
        shown = {name: settings.get(name, math.nan) for name in model.always_reported_axes}
        labels = {
            axis_name(name): label(value) for name, value in (choice | shown | varied).items()
        }
        if self.has_truth_axis:
            labels[TRUTH_MARK] = "yes" if uses_truth(build_cached("start", method.start)) else "no"
        cell = Cell(scenario, method, labels)
        try:
            if restriction := cell.fitting()[2]:
                estimator = build_cached("estimator", method.estimator)
                check_estimator(estimator, cell.fitting()[0], restriction)
        except InputError as error:
            raise InputError(f"{error} (in restrictions.{choice['restriction']})") from error
        return replace(cell, facts=facts_of(cell, self.hypotheses))


def make_scenario(
    spec: Spec, choice: Mapping[str, Any], config: Mapping[str, Any], seed: int
) -> tuple[Scenario, dict[str, float]]:
    """The checked scenario, and those of its true parameters that are axes."""
    model = model_from(spec)
    truth, varied = true_parameters(choice, config, model)
    if ("sample_size" in choice) == ("duration" in choice):
        raise InputError("the grid needs either sample_size or duration, and not both")
    size = duration = None
    if "duration" in choice:
        duration = positive("duration", choice["duration"])
    else:
        size = whole("sample_size", choice["sample_size"], high=MAX_EVENTS)
    for_study.check_length(model, truth, size, duration)
    stream = Scenario.stream_of(seed, spec, truth, size, duration)
    derived = {name: float(value) for name, value in model.derived(truth).items()}
    scenario = Scenario(seed, spec, truth, derived, size, duration, stream)
    return scenario, {name: truth[name] for name in varied}


def true_parameters(
    choice: Mapping[str, Any], config: Mapping[str, Any], model: Model
) -> tuple[dict[str, float], list[str]]:
    """The cell's true parameters, and which of them are axes."""
    name = choice.get("parameter_set")
    base = mapping(f"parameter_sets.{name}", config["parameter_sets"][name]) if name else {}
    varied = {k: v for k, v in choice.items() if k in model.parameters and k not in BUILT_IN_AXES}
    try:
        params, referenced = resolve_multiples(for_study.flattened(model, base) | varied)
        truth = for_study.checked_truth(model, params)
    except InputError as error:
        where = {"parameter_set": name} | varied if name else varied
        described = ", ".join(f"{key} = {value}" for key, value in where.items())
        raise InputError(f"{error} (in {described or 'the grid'})") from error
    return truth, [*varied, *(name for name in referenced if name not in BUILT_IN_AXES)]


def label(value: Any) -> Label:
    """An axis's value as the results show it: a number or a text as it is, and else its JSON."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    return json.dumps(value)
