"""Run a study: plan it, compute what its store lacks, and report."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hawkes_study.cluster.existing import Connected
from hawkes_study.config.plan import Plan, load_plan
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.study.modules import install
from hawkes_study.study.targets import build_cached

if TYPE_CHECKING:
    import xarray as xr
    from distributed import Client


@dataclass(frozen=True)
class Finished:
    results: xr.Dataset
    summary: str
    errors: str  # empty unless some replications ended in an error


def run_study(
    study: str | PathLike[str] | Mapping[str, Any] = "laptop",
    overrides: Sequence[str] | Mapping[str, Any] = (),
    config_dir: str | PathLike[str] | None = None,
    client: Client | None = None,
    trust: bool = False,
) -> xr.Dataset:
    """Run a study, or finish one that was begun, and write its tables and figures.

    Results that the output folder already holds are not computed again. If replications end in
    an error, it warns, and the next call retries them.

    Args:
        study: A shipped study's name, a YAML file, or a dict with the same keys. In a dict, a
            model, start, estimator or statistic may be the object itself.
        overrides: `KEY=VALUE` texts as on the command line, or a dict such as ``{"seed": 7}``.
        config_dir: A folder of your own configs and modules.
        client: A Dask client, which takes the place of the config's cluster and is left open.
        trust: Whether to run code that came inside somebody else's result folder.

    Returns:
        The results, as `open_results` gives them.

    Raises:
        InputError: If the study is not valid. It is checked before any work starts.

    Example:
        A shorter Table 1::

            results = hs.run_study("table1", {"replications": 100, "output": "short"})
            hs.accuracy_table(results)
    """
    try:
        plan = load_plan(study, overrides, Path(config_dir) if config_dir else None, trust)
        finished = execute(replace(plan, cluster=Connected(client)) if client else plan)
    finally:
        install({})  # the caller's session goes on with its own modules
    if finished.errors:
        warnings.warn(finished.errors, RuntimeWarning, stacklevel=2)
    return finished.results


def execute(plan: Plan) -> Finished:
    """Complete the plan's store, and write its tables and figures.

    Importing the libraries takes longer than a small study. So they are imported late, while the
    workers start or compute.
    """
    with ExitStack() as stack:
        stack.enter_context(plan.cluster.warming_up(_workers_imports(plan)))

        from hawkes_study.completion import Completion
        from hawkes_study.folder import locked, writing_to

        plan.cluster.check_memory(plan.memory_needed)
        stack.enter_context(locked(plan.output))
        with ThreadPoolExecutor(1) as background:
            errors = Completion(plan, lambda: background.submit(_import_report)).complete()

        from hawkes_study.report.files import write_report
        from hawkes_study.store.read import open_results

        results = open_results(plan.output)
        with writing_to(plan.output):
            return Finished(results, write_report(results, plan.output), errors)


def _workers_imports(plan: Plan) -> list[str]:
    is_compiled = isinstance(build_cached("model", plan.study.cells[0].scenario.model), HawkesModel)
    return ["hawkes_study.runner.sandboxed", *["hawkes_study.runner.warm_numba"] * is_compiled]


def _import_report() -> None:
    import_module("hawkes_study.report.files")
    import_module("dask.array")  # which xarray imports to open a store
