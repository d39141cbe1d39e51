"""Run a study: plan it, compute what its store lacks, and report."""

import sys
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import xarray as xr
from filelock import FileLock, Timeout
from omegaconf import OmegaConf

from hawkes_study.checks import InputError
from hawkes_study.components import build, built
from hawkes_study.plan.compose import compose
from hawkes_study.plan.plan import Plan, plan_study
from hawkes_study.report.files import write_report
from hawkes_study.runner.progress import progress
from hawkes_study.runner.schedule import run_tasks, tasks_of
from hawkes_study.store.read import open_results
from hawkes_study.store.write import Store


def run_study(
    study: str | PathLike[str] = "laptop",
    overrides: Sequence[str] = (),
    config_dir: str | PathLike[str] | None = None,
) -> xr.Dataset:
    """Run a study, given by name or as a YAML file, with overrides as on the command line."""
    file = Path(study) if Path(study).suffix in (".yaml", ".yml") else None
    chosen = [] if file else [f"study={study}"]
    config = compose([*chosen, *overrides], Path(config_dir) if config_dir else None, file)
    plan = plan_study(config)
    execute(plan)
    return open_results(plan.output)


def execute(plan: Plan) -> str:
    """Complete the plan's store, write its tables and figures, and return the summary."""
    plan.output.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(plan.output / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing to {plan.output}") from None
    with lock:
        store = Store(plan)
        OmegaConf.save(dict(plan.config), plan.output / "config.yaml")
        compute(plan, store)
        return write_report(open_results(plan.output), plan.output)


def compute(plan: Plan, store: Store) -> None:
    unfinished = store.unfinished(plan.replications)
    fits = int(unfinished.sum())
    print(
        f"{plan.name}: {len(plan.cells):,} cells x {plan.replications:,} replications, "
        f"{fits:,} to compute",
        file=sys.stderr,
    )
    if not fits:
        return
    for model in {built(spec) for c in plan.cells for spec in (c.model, c.fit_model or c.model)}:
        model.prepare()
    with build(plan.cluster) as client, progress(fits) as advance:
        for blocks in run_tasks(client, tasks_of(plan, store.positions, unfinished)):
            store.write(blocks)
            advance(sum(map(len, blocks)))
