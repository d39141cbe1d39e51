"""Run a study: plan it, compute what its store lacks, and report."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hawkes_study.cluster.existing import Connected
from hawkes_study.completion import Completion
from hawkes_study.config.plan import Plan, load_plan
from hawkes_study.folder import locked, writing_to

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
    """Run a study, or finish it, and write its tables and figures.

    Args:
        study: A shipped study's name, a YAML file, or a dict with the same keys. In a dict, a
            model, start, estimator or statistic may be the object itself.
        overrides: `KEY=VALUE` texts as on the command line, or a dict such as `{"seed": 7}`.
        config_dir: A folder of your own configs and modules.
        client: A Dask client, which takes the place of the config's cluster and is left open.
        trust: Whether to run code that came inside somebody else's result folder.

    Returns:
        The results, as `open_results` gives them.
    """
    plan = load_plan(study, overrides, Path(config_dir) if config_dir else None, trust)
    finished = execute(replace(plan, cluster=Connected(client)) if client else plan)
    if finished.errors:
        warnings.warn(finished.errors, RuntimeWarning, stacklevel=2)
    return finished.results


def execute(plan: Plan) -> Finished:
    """Complete the plan's store, and write its tables and figures."""
    plan.cluster.check_memory(plan.memory_needed)
    with locked(plan.output):
        errors = Completion(plan).complete()

        from hawkes_study.report.files import write_report
        from hawkes_study.store.read import open_results

        results = open_results(plan.output)
        with writing_to(plan.output):
            return Finished(results, write_report(results, plan.output), errors)
