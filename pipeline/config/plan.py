"""A study with where and how to run it, checked in full before any work starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from hawkes_study.checks import InputError, number, one_of, positive, whole
from hawkes_study.cluster.base import Cluster, cluster_from
from hawkes_study.config.compose import Config, compose
from hawkes_study.config.grid import cells_of
from hawkes_study.config.overrides import Override, from_mapping, parse
from hawkes_study.config.python_values import PythonValues
from hawkes_study.config.result_folder import require_trusted
from hawkes_study.config.statistics import statistics_of
from hawkes_study.models import for_study
from hawkes_study.study.definition import Scenario, Study
from hawkes_study.study.modules import Modules, install, read_modules, targets_in
from hawkes_study.study.targets import build_cached

MAX_ESTIMATES = 2_000_000_000  # about 35 GB with their standard errors
PROCESS_MEMORY = 250 * 2**20  # bytes that a worker needs before its first path
OPTIONAL_KEYS = ("time_limit",)
KEYS = (
    *("name", "output", "seed", "replications", "paths_per_task", "success_threshold"),
    *("confidence", "parameter_sets", "grid", "parts", "model", "cluster"),
    *("starts", "estimators", "models"),
    *("restrictions", "tests", "intervals", "bootstrap_draws", "statistics"),
    *OPTIONAL_KEYS,
)


@dataclass(frozen=True)
class Plan:
    study: Study
    output: Path
    cluster: Cluster
    paths_per_task: int
    time_limit: float | None
    memory_needed: int  # bytes on each core
    config: Mapping[str, Any]  # enough to make this plan again


@dataclass(frozen=True)
class Request:
    """What the user has asked for. It can be composed without running any of their code."""

    source: Path | Mapping[str, Any] | None  # None for a study that is chosen by name
    overrides: Sequence[Override]
    config_dir: Path | None = None
    subfolder: str = ""  # of the output, for a job of a multirun

    def config(self) -> tuple[Config, Modules]:
        """The resolved config, and the pickled modules of any objects that were given in Python."""
        values = PythonValues()
        source = values.plain("", self.source) if isinstance(self.source, Mapping) else self.source
        overrides = [replace(o, value=values.plain(o.key, o.value)) for o in self.overrides]
        overrides += [Override(key, spec) for key, spec in values.definitions.items()]
        config = compose(overrides, self.config_dir, source)
        if any(name.startswith("__main__.") for name in targets_in(config)):
            config = values.plain("", config)
        if self.subfolder:
            config["output"] = f"{config['output']}/{self.subfolder}"
        return config, values.modules

    def plan(self, trust: bool = False) -> Plan:
        """Check the whole request, and load the user's modules that it names."""
        config, pickled = self.config()
        for key in config:
            one_of("key", key, KEYS)
        if missing := [k for k in KEYS if config.get(k) in (None, "") and k not in OPTIONAL_KEYS]:
            raise InputError(f"the config needs a value for {', '.join(missing)}")
        beside = self.source.parent if isinstance(self.source, Path) else None
        folders = [folder for folder in (beside, self.config_dir) if folder]
        searched = [*folders, Path()] if isinstance(self.source, Mapping) else folders
        modules = read_modules(config, searched, pickled)
        if not trust:
            chose_cluster = any(override.key == "cluster" for override in self.overrides)
            require_trusted(modules, config, folders, chose_cluster)
        install(modules)
        return _plan(config, modules)


def load_plan(
    study: str | PathLike[str] | Mapping[str, Any] = "laptop",
    overrides: Sequence[str] | Mapping[str, Any] = (),
    config_dir: Path | None = None,
    trust: bool = False,
) -> Plan:
    """The checked plan, from the arguments of `run_study`."""
    if isinstance(overrides, str):
        raise InputError(f"overrides must be a list or a dict, such as [{overrides!r}]")
    parsed = from_mapping(overrides) if isinstance(overrides, Mapping) else parse(overrides)
    if isinstance(study, Mapping):
        return Request(study, parsed, config_dir).plan(trust)
    if Path(study).suffix.lower() in (".yaml", ".yml"):
        return Request(Path(study).expanduser(), parsed, config_dir).plan(trust)
    return Request(None, [Override("study", str(study)), *parsed], config_dir).plan(trust)


def _plan(config: Config, modules: Modules) -> Plan:
    limit = config.get("time_limit")
    time_limit = None if limit is None else positive("time_limit", limit)
    paths_per_task = whole("paths_per_task", config["paths_per_task"])
    cluster = cluster_from(config["cluster"])
    study = _study(config, modules)
    output = Path(str(config["output"])).expanduser()
    return Plan(study, output, cluster, paths_per_task, time_limit, _memory(study), config)


def _study(config: Config, modules: Modules) -> Study:
    replications = whole("replications", config["replications"])
    threshold = positive("success_threshold", config["success_threshold"])
    confidence = number("confidence", config["confidence"], 0.5, 0.999999)
    cells = cells_of(config, whole("seed", config["seed"], low=0))
    specs = {id(cell.fitted_model): cell.fitted_model for cell in cells}
    models = dict.fromkeys(build_cached("model", spec) for spec in specs.values())
    parameters = tuple(dict.fromkeys(name for model in models for name in model.parameters))
    if len(cells) * replications * len(parameters) > MAX_ESTIMATES:
        raise InputError(
            f"the grid is too large to store: {len(cells):,} cells x {replications:,} replications "
            f"x {len(parameters)} parameters is more than {MAX_ESTIMATES:,} estimates"
        )
    return Study(
        name=str(config["name"]),
        cells=tuple(cells),
        statistics=statistics_of(config, cells),
        replications=replications,
        success_threshold=threshold,
        confidence=confidence,
        parameters=parameters,
        quantities=tuple(dict.fromkeys(name for model in models for name in model.quantities)),
        modules=modules,
    )


def _memory(study: Study) -> int:
    """The bytes that a worker needs for the study's largest replication.

    A path keeps a likelihood for each model and clock with which it is fitted.
    """
    models: dict[Scenario, set[tuple[int, float]]] = {}
    for cell in study.cells:
        use = id(build_cached("model", cell.fitted_model)), cell.method.resolution
        models.setdefault(cell.scenario, set()).add(use)
    return PROCESS_MEMORY + max(
        (len(fitted) + bool(study.statistics))  # a statistic may simulate and fit one more path
        * for_study.memory_needed(
            build_cached("model", s.model), s.truth, s.sample_size, s.duration
        )
        for s, fitted in models.items()
    )
