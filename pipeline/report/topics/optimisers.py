"""Which start and estimator find the maximum, and at what cost?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hawkes_study.measures.ranking import Ranking, rank_strategies
from hawkes_study.measures.verdicts import LEVEL
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import MAX_ROWS, Picture, Section, capped_table
from hawkes_study.report.entries import (
    MCSE,
    entries_by_title,
    plain,
    records,
    row_with_highest,
    title,
    value_with_error,
    with_errors,
)
from hawkes_study.report.figures.rows import in_milliseconds, timed_strategies
from hawkes_study.report.formats import TextTable
from hawkes_study.report.labels import MEASURE
from hawkes_study.report.layout import MAX_COLUMNS, crossed, listing, stacked
from hawkes_study.report.topics import RATE_TARGET, Topic, need, which_cell
from hawkes_study.wording import (
    counted,
    level,
    listed,
    percent,
    percentage_points,
    significant,
    verb,
)

RATES = ("reached_maximum_rate", "success_rate", "false_convergence_rate")
COSTS = ("evaluations", "milliseconds")
CRITERION_PHRASES = {
    "reached_maximum_rate": "is at the maximum in {} of fits",
    "success_rate": "succeeds in {}",
    "relative_error": "has a mean relative error of {}",
}
MAX_NAMED = 2  # rivals in a sentence
MIN_PLOTTED = 3  # strategies


def topic(analysis: Analysis) -> Topic | None:
    """It applies if ways of fitting are compared, or if the only one stops short of the maximum."""
    cells = analysis.without_repeats(analysis.convergence).query("replications > 0")
    if cells.empty or not (analysis.compares_methods or cells["false_convergence_rate"].any()):
        return None
    strategies, rate = timed_strategies(analysis), f"{analysis.criterion}_rate"
    ranking = rank_strategies(analysis.fits, analysis.strategies, analysis.cells.start_value_axes)
    headlines = [_recommendation(analysis, ranking)] if ranking else []
    headlines += _false_convergence(analysis, strategies if len(strategies) else cells)
    headlines += _lowest_success(analysis, cells)
    tables = [_strategy_table(analysis, strategies, ranking)] if len(strategies) else []
    if analysis.swept_axis and cells[rate].notna().any():
        tables.append(_sweep_table(analysis, analysis.swept_axis, rate))
    section = Section(
        "Starts and estimators",
        [*headlines, *_above_maximum(analysis)],
        pictures=_pictures(analysis, strategies, cells[rate].count() > 0),
        tables=tables,
        details=[_cell_table(analysis, cells), *_paired_tables(analysis)],
        sources=["strategies.csv", "convergence.csv", "paired.csv"],
    )
    name = "success rates" if analysis.criterion == "success" else "shares at the maximum"
    return Topic(section, len(headlines), need(name, cells, rate, RATE_TARGET))


def _pictures(analysis: Analysis, strategies: pd.DataFrame, has_rates: bool) -> list[Picture]:
    """The topic's figures. The ranking comes first, unless the curves show every strategy."""
    intervals, pictures = f"{level(analysis.fits.confidence)} intervals", []
    if len(strategies) >= MIN_PLOTTED:
        caption = (
            f"Each way of fitting, over all its fits, from the best down. Lines are {intervals}. "
            "Times depend on the machine."
        )
        pictures.append(
            Picture("cost", caption, [analysis.strategy(cell) for cell in strategies["cell"]])
        )
    if analysis.swept_axis and has_rates:
        what = "succeeds" if analysis.criterion == "success" else "is at the maximum"
        caption = f"How often a fit {what}, against {analysis.swept_axis}, with {intervals}."
        caption += " Hollow markers are the paper's Figure 4." * (len(analysis.figure4) > 0)
        shows_all = (
            analysis.cells.axes[analysis.swept_axis][strategies.get("cell", [])].notna().all()
        )
        pictures.insert(0 if shows_all else 1, Picture("convergence", caption))
    return pictures


