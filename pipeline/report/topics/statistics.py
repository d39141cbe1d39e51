"""What do the user's own statistics come to?"""

from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import MAX_ROWS, Section, capped_table
from hawkes_study.report.entries import entries_by_title, plain, row_with_highest, value_with_error
from hawkes_study.report.labels import STATISTIC
from hawkes_study.report.layout import listing
from hawkes_study.report.topics import Topic, which_cell

MAX_SENTENCES = 3


def topic(analysis: Analysis) -> Topic | None:
    if (every := analysis.without_repeats(analysis.statistics)).empty:
        return None
    findings = []
    for name, rows in list(every.query("n > 0").groupby("statistic", sort=False))[:MAX_SENTENCES]:
        ends = [row_with_highest(rows, sign * rows["mean"]) for sign in (-1, 1)]
        low, high = (
            value_with_error(row, "mean") + which_cell(analysis, row, rows) for row in ends
        )
        means = f"is {low}" if low == high else f"runs from {low} to {high}"
        findings.append(f"The mean of your statistic {name!s} {means}.")
    table = every.head(MAX_ROWS)
    entries = entries_by_title(table, "mean", "std", "quantile_05", "median", "quantile_95")
    entries |= {"Values": plain(table, "n"), "Without a value": plain(table, "no_result")}
    keys = analysis.label.keys(table)
    keys.insert(0, STATISTIC, table["statistic"])
    summary = capped_table(listing(analysis.label, keys, entries), "Statistics", total=len(every))
    section = Section("Your statistics", findings, tables=[summary], sources=["statistics.csv"])
    return Topic(section, len(findings))
