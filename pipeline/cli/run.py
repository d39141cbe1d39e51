"""Run a study, and write its tables and figures.

examples:
  hawkes-study run
  hawkes-study run study=table1 seed=7 output=DIR
  hawkes-study run study=figure4 replications=100 'grid.beta0=[20,2000]' cluster.workers=2
  hawkes-study run --multirun study=table1 seed=1,2,3
  hawkes-study run --config-dir my_conf study=mine
  hawkes-study run DIR/config.yaml output=AGAIN
  hawkes-study run study=figure4 cluster=slurm cluster.jobs=20 --dry-run

The same command again computes only what is missing. The exit status is 1 if replications ended
in an error, and 2 for bad input.
"""

import argparse
import gc
import sys
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError

if TYPE_CHECKING:
    from hawkes_study.plan.plan import Plan


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides, or one YAML file")
    add("-c", "--cfg", choices=["job"], help="print the resolved config, and stop")
    add("--resolve", action="store_true", help="as in Hydra's `--cfg job --resolve`; implied")
    add("--dry-run", action="store_true", help="check the study, print any job script, and stop")
    add("-m", "--multirun", action="store_true", help="run each combination of a,b,c values")
    add(
        "-cd",
        "--config-dir",
        "-cp",
        "--config-path",
        type=Path,
        help="a folder of your own configs",
    )
    add("-cn", "--config-name", help="a whole config in that folder, such as a run's config.yaml")
    conf = files("hawkes_study.conf")
    groups = {
        group: sorted(entry.name.removesuffix(".yaml") for entry in (conf / group).iterdir())
        for group in ("study", "model", "cluster", "start", "estimator")
    }
    listed = "\n".join(f"  {group}: {', '.join(names)}" for group, names in groups.items())
    parser.epilog = f"config groups:\n{listed}"


def main(options: argparse.Namespace) -> int:
    from omegaconf import OmegaConf

    from hawkes_study.plan.compose import compose
    from hawkes_study.plan.plan import config_folders, plan_study
    from hawkes_study.plan.sweep import jobs

    file, overrides = split_file(options)
    configs = []
    for folder, job in (jobs(overrides) if options.multirun else {"": overrides}).items():
        config = compose(job, options.config_dir, file)
        if folder:
            config["output"] = f"{config['output']}/{folder}"
        configs.append(config)
    if options.cfg:
        print("---\n".join(OmegaConf.to_yaml(config) for config in configs), end="")
        return 0
    plans = [plan_study(config, config_folders(options.config_dir, file)) for config in configs]
    return describe(plans) if options.dry_run else run(plans)


def describe(plans: "list[Plan]") -> int:
    from hawkes_study.components import build

    for plan in plans:
        print(f"{plan}, into {plan.output}", file=sys.stderr)
        if job_script := getattr(build(plan.cluster), "job_script", None):
            print(job_script(), end="")
    return 0


def run(plans: "list[Plan]") -> int:
    from hawkes_study.components import target
    from hawkes_study.runner import local
    from hawkes_study.runner.signals import Terminated

    if target(plans[0].cluster) is local.local_cluster:
        local.warm_up()  # the workers' imports overlap with the next line's

    from hawkes_study.study import execute

    gc.freeze()  # collecting among the imports' objects would slow the run and its exit
    status = 0
    for plan in plans:
        try:
            outcome = execute(plan)
        except KeyboardInterrupt as stop:
            print("stopped: finished work is kept, and the same command goes on", file=sys.stderr)
            return 128 + int(stop.args[0]) if isinstance(stop, Terminated) else 130
        print(outcome.summary)
        if outcome.errors:
            print(f"error: {outcome.errors}", file=sys.stderr)
            status = 1
    return status


def split_file(options: argparse.Namespace) -> tuple[Path | None, list[str]]:
    """The config file among the arguments, if there is one, and the overrides."""
    named = [a for a in options.overrides if a.endswith((".yaml", ".yml")) and Path(a).is_file()]
    overrides = [argument for argument in options.overrides if argument not in named]
    if options.config_name:
        name = f"{options.config_name.removesuffix('.yaml')}.yaml"
        named.append((options.config_dir or Path()) / name)
    if stray := next((o for o in overrides if "=" not in o and not o.startswith("~")), None):
        raise InputError(f"{stray!r} is neither a YAML file nor KEY=VALUE, such as study={stray}")
    if len(named) > 1:
        raise InputError(f"give one config file, not {' and '.join(map(str, named))}")
    return (Path(named[0]) if named else None), overrides
