"""Cross a grid's axes into checked cells."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from hawkes_study.checks import InputError, one_of, positive, whole
from hawkes_study.components import Spec, build, built, option_defaults
from hawkes_study.estimators import needs_start
from hawkes_study.models.model import MAX_EVENTS, Model
from hawkes_study.plan.axes import MAX_CELLS, axis_values, resolve_multiples
from hawkes_study.plan.cell import Cell, Label

STRUCTURE = ("parameter_set", "sample_size", "duration", "fit_model", "start", "estimator")
Axes = dict[str, list[Any]]


def cells_of(config: Mapping[str, Any], seed: int) -> list[Cell]:
    """Every distinct cell of the config's grids, in order."""
    model = build(config["model"])
    if not isinstance(model, Model):
        raise InputError(f"{config['model']['_target_']} must be a subclass of hawkes_study.Model")
    parts = mapping("parts", config["parts"]) or {"grid": {}}
    grids = [
        axes_of(mapping(f"parts.{name}", part) | mapping("grid", config["grid"]), config, model)
        for name, part in parts.items()
    ]
    known = [*STRUCTURE, *model.parameters, *option_defaults(config["model"])]
    for axes, role in itertools.product(grids, ["start", "estimator"]):
        known += [key for name in axes[role] for key in option_defaults(config[f"{role}s"][name])]
    for key in itertools.chain(*grids):
        one_of("grid axis", key, dict.fromkeys(known))
    if (count := sum(size_of(axes, config, model) for axes in grids)) > MAX_CELLS:
        raise InputError(f"the grid has {count:,} cells, and a study can store {MAX_CELLS:,}")
    cells: dict[str, Cell] = {}
    for axes in grids:
        for choice in choices(axes, config, model):
            cell = make_cell(choice, config, seed)
            cells.setdefault(cell.id, cell)
    return list(cells.values())


def axes_of(grid: Mapping[str, Any], config: Mapping[str, Any], model: Model) -> Axes:
    """A list of values for each axis, with defaults for the structural ones."""
    sets = mapping("parameter_sets", config["parameter_sets"])
    defaults = {"parameter_set": list(sets)} if sets else {}
    axes = {name: axis_values(name, given) for name, given in (defaults | dict(grid)).items()}
    axes.setdefault("start", ["data"])
    axes.setdefault("estimator", [model.default_estimator])
    for name in axes.get("parameter_set", []):
        one_of("parameter set", name, sets)
    for role, section in [
        ("start", "starts"),
        ("estimator", "estimators"),
        ("fit_model", "models"),
    ]:
        for name in axes.get(role, []):
            one_of(role, name, config[section])
    return axes


def pairings(axes: Axes, config: Mapping[str, Any], model: Model) -> Iterator[Axes]:
    """The grid for each start and estimator: an option is an axis only where something has it."""
    for start, estimator in itertools.product(axes["start"], axes["estimator"]):
        specs = [config["model"], config["starts"][start], config["estimators"][estimator]]
        usable = {*STRUCTURE, *model.parameters, *itertools.chain(*map(option_defaults, specs))}
        narrowed = axes | {"start": [start], "estimator": [estimator]}
        yield {name: values for name, values in narrowed.items() if name in usable}


def size_of(axes: Axes, config: Mapping[str, Any], model: Model) -> int:
    return sum(math.prod(map(len, grid.values())) for grid in pairings(axes, config, model))


def choices(axes: Axes, config: Mapping[str, Any], model: Model) -> Iterator[dict[str, Any]]:
    for grid in pairings(axes, config, model):
        for values in itertools.product(*grid.values()):
            yield dict(zip(grid, values, strict=True))


def make_cell(choice: Mapping[str, Any], config: Mapping[str, Any], seed: int) -> Cell:
    """The checked cell for one value of each axis."""
    model_spec = with_options(config["model"], choice)
    start = with_options(config["starts"][choice["start"]], choice)
    estimator = with_options(config["estimators"][choice["estimator"]], choice)
    fit_model = config["models"][choice["fit_model"]] if "fit_model" in choice else None
    model: Model = built(model_spec)
    fitted: Model = built(fit_model or model_spec)
    if not fitted.can_fit(model):
        raise InputError(
            f"{choice['fit_model']} cannot be fitted to paths of {type(model).__name__}"
        )
    if fit_model and model.is_same_as(fitted):
        fit_model, fitted = None, model
    truth, varied = true_parameters(choice, config, model)

    if ("sample_size" in choice) == ("duration" in choice):
        raise InputError("the grid needs either sample_size or duration, and not both")
    size = duration = None
    if "duration" in choice:
        duration = positive("duration", choice["duration"])
        model.check_duration(truth, duration)
    else:
        size = whole("sample_size", choice["sample_size"], high=MAX_EVENTS)
    for component in (built(start), built(estimator)):
        getattr(component, "check", lambda model: None)(fitted)
    if fit_model and needs_start(built(estimator)) and getattr(built(start), "uses_truth", False):
        raise InputError(
            f"the start {choice['start']} needs true values, and {choice['fit_model']} has none"
        )

    shown = {name: (truth | dict(start)).get(name, math.nan) for name in model.standing_axes}
    shown |= {name: truth[name] for name in varied}
    labels = {name: label(value) for name, value in (dict(choice) | shown).items()}
    derived = model.derived(truth)
    return Cell(
        seed,
        model_spec,
        truth,
        derived,
        size,
        duration,
        fit_model,
        "fit_model" in choice,
        start,
        estimator,
        labels,
    )


def true_parameters(
    choice: Mapping[str, Any], config: Mapping[str, Any], model: Model
) -> tuple[dict[str, float], list[str]]:
    """The cell's true parameters, and which of them are axes."""
    name = choice.get("parameter_set")
    base = mapping(f"parameter_sets.{name}", config["parameter_sets"][name]) if name else {}
    varied = {key: value for key, value in choice.items() if key in model.parameters}
    try:
        params, referenced = resolve_multiples(model.flattened(base) | varied)
        truth = model.named(model.point(params))
        model.check(truth)
    except InputError as error:
        where = {"parameter_set": name} | varied if name else varied
        described = ", ".join(f"{key} = {value}" for key, value in where.items())
        raise InputError(f"{error} (in {described or 'the grid'})") from error
    return truth, [*varied, *referenced]


def with_options(spec: Spec, choice: Mapping[str, Any]) -> Spec:
    return dict(spec) | {name: choice[name] for name in option_defaults(spec) if name in choice}


def label(value: Any) -> Label:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    return json.dumps(value)


def mapping(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        raise InputError(f"{name} must map names (in quotes, if numbers) to values, not {value!r}")
    return value
