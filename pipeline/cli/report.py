"""Write a study's tables, figures and report.html again, without refitting.

It works during a run and on an unfinished study, over the replications that are done.

examples:
  hawkes-study report results/table1
  hawkes-study report results/figure4 --threshold 0.1 --confidence 0.9 --output strict
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a study's result folder")
    add_settings(parser)
    add("-o", "--output", type=Path, metavar="DIR", help="write here, not beside the store")


def add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--threshold",
        "--success-threshold",
        type=float,
        help="a fit succeeds if its root mean square relative error is under this (default: the "
        "study's)",
    )
    add(
        "--confidence",
        type=float,
        help="the level of intervals, such as 0.9; tests are at 1 less it (default: the study's)",
    )
    add(
        "--tolerance",
        type=float,
        help="a fit this close to the maximum log-likelihood has reached it (default: 0.01)",
    )


def settings_of(options: argparse.Namespace) -> dict[str, float | None]:
    return {
        "success_threshold": options.threshold,
        "confidence": options.confidence,
        "tolerance": options.tolerance,
    }


def main(options: argparse.Namespace) -> int:
    from hawkes_study.folder import take_over_version1
    from hawkes_study.report.files import write_report
    from hawkes_study.store.read import open_results, store_in

    store = store_in(options.folder)
    results = open_results(store)
    if options.output is None:
        take_over_version1(store.parent)
    folder = (options.output or store.parent).expanduser()
    print(write_report(results, folder, **settings_of(options)))
    return 0
