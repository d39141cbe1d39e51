"""Fit the model to real quotes, and write the study that bootstraps the fit.

examples:
  hawkes-study calibrate quotes.csv --output DIR
  hawkes-study calibrate taq.csv.gz --symbol IBM,GE --exchange N,P --output DIR
  hawkes-study calibrate AMZN_*_message_1.csv AMZN_*_orderbook_1.csv --output DIR
  hawkes-study calibrate mbp-1.parquet --timezone America/New_York --output DIR
  hawkes-study calibrate quotes.csv --rolling 3min --step 1min --output DIR
  hawkes-study calibrate quotes.csv --scales 3 --bins 11 --extended --output DIR
  hawkes-study calibrate no_header.csv --columns time,bid,,ask --blank-side unchanged --output DIR
  hawkes-study calibrate taq/*.csv.gz cluster=slurm cluster.jobs=20 --output DIR

The same command again fits only the files that are new or changed. The exit status is 1 if some
files or days failed, and 2 if none could be fitted.
"""

import argparse
import re
from dataclasses import fields
from pathlib import Path

from hawkes_study.calibration.settings import Settings

OVERRIDE = re.compile(r"[+~]*[\w.]+=|~cluster")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "quotes",
        nargs="+",
        metavar="QUOTES",
        help="CSV, Parquet or LOBSTER files, and any cluster=NAME and cluster.KEY=VALUE",
    )
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the result folder")
    add("--config-dir", type=Path, metavar="DIR", help="a folder of your own cluster configs")
    for option in fields(Settings):
        flag, meaning = f"--{option.name.replace('_', '-')}", option.metadata["help"]
        if option.metadata["type"] is bool:
            add(flag, action="store_true", help=meaning)
            continue
        default = "" if option.default is None else f" (default: {option.default})"
        add(
            flag,
            action="append" if option.name == "restrict" else "store",
            type=option.metadata["type"],
            default=option.default,
            metavar=option.name.rpartition("_")[2].upper(),
            help=meaning.replace("%", "%%") + default,
        )


def main(options: argparse.Namespace) -> int:
    settings = {option.name: getattr(options, option.name) for option in fields(Settings)}
    Settings(**settings)  # a bad option is reported before the slow imports

    from hawkes_study.calibration.calibration import calibrate

    # A file may be named like date=2018-01-02/quotes.parquet.
    overrides = [a for a in options.quotes if OVERRIDE.match(a) and not Path(a).exists()]
    files = [argument for argument in options.quotes if argument not in overrides]
    cluster = None
    if overrides:
        from hawkes_study.calibration.dispatch import configured_cluster
        from hawkes_study.config.overrides import parse

        cluster = configured_cluster(parse(overrides), options.config_dir)
    calibration = calibrate(files, options.output, cluster=cluster, **settings)
    print(calibration.summary(options.output))
    return 1 if calibration.failures else 0
