"""Write every estimate as one row, with the grid's axes, for R, Stata or pandas.

examples:
  hawkes-study export results/table1 estimates.csv
  hawkes-study export results/figure4 estimates.parquet --derived
  hawkes-study export results/figure4 bfgs.dta --where estimator=bfgs
"""

import argparse
from pathlib import Path

from hawkes_study.cli.table import add_selection, selected_results
from hawkes_study.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="ending in .csv, .parquet or .dta")
    add(
        "--derived", action="store_true", help="add derived quantities, such as the branching ratio"
    )


def main(options: argparse.Namespace) -> int:
    from hawkes_study.report.export import export

    file, rows = export(selected_results(options), options.file, options.derived)
    print(f"Wrote {counted(rows, 'row')} to {file}")
    return 0
