"""A study, checked in full before any work starts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hawkes_study.checks import InputError, number, one_of, positive, whole
from hawkes_study.components import Spec, build, built
from hawkes_study.plan.cell import Cell
from hawkes_study.plan.grid import cells_of
from hawkes_study.plan.modules import Modules, install, read_modules

MAX_ESTIMATES = 2_000_000_000  # about 35 GB with their standard errors
KEYS = (
    *("name", "output", "seed", "replications", "paths_per_task", "success_threshold"),
    *("confidence", "parameter_sets", "grid", "parts", "model", "cluster"),
    *("starts", "estimators", "models"),
)


@dataclass(frozen=True)
class Plan:
    name: str
    output: Path
    replications: int
    paths_per_task: int
    success_threshold: float
    confidence: float
    cluster: Spec
    cells: tuple[Cell, ...]
    parameters: tuple[str, ...]  # of every fitted model
    quantities: tuple[str, ...]  # derived from them
    config: Mapping[str, Any]  # enough to make this plan again
    modules: Modules  # the user's own

    def __str__(self) -> str:
        return f"{self.name}: {len(self.cells):,} cells x {self.replications:,} replications"


def plan_study(config: Mapping[str, Any], folders: Iterable[Path] = ()) -> Plan:
    """`folders` are those of the user's config files, where their modules may be."""
    for key in config:
        one_of("key", key, KEYS)
    if missing := [key for key in KEYS if config.get(key) in (None, "")]:
        raise InputError(f"the config needs a value for {', '.join(missing)}")
    replications = whole("replications", config["replications"])
    paths_per_task = whole("paths_per_task", config["paths_per_task"])
    threshold = positive("success_threshold", config["success_threshold"])
    confidence = number("confidence", config["confidence"], 0.5, 0.999999)
    modules = read_modules(config, folders)
    install(modules)
    build(config["cluster"])
    cells = cells_of(config, whole("seed", config["seed"], low=0))

    models = dict.fromkeys(built(cell.fit_model or cell.model) for cell in cells)
    parameters = tuple(dict.fromkeys(name for model in models for name in model.parameters))
    quantities = tuple(dict.fromkeys(name for model in models for name in model.quantities))
    if len(cells) * replications * len(parameters) > MAX_ESTIMATES:
        raise InputError(
            f"the grid is too large to store: {len(cells):,} cells x {replications:,} replications "
            f"x {len(parameters)} parameters is more than {MAX_ESTIMATES:,} estimates"
        )
    return Plan(
        name=str(config["name"]),
        output=Path(str(config["output"])).expanduser(),
        replications=replications,
        paths_per_task=paths_per_task,
        success_threshold=threshold,
        confidence=confidence,
        cluster=config["cluster"],
        cells=tuple(cells),
        parameters=parameters,
        quantities=quantities,
        config=config,
        modules=modules,
    )


def config_folders(config_dir: Path | None, file: Path | None) -> list[Path]:
    return [folder for folder in (file and file.parent, config_dir) if folder]
