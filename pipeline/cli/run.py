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
from pathlib import Path
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError
from hawkes_study.components import shipped_names
from hawkes_study.terminal import say

if TYPE_CHECKING:
    from hawkes_study.config.plan import Plan

TRUST_HELP = "run the code that came inside a result folder which another account made"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides, or one YAML file")
    add("-c", "--cfg", choices=["job"], help="print the resolved config, and stop")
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
    add("--trust", action="store_true", help=TRUST_HELP)
    groups = ("study", "model", "cluster", "start", "estimator")
    listed = "\n".join(f"  {group}: {', '.join(shipped_names(group))}" for group in groups)
    parser.epilog = f"config groups:\n{listed}"


def main(options: argparse.Namespace) -> int:
    from hawkes_study.config.compose import to_yaml
    from hawkes_study.config.overrides import jobs, parse
    from hawkes_study.config.plan import Request

    file, arguments = split_file(options)
    overrides = jobs(arguments) if options.multirun else {"": parse(arguments)}
    requests = [Request(file, job, options.config_dir, folder) for folder, job in overrides.items()]
    if options.cfg:
        print("---\n".join(to_yaml(request.config()[0]) for request in requests), end="")
        return 0
    plans = [request.plan(options.trust) for request in requests]
    return describe(plans) if options.dry_run else run(plans)


def describe(plans: "list[Plan]") -> int:
    """For `--dry-run`: say what each plan would compute, and print its job script."""
    for plan in plans:
        plan.cluster.check_memory(plan.memory_needed)
        say(f"{plan.study}, into {plan.output}")
        print(plan.cluster.job_script(), end="")
    return 0


def run(plans: "list[Plan]") -> int:
    from hawkes_study.run import execute

    status = 0
    for plan in plans:
        finished = execute(plan)
        print(finished.summary)
        if finished.errors:
            say(f"error: {finished.errors}")
            status = 1
    return status


def split_file(options: argparse.Namespace) -> tuple[Path | None, list[str]]:
    """The config file among the arguments, if there is one, and the overrides."""
    like_files = [a for a in options.overrides if a.lower().endswith((".yaml", ".yml"))]
    named = [argument for argument in like_files if Path(argument).is_file()]
    for argument in like_files:
        if argument not in named and "=" not in argument:
            raise InputError(f"there is no file {argument}")
    overrides = [argument for argument in options.overrides if argument not in named]
    if options.config_name:
        name = f"{options.config_name.removesuffix('.yaml')}.yaml"
        named.append((options.config_dir or Path()) / name)
    if len(named) > 1:
        raise InputError(f"give one config file, not {' and '.join(map(str, named))}")
    return (Path(named[0]) if named else None), overrides
