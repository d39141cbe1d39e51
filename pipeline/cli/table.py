"""Make a table for a paper, in LaTeX, Markdown or CSV.

By default it has the layout of Lee and Seo's Table 1. Nothing is averaged: an axis that varies and
that you do not place goes into the rows.

examples:
  hawkes-study table results/table1 --output table1.tex --caption "Estimates" --label tab:estimates
  hawkes-study table DIR --rows sample_size --columns estimator --measures bias,rmse --parameters mu
  hawkes-study table results/power --columns method --measures rejection_rate --mcse --digits 3
  hawkes-study table results/figure4 --where estimator=bfgs --columns sample_size --measures failed
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError, one_of
from hawkes_study.cli.report import add_settings, settings_of

if TYPE_CHECKING:
    import xarray as xr

FORMATS = {"latex": ".tex", "markdown": ".md", "csv": ".csv"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add = parser.add_argument
    places = "axes, and any of parameter, measure, method, test and statistic"
    add("--rows", default="", metavar="A,B", help=f"what goes down, from the outside in: {places}")
    add("--columns", default="", metavar="A,B", help="the same, for what goes across")
    add(
        "--measures",
        default="",
        metavar="A,B",
        help="columns of the study's CSV files (default: true,mean,std)",
    )
    add(
        "--parameters",
        default="",
        metavar="A,B",
        help="parameters or derived quantities (default: every parameter)",
    )
    add("--digits", type=int, help="decimals of every number, with rates as fractions")
    add("--mcse", action="store_true", help="add Monte Carlo standard errors in brackets")
    add("--caption", default="", help="the caption, as plain text")
    add("--label", default="", help=r"the label for LaTeX's \ref")
    where = parser.add_mutually_exclusive_group().add_argument
    where("-o", "--output", type=Path, metavar="FILE", help="ending in .tex, .md or .csv")
    where("--format", choices=FORMATS, help="print in this format, in place of plain text")
    add_settings(parser)


def main(options: argparse.Namespace) -> int:
    from hawkes_study.report.paper_table import make_table

    table = make_table(
        selected_results(options),
        rows=options.rows,
        columns=options.columns,
        measures=options.measures,
        parameters=options.parameters,
        digits=options.digits,
        mcse=options.mcse,
        caption=options.caption,
        label=options.label,
        **settings_of(options),
    )
    if options.output:
        print(f"The table is in {table.save(options.output)}")
    elif options.format:
        print(table.writers[FORMATS[options.format]](), end="")
    else:
        print(table)
    return 0


def add_selection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a study's result folder")
    add(
        "--where",
        action="append",
        default=[],
        metavar="AXIS=A,B",
        help="only cells with these values; may be repeated",
    )


def selected_results(options: argparse.Namespace) -> "xr.Dataset":
    from hawkes_study.store.read import axes_of, open_results

    results = open_results(options.folder)
    for condition in options.where:
        axis, _, texts = condition.partition("=")
        one_of("axis", axis, axes_of(results))
        try:
            convert = float if results[axis].dtype.kind in "iuf" else str
            results = results.sel({axis: [convert(text) for text in texts.split(",")]})
        except (KeyError, ValueError) as error:
            raise InputError(f"--where {condition}: {error.args[0]}") from None
    return results