def _recommendation(analysis: Analysis, ranking: Ranking) -> str:
    table = in_milliseconds(analysis.strategies)
    rows = dict(zip(table.index, records(table), strict=True))
    best, name = rows[ranking.best], analysis.strategy(rows[ranking.best]["cell"])

    def named(keys: list[int]) -> str:
        names = [analysis.strategy(rows[key]["cell"]) for key in keys]
        return listed(names) if len(names) <= MAX_NAMED else f"{len(names):,} others"

    phrases = {
        k: CRITERION_PHRASES[k].format(value_with_error(best, k))
        for k in ranking.criteria
        if pd.notna(best[k])
    }
    if (gap := ranking.gap) and gap.measure in phrases and not ranking.tied:
        size = percentage_points(abs(gap.difference), gap.error)
        side = "above" if gap.difference > 0 else "below"
        phrases[gap.measure] += f" ({size} {side} {named([gap.rival])})"
    record = listed([*phrases.values(), f"takes {significant(best['milliseconds'], 2)} ms a fit"])
    if not ranking.tied:
        beaten = named(ranking.beaten)
        return f"Recommended: {name}, which beats {beaten} beyond Monte Carlo error. It {record}."
    if ranking.slower == ranking.tied:
        return (
            f"Recommended: {name}, which ties with {named(ranking.tied)} but is faster. It "
            f"{record}."
        )
    text = f"No way of fitting wins: {name} ties with {named(ranking.tied)}. It {record}."
    fastest = min([ranking.best, *ranking.tied], key=lambda key: rows[key]["seconds"])
    if fastest != ranking.best:
        text += (
            f" The fastest of them is {named([fastest])}, at "
            f"{value_with_error(rows[fastest], 'milliseconds')} ms."
        )
    return text


