"""Fit the model to real quotes, and write the study that bootstraps the fit.

examples:
  hawkes-study calibrate quotes.csv --output DIR
  hawkes-study calibrate taq.csv.gz --symbol IBM --exchange N --output DIR
  hawkes-study calibrate AMZN_*_message_1.csv AMZN_*_orderbook_1.csv --output DIR
  hawkes-study calibrate mbp-1.parquet --timezone America/New_York --output DIR
"""

import argparse
from dataclasses import fields
from pathlib import Path

from hawkes_study.calibration.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("quotes", nargs="+", type=Path, metavar="QUOTES", help="CSV, Parquet or LOBSTER files")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the result folder")
    for option in fields(Settings):
        default = "" if option.default is None else f" (default: {option.default})"
        add(
            f"--{option.name.replace('_', '-')}",
            type=option.metadata["type"],
            default=option.default,
            metavar=option.name.rpartition("_")[2].upper(),
            help=option.metadata["help"].replace("%", "%%") + default,
        )


def main(options: argparse.Namespace) -> int:
    settings = {option.name: getattr(options, option.name) for option in fields(Settings)}
    Settings(**settings)  # a bad option is reported before the slow imports

    from hawkes_study.calibration.calibration import calibrate

    print(calibrate(options.quotes, options.output, **settings).summary(options.output))
    return 0
