"""Cross a grid's axes into checked cells."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from hawkes_study.checks import InputError, one_of, positive, whole
from hawkes_study.components import built
from hawkes_study.models.for_study import check_length, checked_truth, flattened
from hawkes_study.models.model import MAX_EVENTS, Model
from hawkes_study.plan.axes import MAX_CELLS, axis_values, resolve_multiples, stored_name
from hawkes_study.plan.cell import Cell, Label
from hawkes_study.plan.lineup import SECTIONS, STRUCTURE, Axes, Lineup, lineups
from hawkes_study.starts import uses_truth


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
        # A part's option may rightly fall idle where `grid` replaces its start or estimator.
        as_written = axes | {
            role: axis_values(role, part[role]) for role in SECTIONS if role in part
        }
        require_used(part, [*lineups(axes, config), *lineups(as_written, config)])
    if (count := sum(math.prod(map(len, lineup.axes.values())) for lineup in found)) > MAX_CELLS:
        raise InputError(f"the grid has {count:,} cells, and a study can store {MAX_CELLS:,}")
    marks_truth = any(uses_truth(start) for lineup in found for start in lineup.starts())
    cells: dict[str, Cell] = {}
    for lineup in found:
        for choice in choices(lineup.axes):
            cell = make_cell(lineup, choice, config, seed, marks_truth)
            cells.setdefault(cell.id, cell)
    return list(cells.values())


def require_used(grid: Mapping[str, Any], users: list[Lineup]) -> None:
    known = dict.fromkeys(name for lineup in users for name in lineup.usable)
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
    for values in itertools.product(*axes.values()):
        yield dict(zip(axes, values, strict=True))


def make_cell(
    lineup: Lineup,
    choice: Mapping[str, Any],
    config: Mapping[str, Any],
    seed: int,
    marks_truth: bool,
) -> Cell:
    """The checked cell for one value of each axis."""
    specs = lineup.checked(choice)
    model: Model = built(specs["model"])
    truth, varied = true_parameters(choice, config, model)

    if ("sample_size" in choice) == ("duration" in choice):
        raise InputError("the grid needs either sample_size or duration, and not both")
    size = duration = None
    if "duration" in choice:
        duration = positive("duration", choice["duration"])
    else:
        size = whole("sample_size", choice["sample_size"], high=MAX_EVENTS)
    check_length(model, truth, size, duration)

    settings = {**specs.get("around", {}), **specs["start"], **truth}
    shown = {name: settings.get(name, math.nan) for name in model.always_reported_axes}
    shown |= {name: truth[name] for name in varied}
    labels = {stored_name(name): label(value) for name, value in (dict(choice) | shown).items()}
    if marks_truth:
        labels["uses_truth"] = "yes" if uses_truth(built(specs["start"])) else "no"
    return Cell(
        seed=seed,
        model=specs["model"],
        truth=truth,
        derived=model.derived(truth),
        sample_size=size,
        duration=duration,
        fit_model=specs.get("fit_model"),
        tests_residuals="fit_model" in choice,
        start=specs["start"],
        estimator=specs["estimator"],
        axes=labels,
    )


def true_parameters(
    choice: Mapping[str, Any], config: Mapping[str, Any], model: Model
) -> tuple[dict[str, float], list[str]]:
    """The cell's true parameters, and which of them are axes."""
    name = choice.get("parameter_set")
    base = mapping(f"parameter_sets.{name}", config["parameter_sets"][name]) if name else {}
    varied = {k: v for k, v in choice.items() if k in model.parameters and k not in STRUCTURE}
    try:
        params, referenced = resolve_multiples(flattened(model, base) | varied)
        truth = checked_truth(model, params)
    except InputError as error:
        where = {"parameter_set": name} | varied if name else varied
        described = ", ".join(f"{key} = {value}" for key, value in where.items())
        raise InputError(f"{error} (in {described or 'the grid'})") from error
    return truth, [*varied, *(name for name in referenced if name not in STRUCTURE)]


def label(value: Any) -> Label:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    return json.dumps(value)


def mapping(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        raise InputError(f"{name} must map names (in quotes, if numbers) to values, not {value!r}")
    return value