def _false_convergence(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    """A sentence with each estimator's worst rate. A rate pooled over them would describe none."""
    table, parts = every.dropna(subset="false_convergence_rate"), []
    for name, rows in table.groupby(
        np.array(analysis.label.of_cells(table["cell"], ["estimator"])), sort=False
    ):
        if (worst := row_with_highest(rows, rows["false_convergence_rate"]))[
            "false_convergence_rate"
        ]:
            rate = "up to " * (len(rows) > 1) + value_with_error(worst, "false_convergence_rate")
            parts.append(
                (
                    worst["false_convergence_rate"],
                    f"{rate} with {name!s}{which_cell(analysis, worst, rows)}",
                )
            )
    if parts:
        rates = listed(text for _, text in sorted(parts, reverse=True))
        yield f"False convergence, where a converged fit stops short of the maximum, is {rates}."


def _lowest_success(analysis: Analysis, cells: pd.DataFrame) -> Iterator[str]:
    if len(table := cells.dropna(subset="success_rate")) > 1 and table["success_rate"].min() < 1:
        row = row_with_highest(table, -table["success_rate"])
        yield (
            "The lowest success rate is "
            f"{value_with_error(row, 'success_rate')}{which_cell(analysis, row, table)}, and the "
            f"highest {percent(table['success_rate'].max())}."
        )


def _above_maximum(analysis: Analysis) -> Iterator[str]:
    fits = analysis.fits
    rows = analysis.cells.positions(analysis.distinct_cells)
    above = fits.shortfall[rows] < -fits.tolerance
    if count := int(above.sum()):
        peaks = int((above & fits.reached[rows]).sum())
        yield (
            f"{counted(count, 'fit')} ended above the exact estimator's maximum, outside the "
            f"parameters' bounds. Of them, {peaks:,} at a peak nearby {verb(peaks, 'count')} as at "
            "the maximum."
        )


def _strategy_table(analysis: Analysis, table: pd.DataFrame, ranking: Ranking | None) -> TextTable:
    entries = entries_by_title(table, *RATES) | entries_by_title(
        table, "worst_success_rate", *COSTS, errors=False
    )
    entries["Fits"] = plain(table, f"n_{analysis.criterion}")
    if ranking:
        verdicts = dict.fromkeys(ranking.tied, "tie") | dict.fromkeys(ranking.beaten, "worse")
        verdicts[ranking.best] = "best"
        entries = {"Verdict": [verdicts.get(key, "unranked") for key in table.index]} | entries
    guesses = analysis.label.axes_that_differ(
        analysis.distinct_cells, analysis.cells.start_value_axes
    )
    over = listed(["the scenarios", *guesses])
    note = (
        f"Pooled over {over}. Lowest success is that of the worst cell. Evaluations are of the "
        "log-likelihood, for each fit."
    )
    if "start" in analysis.strategy_axes and not analysis.cells.uses_start.all():
        note += " A blank start means that the estimator needs none."
    keys = analysis.label.keys(table, analysis.strategy_axes)
    return TextTable(
        listing(analysis.label, keys, entries), "Ways of fitting, from the best down", note
    )


def _sweep_table(analysis: Analysis, swept_axis: str, rate: str) -> TextTable:
    """The rate along the swept axis, whose values go across unless they are many."""
    label, table = analysis.label, analysis.convergence
    table = table[table["cell"].map(analysis.cells.axes[swept_axis]).notna() & table[rate].notna()]
    others = label.axes_that_differ(table["cell"], analysis.cells.axes_except(swept_axis))
    keys = label.keys(table, others)
    keys[swept_axis] = table["cell"].map(analysis.cells.axes[swept_axis])
    long = stacked(keys, {title(rate): plain(table, rate)})
    rows, columns = others or [MEASURE], [swept_axis]
    if keys[swept_axis].nunique() > MAX_COLUMNS:
        curves = len(long[rows].drop_duplicates())
        rows, columns = (
            ([swept_axis], rows) if curves <= MAX_COLUMNS else ([*rows, swept_axis], [MEASURE])
        )
    frame = crossed(label, long, rows, columns)
    note = f"Monte Carlo errors are at most {percent(table[rate + MCSE].max())}."
    return capped_table(frame, f"{title(rate)} by {swept_axis}", note)


def _cell_table(analysis: Analysis, cells: pd.DataFrame) -> TextTable:
    worst = cells.nsmallest(MAX_ROWS, f"{analysis.criterion}_rate")
    table = in_milliseconds(worst if len(cells) > MAX_ROWS else cells)
    entries = entries_by_title(table, *RATES) | entries_by_title(
        table, "failed", *COSTS, errors=False
    )
    entries["Cell"] = list(map(str, table["cell"]))
    frame = listing(analysis.label, analysis.label.keys(table), entries)
    return capped_table(
        frame, "How each cell's fits ended", total=len(cells), kept="least successful"
    )


def _paired_tables(analysis: Analysis) -> Iterator[TextTable]:
    every = analysis.without_repeats(analysis.paired)
    if len(every) and len(table := every.query("pairs > 0").head(MAX_ROWS)):
        verdicts = table["success_difference"].gt(0).map({True: "better", False: "worse"})
        entries = {
            "Only this succeeds": plain(table, "wins"),
            "Only the best succeeds": plain(table, "losses"),
            "Difference in success": with_errors(table, "success_difference"),
            "p": [significant(p_value, 2) for p_value in table["p_value"]],
            "Verdict": verdicts.where(table["p_value"] < LEVEL, "tie").tolist(),
        }
        note = (
            "Counts are of shared paths. The p-value is that of McNemar's exact test, and a tie is "
            f"one above {LEVEL}. It allows neither for the number of rows nor for the choice of "
            "the best."
        )
        frame = listing(analysis.label, analysis.label.keys(table), entries)
        yield capped_table(frame, "Each cell against the best on its paths", note, len(every))
