"""How coarse may the clock be before it biases the estimates?"""

from collections.abc import Iterator

import pandas as pd

from hawkes_study.measures.verdicts import beyond_error
from hawkes_study.report.analysis import Analysis, of_cells
from hawkes_study.report.document import Picture, Section, capped_table
from hawkes_study.report.entries import flagged, plain, row_with_highest, value_with_error
from hawkes_study.report.figures.curves import has_clocks
from hawkes_study.report.layout import by_parameter
from hawkes_study.report.topics import BEYOND_ERROR, BIAS_TARGET, Topic, most_of_all, need
from hawkes_study.wording import exact, level, percent, verb

HARMFUL = 0.05  # a relative bias
MAX_SERIES = 3  # with a sentence each


def topic(analysis: Analysis) -> Topic | None:
    if not has_clocks(analysis):
        return None
    table = of_cells(analysis.accuracy, analysis.best_cells).dropna(subset="relative_bias_mcse")
    if table.empty:
        return None
    table = table.assign(
        step=table["cell"].map(analysis.cells.axes["resolution"]),
        is_off=beyond_error(table["bias"], table["bias_mcse"], table["n"]),
    )
    entries = {"Relative bias": flagged(plain(table, "relative_bias"), table["is_off"])}
    frame = by_parameter(analysis.label, table, entries)
    note = (
        "The resolution is the clock's step in seconds, and 0 is exact. Monte Carlo errors are at "
        f"most {percent(table['relative_bias_mcse'].max())}. {BEYOND_ERROR}"
    )
    findings = list(_limits(analysis, table))
    section = Section(
        "The clock",
        findings,
        pictures=[Picture("clock", "The bias when the same paths are rounded to coarser clocks.")],
        tables=[capped_table(frame, "Relative bias by clock", note)],
        sources=["table.csv"],
    )
    return Topic(
        section, len(findings), need("relative biases", table, "relative_bias", BIAS_TARGET)
    )


def _limits(analysis: Analysis, table: pd.DataFrame) -> Iterator[str]:
    """A sentence for each series of cells, on the coarsest clock that does no harm."""
    others = analysis.label.axes_that_differ(
        table["cell"], analysis.cells.axes_except("resolution")
    )
    names = pd.Series(analysis.label.of_cells(table["cell"], others), table.index)
    if names.nunique() > MAX_SERIES:
        names[:] = "all scenarios"
    for name, rows in table.groupby(names, sort=False):
        yield (f"For {name}, no" if name else "No") + _limit(rows)


def _limit(table: pd.DataFrame) -> str:
    """The rest of a sentence that begins "No"."""
    harmed = table[table["is_off"] & (table["relative_bias"].abs() > HARMFUL)]
    fine = table[~(table["step"] >= harmed["step"].min())]
    if len(fine):
        text = f" bias clearly exceeds {level(HARMFUL)} with {_clock(fine['step'].max())}."
    else:
        text = f" clock here keeps the biases under {level(HARMFUL)}."
    if len(first := harmed[harmed["step"] == harmed["step"].min()]):
        row, count = (
            row_with_highest(first, first["relative_bias"].abs()),
            first["parameter"].nunique(),
        )
        text += (
            f" With {_clock(row['step'])}, {count} {verb(count, 'exceed')} it{most_of_all(count)} "
            f"{row['parameter']}'s, at {value_with_error(row, 'relative_bias')}."
        )
    return text


def _clock(step: float) -> str:
    return f"a clock of {exact(1000 * step)} ms" if step else "an exact clock"
