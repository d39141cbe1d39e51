"""Write simulated quotes to a file that `calibrate` reads.

The model, its parameters and the path's length are those of a study's cell: by default the first
parameter set of Table 1, with 10,000 events.

examples:
  hawkes-study simulate --output quotes.csv
  hawkes-study simulate --output quotes.csv grid.beta=80 model.jumps=unit --events 5000 --seed 1
  hawkes-study simulate --output quotes.parquet study=ibm --cell 3 --days 5
  hawkes-study simulate --output quotes.csv.gz DIR/study.yaml
"""

import argparse
from pathlib import Path
from typing import cast

from hawkes_study.checks import InputError, whole
from hawkes_study.cli.run import TRUST_HELP, split_file
from hawkes_study.terminal import command_line

MAX_DAYS = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides, or one YAML file")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="CSV or Parquet")
    add("--cell", type=int, default=0, help="which of the study's cells to simulate (default: 0)")
    add("--events", type=float, help="the number of events in a day")
    add("--duration", type=float, help="the seconds that a day lasts, in place of --events")
    add("--days", type=int, default=1, help="the number of days, whose seeds count up (default: 1)")
    add("--seed", type=int, help="the first day's seed (default: the study's)")
    add("--force", action="store_true", help="replace the file if it exists")
    add("--trust", action="store_true", help=TRUST_HELP)
    parser.set_defaults(config_name=None, config_dir=None)


def main(options: argparse.Namespace) -> int:
    from hawkes_study.config.overrides import parse
    from hawkes_study.config.plan import Request

    if options.output.exists() and not options.force:
        raise InputError(f"{options.output} exists: give --force to replace it")
    file, overrides = split_file(options)
    request = Request(file, parse(overrides if file else ["study=table1", *overrides]))
    cells = request.plan(options.trust).study.cells
    scenario = cells[whole("--cell", options.cell, 0, len(cells) - 1)].scenario
    size, duration = options.events, options.duration
    if size is None and duration is None:
        size, duration = scenario.sample_size, scenario.duration
    first = scenario.seed if options.seed is None else options.seed
    seeds = range(first, first + whole("--days", options.days, high=MAX_DAYS))

    from hawkes_study.calibration.synthetic import write_quotes
    from hawkes_study.models.bid_ask import BidAskHawkes
    from hawkes_study.models.model import SimulationError
    from hawkes_study.models.paths import each_path
    from hawkes_study.models.quotes import QuotePath
    from hawkes_study.study.targets import build_cached

    model = build_cached("model", scenario.model)
    if not isinstance(model, BidAskHawkes):
        raise InputError(f"{type(model).__name__} has no prices: quotes need the bid-ask model")
    try:
        drawn = (model.simulate(scenario.truth, size, seed, duration=duration) for seed in seeds)
        paths = [cast(QuotePath, path) for own in drawn for path in each_path(own)]
    except SimulationError as error:
        raise InputError(f"the simulation failed: {error}") from error
    needed = write_quotes(paths, options.output)
    settings = {
        "--model": (model.extension or model.variant, "relative"),
        "--scales": (model.scales, 1),
        "--bins": (1 if "--window" in needed else model.bins, 1),
        "--level-scale": (model.level_scale, BidAskHawkes.level_scale),
    }
    for flag, (value, default) in settings.items():
        needed += [flag, str(value)] * (value != default)
    truth = ", ".join(f"{name} = {value:g}" for name, value in scenario.truth.items())
    print(f"Wrote {sum(map(len, paths)):,} events with {truth}. To fit them, run:")
    print(command_line("calibrate", options.output, *needed, "--output", "calibration"))
    return 0
