"""Compute one replication again, save its path, and confirm the stored result.

The exit status is 1 if the results differ, or if the replication raises: then with its traceback.
"""

import argparse
from pathlib import Path

from hawkes_study.cli.run import TRUST_HELP


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the study's output")
    add("cell", type=int, metavar="CELL", help="as in the `cell` column of its tables")
    add("replication", type=int, metavar="REPLICATION", help="counted from 0")
    add("--output", type=Path, help="the folder for the path; by default DIR/replays")
    add("--trust", action="store_true", help=TRUST_HELP)


def main(options: argparse.Namespace) -> int:
    from hawkes_study.replay import replay

    place = options.folder, options.cell, options.replication
    return 0 if replay(*place, options.output, options.trust) else 1
