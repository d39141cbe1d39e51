"""Run a study: plan it, compute what its store lacks, and report."""

import shlex
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import xarray as xr
from distributed import Client

from hawkes_study.components import build
from hawkes_study.plan.compose import compose
from hawkes_study.plan.modules import install
from hawkes_study.plan.plan import Plan, config_folders, plan_study
from hawkes_study.report.files import OPTIONAL_FILES, write_report
from hawkes_study.runner.progress import progress, say
from hawkes_study.runner.schedule import run_tasks
from hawkes_study.runner.signals import interruptible
from hawkes_study.runner.tasks import fits_in
from hawkes_study.store.folder import locked, save_config, set_aside, writing_to
from hawkes_study.store.provenance import code_of
from hawkes_study.store.read import open_results
from hawkes_study.store.variables import Block, Status
from hawkes_study.store.write import Store

OUTPUTS = ("table.csv", "table.md", "table.tex", "convergence.csv", "report.html", *OPTIONAL_FILES)


@dataclass(frozen=True)
class Outcome:
    summary: str
    errors: str  # empty unless some replications ended in an error


def run_study(
    study: str | PathLike[str] = "laptop",
    overrides: Sequence[str] = (),
    config_dir: str | PathLike[str] | None = None,
    client: Client | None = None,
) -> xr.Dataset:
    """Run a study, given by name or as a YAML file, with overrides as on the command line.

    A Dask `client` takes the place of the config's cluster, and is left open.
    """
    file = Path(study) if Path(study).suffix in (".yaml", ".yml") else None
    chosen = [] if file else [f"study={study}"]
    folder = Path(config_dir) if config_dir else None
    plan = plan_study(compose([*chosen, *overrides], folder, file), config_folders(folder, file))
    if errors := execute(plan, client).errors:
        warnings.warn(errors, RuntimeWarning, stacklevel=2)
    return open_results(plan.output)


def execute(plan: Plan, client: Client | None = None) -> Outcome:
    """Complete the plan's store, and write its tables and figures."""
    install(plan.modules)
    with interruptible(), locked(plan.output):
        with writing_to(plan.output):
            store = Store(plan)
            store.require_space()
            if damaged := store.mend():
                say(f"found damage in {damaged:,} of the store's chunks: those are computed again")
            unfinished = store.unfinished()
            fits = fits_in(unfinished)
            keep_earlier_outputs(plan, store)
            store.grow()
            save_config(plan)
        say(f"{plan}, {fits:,} to compute")
        errors = compute(plan, store, unfinished, fits, client) if fits else ""
        with writing_to(plan.output):
            return Outcome(write_report(open_results(plan.output), plan.output), errors)


def keep_earlier_outputs(plan: Plan, store: Store) -> None:
    before = store.before
    if not before.runs or before.study == store.catalogue.study:
        return
    if left_out := len(set(before.study.get("cells", ())) - set(store.positions)):
        same_code = code_of(before.runs[-1]) == code_of(store.catalogue.runs[-1])
        say(
            f"{left_out:,} cells of the last run were made with other "
            f"{'settings' if same_code else 'code'}: they stay in the store, but not in the tables"
        )
    place = set_aside(plan.output, OUTPUTS, before.runs[-1]["config"])
    say(f"the earlier config, tables and figures are kept in {place}")


def compute(
    plan: Plan,
    store: Store,
    unfinished: Mapping[int, Sequence[range]],
    fits: int,
    client: Client | None,
) -> str:
    """Returns a message about errors, if there were any."""
    errors, example = 0, ""

    def keep(blocks: list[Block]) -> None:
        nonlocal errors, example
        with writing_to(plan.output):
            store.write(blocks)
        advance(sum(map(len, blocks)))
        for block in blocks:
            for replication, cause in block.messages.items():
                if block.values["status"][replication - block.first] == Status.ERROR:
                    errors += 1
                    example = example or (
                        f"{cause}\nFor its traceback: hawkes-study replay "
                        f"{shlex.quote(str(plan.output))} {block.cell} {replication}"
                    )

    cluster = nullcontext(client) if client else build(plan.cluster)
    with cluster as connected, progress(fits) as advance:
        run_tasks(connected, plan, unfinished, keep)
    if not errors:
        return ""
    return (
        f"{errors:,} replications ended in an error, and the next run retries them. One: {example}"
    )
