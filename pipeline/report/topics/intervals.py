"""Which kinds of interval cover as they should, and how long are they?"""

import pandas as pd

from hawkes_study.measures.verdicts import off_nominal
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import Picture, Section, capped_table
from hawkes_study.report.entries import flagged, plain
from hawkes_study.report.formats import TextTable
from hawkes_study.report.labels import METHODS
from hawkes_study.report.layout import by_parameter
from hawkes_study.report.topics import BEYOND_ERROR, NOMINAL_TARGET, Topic, need
from hawkes_study.report.topics.accuracy import coverage_verdict
from hawkes_study.wording import level, percent


def topic(analysis: Analysis) -> Topic | None:
    if (table := analysis.without_repeats(analysis.intervals)).empty:
        return None
    nominal, judged = table["confidence"].iloc[0], table.dropna(subset="coverage")
    findings, is_off = [], pd.Series(False, table.index)
    for method, rows in judged.groupby("method", sort=False):
        verdict = coverage_verdict(analysis, rows, nominal, str(method))
        findings.append(f"The {level(nominal)} {METHODS[str(method)]} intervals {verdict}.")
        is_off[rows.index] = off_nominal(rows["coverage"], rows["n"], nominal)
    lengths = "Over the intervals that are finite."
    tables = [_table(analysis, table, "Mean length", plain(table, "mean_length"), lengths)]
    if len(judged):
        note = (
            f"{BEYOND_ERROR} Monte Carlo errors are at most "
            f"{percent(judged['coverage_mcse'].max())}. A fit that gives no interval counts as a "
            "miss."
        )
        entries = flagged(plain(table, "coverage"), is_off)
        tables.insert(0, _table(analysis, table, "Coverage", entries, note))
    caption = "How often each kind of interval holds the true value. Bars show Monte Carlo error."
    section = Section(
        "Intervals",
        findings,
        pictures=[Picture("intervals", caption)] * (len(judged) > 2),
        tables=tables,
        sources=["intervals.csv"],
    )
    return Topic(section, len(findings), need("coverages", judged, "coverage", NOMINAL_TARGET))


def _table(
    analysis: Analysis, table: pd.DataFrame, name: str, entries: list[str], note: str
) -> TextTable:
    frame = by_parameter(analysis.label, table, {name: entries}, by_method=True)
    caption = f"{name} of {level(table['confidence'].iloc[0])} intervals"
    return capped_table(frame, caption, note)
