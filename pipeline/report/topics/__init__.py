"""The questions that a study may answer. Each module's `topic` is None if it does not apply."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from hawkes_study.measures.accuracy import replications_needed
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import Section
from hawkes_study.report.entries import MCSE, Row
from hawkes_study.wording import percent

RATE_TARGET = 0.01  # a Monte Carlo error that is small enough to publish
NOMINAL_TARGET = 0.005  # for a rate that is compared with 5% or 95%
BIAS_TARGET = 0.005  # of the true value
BEYOND_ERROR = "* marks a gap beyond Monte Carlo error."


class Need(NamedTuple):
    """How many replications would bring a measure's largest Monte Carlo error to a target."""

    measure: str
    error: str
    target: str
    replications: int


class Topic(NamedTuple):
    """The report's section on one question."""

    section: Section
    headlines: int  # how many of the section's first findings belong in the study's answer
    needs: Sequence[Need] = ()  # with the most important first


def need(name: str, table: pd.DataFrame, measure: str, target: float) -> list[Need]:
    """A list with the measure's `Need`, or an empty one if no Monte Carlo error is known yet.

    The measure is a share, and so is the `target` for its error.
    """
    needed = replications_needed(table, measure, target).max() if len(table) else math.nan
    if not math.isfinite(needed):
        return []
    unit = 10 ** max(0, int(math.log10(needed)) - 1)  # two digits, since it is an estimate
    error = percent(table[measure + MCSE].max())
    return [Need(name, error, percent(target), math.ceil(needed / unit) * unit)]


def relative_need(name: str, table: pd.DataFrame, measure: str, target: float) -> list[Need]:
    """The same, for an error that is measured as a share of the measure itself."""
    relative = table[measure + MCSE] / table[measure]
    return need(name, table.assign(**{measure + MCSE: relative}), measure, target)


def which_cell(analysis: Analysis, row: Row, among: pd.DataFrame) -> str:
    """Such as " (set2, n = 500)": what tells the row's cell from the others of the table."""
    label = analysis.label(row["cell"], analysis.label.axes_that_differ(among["cell"]))
    return label and f" ({label})"


def most_of_all(count: int) -> str:
    """The words that introduce the most extreme of `count` cases."""
    return ", most of all" if count > 1 else ":"
