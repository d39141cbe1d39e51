"""How does the error fall as the sample grows?"""

import pandas as pd

from hawkes_study.measures.verdicts import beyond_error
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import Picture, Section, capped_table
from hawkes_study.report.entries import (
    entries_by_title,
    flagged,
    range_of,
    row_with_highest,
    value_with_error,
    with_errors,
)
from hawkes_study.report.figures.curves import relative_errors
from hawkes_study.report.layout import by_parameter
from hawkes_study.report.topics import Topic, most_of_all, relative_need, which_cell
from hawkes_study.wording import counted, level, significant, verb

RMSE_TARGET = 0.02  # of itself
GOOD_ENOUGH = 0.1  # a relative RMSE


def topic(analysis: Analysis) -> Topic | None:
    size = analysis.cells.size_axis
    if size is None or (table := relative_errors(analysis)).empty:
        return None
    slopes = analysis.without_repeats(analysis.slopes)
    slopes = slopes.assign(
        is_off=beyond_error(slopes["slope"] + 0.5, slopes["slope_mcse"], slopes["n"])
    )
    findings = [_fall(analysis, table, size), _slope_verdict(analysis, slopes)]
    errors = by_parameter(analysis.label, table, entries_by_title(table, "relative_rmse"))
    entries = {"Slope": flagged(with_errors(slopes, "slope"), slopes["is_off"])}
    others = analysis.label.axes_that_differ(slopes["cell"], analysis.cells.axes_except(size))
    by_series = by_parameter(analysis.label, slopes, entries, others)
    caption = (
        "RMSE as a share of the true value, against the size of a path. A curve that is parallel "
        "to the dotted line halves its error with four times the data."
    )
    slope_note = "* marks one that differs from -0.5 beyond Monte Carlo error."
    tables = [
        capped_table(errors, "Relative RMSE"),
        capped_table(by_series, "The slope of log RMSE against log size", slope_note),
    ]
    section = Section(
        "Sample size",
        findings,
        pictures=[Picture("rmse", caption)],
        tables=tables,
        sources=["table.csv", "slopes.csv"],
    )
    return Topic(section, len(findings), relative_need("RMSEs", table, "rmse", RMSE_TARGET))


def _fall(analysis: Analysis, table: pd.DataFrame, size: str) -> str:
    errors, sizes = table["relative_rmse"], table["cell"].map(analysis.cells.axes[size])
    first, last = (
        f"{range_of(errors[sizes == end])} at {analysis.label.phrase(size, end)}"
        for end in (sizes.min(), sizes.max())
    )
    text = f"The typical error (RMSE), as a share of the true value, is {first}, and {last}."
    if len(enough := sizes[sizes > sizes[errors >= GOOD_ENOUGH].max()]):
        smallest = analysis.label.phrase(size, enough.min())
        text += f" All are under {level(GOOD_ENOUGH)} from {smallest}."
    return text


def _slope_verdict(analysis: Analysis, slopes: pd.DataFrame) -> str:
    values = range_of(slopes["slope"], "{:.2f}".format)
    text = f"Theory gives log RMSE a slope of -0.5 against log size. Here it is {values}"
    text += f" (± up to {significant(slopes['slope_mcse'].max(), 1)})"
    if (off := slopes[slopes["is_off"]]).empty:
        return f"{text}, which agrees within Monte Carlo error."
    row = row_with_highest(off, (off["slope"] + 0.5).abs())
    return (
        f"{text}. Of {counted(len(slopes), 'slope')}, {len(off):,} {verb(len(off), 'differ')} "
        f"beyond Monte Carlo error{most_of_all(len(off))} {value_with_error(row, 'slope')} for "
        f"{row['parameter']}{which_cell(analysis, row, slopes)}."
    )
