"""Are the estimates unbiased, how precise are they, and do their intervals cover?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hawkes_study.measures.overall import overall_bias, overall_coverage
from hawkes_study.measures.verdicts import beyond_error, off_nominal
from hawkes_study.report.analysis import Analysis, of_cells
from hawkes_study.report.document import MAX_ROWS, Picture, Section, capped_table
from hawkes_study.report.entries import (
    entries_by_title,
    flagged,
    plain,
    range_of,
    records,
    row_with_highest,
    value_with_error,
)
from hawkes_study.report.figures.curves import has_clocks
from hawkes_study.report.formats import TextTable
from hawkes_study.report.labels import PARAMETER
from hawkes_study.report.layout import by_parameter, listing
from hawkes_study.report.topics import (
    BEYOND_ERROR,
    BIAS_TARGET,
    NOMINAL_TARGET,
    Topic,
    most_of_all,
    need,
    which_cell,
)
from hawkes_study.wording import (
    counted,
    exact,
    level,
    listed,
    percent_with_error,
    verb,
)

TITLE = "Accuracy"
MAX_CELLS = 24  # in the tables that have the paper's layout
MIN_POINTS = 8  # that a figure needs to say more than its table
BRIEF = ("bias", "bias_mcse", "model_std_error", "rmse", "relative_rmse", "coverage")
FULL = ("bias", "relative_bias", "std", "model_std_error", "rmse", "relative_rmse", "coverage")


def topic(analysis: Analysis, is_main: bool, needs_picture: bool) -> Topic | None:
    """The accuracy of the cells that fit the simulated model.

    Args:
        analysis: The study's measures.
        is_main: Whether accuracy is the study's main question.
        needs_picture: Whether the report has no other figure to open with.
    """
    every = analysis.without_repeats(analysis.accuracy).query("n > 0")
    if every.empty:
        return None
    cells = np.intersect1d(analysis.best_cells, analysis.well_specified)
    if has_clocks(analysis):  # the bias from a rounded clock is a topic of its own
        cells = cells[~analysis.has_rounded_clock(cells)]
    best = of_cells(every, cells)
    findings = [*_bias(analysis, best), *_spread(analysis, best)]
    if analysis.intervals.empty:
        findings += _coverage(analysis, best)
    if findings and analysis.compares_methods:
        findings = [f"With {_method(analysis, best)}, {t[0].lower()}{t[1:]}" for t in findings]
    true = of_cells(every, analysis.well_specified)
    section = Section(
        TITLE,
        findings,
        pictures=list(_pictures(analysis, best, true, is_main, needs_picture)),
        tables=list(_paper_tables(analysis, true if true["cell"].nunique() <= MAX_CELLS else best)),
        details=[_full_table(analysis, every)],
        is_folded=not is_main,
        sources=["table.csv"],
    )
    needs = need("relative biases", best, "relative_bias", BIAS_TARGET)
    needs += need("coverages", best, "coverage", NOMINAL_TARGET) * analysis.intervals.empty
    # The first finding is on the bias, which a reader of coverages needs too.
    headlines = findings if is_main else findings[: int(not analysis.intervals.empty)]
    return Topic(section, len(headlines), needs)


def _method(analysis: Analysis, best: pd.DataFrame) -> str:
    """How the cells of this table are fitted."""
    name, *others = set(analysis.label.of_cells(best["cell"].unique(), analysis.strategy_axes))
    return "each scenario's best way of fitting" if others or not name else name


def _pictures(
    analysis: Analysis, best: pd.DataFrame, true: pd.DataFrame, is_main: bool, needs_picture: bool
) -> Iterator[Picture]:
    boxes = "Thick bars hold the middle half of the fits, and thin ones the middle 95%."
    if needs_picture and best["relative_bias"].notna().any():
        yield Picture("errors", f"How far the estimates are from the true values. {boxes}")
    is_asked = is_main or analysis.compares_methods
    if is_asked and analysis.intervals.empty and true["coverage"].count() >= MIN_POINTS:
        caption = (
            "Coverage: how often the interval holds the true value. If the intervals are right, 19 "
            "of 20 cases fall in the grey band."
        )
        yield Picture("coverage", caption)
    if is_main and best["coverage"].count() >= MIN_POINTS:
        caption = (
            f"Errors in units of each fit's standard error. {boxes} If the errors are right and "
            "the estimates normal, the bars end at the dashed lines."
        )
        yield Picture("standardised", caption)


def _is_biased(table: pd.DataFrame) -> "pd.Series[bool]":
    return pd.Series(beyond_error(table["bias"], table["bias_mcse"], table["n"]), table.index)


def _bias(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    if (table := every.dropna(subset="bias_mcse")).empty:
        return
    if len(biased := table[_is_biased(table)]):
        which = "The largest of those" if len(biased) > 1 else "It"
        text = (
            f"The bias is beyond Monte Carlo error in {len(biased):,} of "
            f"{counted(len(table), 'case')}. {which} is {_largest_bias(analysis, biased, table)}."
        )
        if 0 < len(at_zero := biased[biased["true"] == 0]) < len(biased):
            text += f" There is also one in {listed(at_zero['parameter'])}, whose true value is 0."
        yield text
        return
    means = overall_bias(analysis.fits, table).query("cells > 1")
    means = means[beyond_error(means["relative_bias"], means["relative_bias_mcse"], means["n"])]
    if len(means):
        row = row_with_highest(means, means["relative_bias"].abs())
        yield (
            "No single scenario shows a bias beyond Monte Carlo error, but their average "
            f"does{most_of_all(len(means))} {value_with_error(row, 'relative_bias')} of the true "
            f"value, for {row['parameter']}."
        )
    else:
        largest = _largest_bias(analysis, table, table)
        yield f"No bias is beyond Monte Carlo error. The largest is {largest}."


def _largest_bias(analysis: Analysis, table: pd.DataFrame, among: pd.DataFrame) -> str:
    """The largest bias in words: as a share of the true value, unless all of those are 0."""
    measure, unit = ("relative_bias", " of the true value") if table["true"].any() else ("bias", "")
    row = row_with_highest(table, table[measure].abs())
    cell = which_cell(analysis, row, among)
    return f"{value_with_error(row, measure)}{unit}, for {row['parameter']}{cell}"


def _spread(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    if len(table := every.dropna(subset="relative_rmse_mcse")) > 1:
        low, high = (row_with_highest(table, sign * table["relative_rmse"]) for sign in (-1, 1))
        low_end, high_end = (
            f"{value_with_error(row, 'relative_rmse')} for {row['parameter']}"
            + which_cell(analysis, row, table)
            for row in (low, high)
        )
        yield (
            f"The typical error (RMSE), as a share of the true value, runs from {low_end} to "
            f"{high_end}."
        )


def _coverage(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    if len(table := every.dropna(subset="coverage")):
        nominal = analysis.fits.confidence
        yield f"The {level(nominal)} intervals {coverage_verdict(analysis, table, nominal)}."


def coverage_verdict(
    analysis: Analysis, table: pd.DataFrame, nominal: float, method: str | None = None
) -> str:
    """The rest of a sentence that begins "The intervals".

    The table has rows of the accuracy table, or of the interval table for one `method`.
    """
    trials = table["n" if method else "n_intervals"]
    off = table[off_nominal(table["coverage"], trials, nominal)]
    if len(table) == 1:
        overall, is_off = table["coverage"].item(), len(off) > 0
        text = f"cover the truth in {value_with_error(next(records(table)), 'coverage')} of fits"
    else:
        overall, error = overall_coverage(analysis.fits, table, method)
        # That error vanishes where nearly all fits cover. Independent intervals give a floor.
        error = max(error, np.sqrt(nominal * (1 - nominal) / trials.sum()))
        is_off = bool(beyond_error(overall - nominal, error, trials.max()))
        text = (
            f"cover the truth in {percent_with_error(overall, error)} of fits "
            f"({range_of(table['coverage'])} in single cases)"
        )
    if len(off) and len(table) > 1:
        row = row_with_highest(off, (off["coverage"] - nominal).abs())
        return (
            f"{text}. Of {counted(len(table), 'case')}, {len(off):,} {verb(len(off), 'differ')} "
            f"from {level(nominal)} beyond Monte Carlo error{most_of_all(len(off))} "
            f"{row['parameter']}{which_cell(analysis, row, table)} at "
            f"{value_with_error(row, 'coverage')}"
        )
    if is_off:
        side = "under" if overall < nominal else "over"
        return f"{text}, which is {side} {level(nominal)} beyond Monte Carlo error"
    return f"{text}, which is {level(nominal)} within Monte Carlo error"


def _paper_tables(analysis: Analysis, every: pd.DataFrame) -> Iterator[TextTable]:
    cells = every["cell"].unique()
    if (table := of_cells(every, cells[:MAX_CELLS])).empty:
        return
    scope = f"These are {MAX_CELLS} of {len(cells):,} scenarios. " * (len(cells) > MAX_CELLS)
    scenarios = analysis.cells.scenarios[analysis.cells.positions(cells)]
    if analysis.compares_methods and len(set(scenarios)) == len(cells):
        scope += f"The fits are by {_method(analysis, table)}. "
    fits = range_of(table["replications"] - table["failed"], exact)
    scope += f"Each entry is over {fits} converged fits."
    parameters = table[table["parameter"].isin(analysis.results["parameter"].values)]
    entries = entries_by_title(parameters, "true", "mean", "std", errors=False)
    frame = by_parameter(analysis.label, parameters, entries)
    yield TextTable(frame, "True values, and the estimates' mean and standard deviation", scope)
    frame = by_parameter(analysis.label, table, _measures(_judged(analysis, table), errors=False))
    yield TextTable(frame, "Bias, error and coverage", f"{BEYOND_ERROR} {scope}")


def _judged(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    is_off = off_nominal(table["coverage"], table["n_intervals"], analysis.fits.confidence)
    return table.assign(is_biased=_is_biased(table), is_off=is_off)


def _measures(table: pd.DataFrame, errors: bool) -> dict[str, list[str]]:
    entries = entries_by_title(table, *(FULL if errors else BRIEF), errors=errors)
    return entries | {
        "Bias": flagged(entries["Bias"], table["is_biased"]),
        "Coverage": flagged(entries["Coverage"], table["is_off"]),
    }


def _full_table(analysis: Analysis, every: pd.DataFrame) -> TextTable:
    """The table of every cell and parameter. If it is too long, it keeps the least accurate."""
    faults = [every["relative_bias"].abs(), (every["coverage"] - analysis.fits.confidence).abs()]
    worst = pd.concat(faults, axis=1).rank(pct=True).max(axis=1).fillna(0).nlargest(MAX_ROWS)
    table = _judged(analysis, every).loc[worst.index.sort_values()]
    entries = entries_by_title(table, "true", "mean", errors=False) | _measures(table, errors=True)
    entries["Fits"] = plain(table, "n")
    keys = analysis.label.keys(table, analysis.label.axes_that_differ(every["cell"]))
    frame = listing(analysis.label, keys.assign(**{PARAMETER: table["parameter"]}), entries)
    return capped_table(
        frame, "Each cell and parameter", BEYOND_ERROR, len(every), "least accurate"
    )
