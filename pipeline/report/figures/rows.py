"""Figures with a named row for each strategy or model, in which no point can hide another."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from hawkes_study.checks import InputError
from hawkes_study.measures.performance import normal_quantile
from hawkes_study.report.analysis import Analysis, analysis_of
from hawkes_study.report.entries import title
from hawkes_study.report.figures.canvas import (
    CHARACTER,
    Canvas,
    percentages,
    plain_numbers,
    showing_note,
)
from hawkes_study.report.labels import DAGGER_NOTE
from hawkes_study.report.misspecified import compared_models, headline_estimates, name_models
from hawkes_study.report.style import COLOURS, typeset_style
from hawkes_study.report.typeset import DAGGER, mathtext, spaced

MAX_ROWS, MAX_NAME = 48, 46
ROW = 0.19  # inches


class Column(NamedTuple):
    """A panel: each row's value, in an interval."""

    title: str
    values: "pd.Series[float]"
    lows: "pd.Series[float]"
    highs: "pd.Series[float]"
    scale: Literal["rate", "linear", "log"] = "linear"
    marks: Sequence[Sequence[float]] = ()  # each row's true values


def with_interval(name: str, table: pd.DataFrame, measure: str, z: float) -> Column:
    """A measure, with `z` Monte Carlo errors on either side."""
    values, reach = table[measure], z * table[f"{measure}_mcse"]
    if measure.endswith("_rate"):
        return Column(name, values, (values - reach).clip(0), (values + reach).clip(0, 1), "rate")
    return Column(name, values, values - reach, values + reach)


def draw_rows(names: Sequence[str], columns: Sequence[Column]) -> Figure:
    shown = [
        name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 18]} ... {name[-14:]}"
        for name in names[:MAX_ROWS]
    ]
    rows, left = np.arange(len(shown)), 0.3 + CHARACTER * max(map(len, shown), default=0)
    canvas = Canvas(len(columns), len(columns), ROW * max(len(shown), 2) + 0.2, left)
    legend = {}
    for panel, column in zip(canvas.panels, columns, strict=True):
        values, lows, highs = (np.asarray(part)[rows] for part in column[1:4])
        panel.hlines(rows, lows, highs, color=COLOURS[0], lw=1)
        panel.plot(values, rows, "o", color=COLOURS[0], ms=4, clip_on=False)
        marks = [(x, row) for row, own in zip(rows, column.marks, strict=False) for x in own]
        if marks:
            name = "value in the simulated model"
            (legend[name],) = panel.plot(*zip(*marks, strict=True), "|", color=COLOURS[1], ms=11)
        canvas.title(panel, column.title)
        if column.scale == "rate":
            panel.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1])
            percentages(panel.xaxis)
        elif column.scale == "log":
            every = np.r_[values, [x for x, _ in marks]]
            limits = np.nanmin(every) / 1.5, np.nanmax(every) * 1.5
            canvas.log_x(panel, *limits)
            panel.set_xlim(*limits)
        else:
            panel.locator_params("x", nbins=2)
            plain_numbers(panel.xaxis)
        panel.grid()
        panel.tick_params(axis="y", length=0)
    canvas.panels[0].set_yticks(rows, [mathtext(name) for name in shown])
    canvas.panels[0].set_ylim(max(len(shown), 1) - 0.4, -0.6)
    note = showing_note(len(shown), len(names), "rows") + DAGGER_NOTE * (DAGGER in "".join(shown))
    return canvas.finish(legend, note)


@typeset_style()
def plot_cost(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot how often each strategy reaches the maximum and succeeds, beside its time for a fit.

    A strategy is a start and an estimator. Each has a row, from the best down.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Unless two or more strategies were fitted to the same paths.
    """
    analysis = analysis_of(results, **settings)
    if len(table := timed_strategies(analysis)) < 2:
        raise InputError("a plot of cost needs fits by two or more strategies on the same paths")
    z = normal_quantile(analysis.fits.confidence)
    rates = [name for name in ("reached_maximum_rate", "success_rate") if table[name].notna().any()]
    columns = [with_interval(title(name), table, name, z) for name in rates]
    times = with_interval("Milliseconds a fit", table, "milliseconds", z)._replace(scale="log")
    return draw_rows([analysis.strategy(cell) for cell in table["cell"]], [*columns, times])


def timed_strategies(analysis: Analysis) -> pd.DataFrame:
    """The strategies that have made a fit, from the best down, with times in milliseconds."""
    if (table := analysis.strategies).empty:
        return table
    order = ["reached_maximum_rate", "success_rate", "seconds"]
    table = table[table["seconds"] > 0].sort_values(order, ascending=[False, False, True])
    return in_milliseconds(table)


def in_milliseconds(table: pd.DataFrame) -> pd.DataFrame:
    times = {f"milliseconds{end}": 1000 * table[f"seconds{end}"] for end in ("", "_mcse")}
    return table.assign(**times)


@typeset_style()
def plot_selection(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot how the fitted models compare, with a row for each.

    The panels show how often BIC chooses the model, how often the residual test rejects it, and
    its mean estimates of up to two main quantities beside their simulated values.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Unless the study fits several models, or one that it does not simulate.
    """
    analysis = analysis_of(results, **settings)
    table, columns = selection_columns(analysis)
    if not columns:
        raise InputError("this plot needs fits of several models, or of one that is not simulated")
    return draw_rows(name_models(analysis, table["cell"]), columns)


def selection_columns(analysis: Analysis) -> tuple[pd.DataFrame, list[Column]]:
    """The rows and the panels of `plot_selection`. With no panels, there is no such plot."""
    if (table := compared_models(analysis)).empty:
        return table, []
    table = table.sort_values("contest", kind="stable")  # so that rivals stand together
    z = normal_quantile(analysis.fits.confidence)
    rates = {"bic_win_rate": title("bic_win_rate"), "rejection_rate": "Residuals rejected"}
    columns = [with_interval(v, table, k, z) for k, v in rates.items() if table[k].notna().any()]
    for name, own in headline_estimates(analysis).groupby("parameter", sort=False):
        rows = own.set_index("cell").reindex(table["cell"])
        marks = [values if isinstance(values, list) else [] for values in rows["simulated"]]
        column = with_interval(f"Mean {spaced(str(name))}", rows, "mean", z)._replace(marks=marks)
        every = [*own["mean"], *(value for values in marks for value in values)]
        columns.append(column._replace(scale="log") if 0 < 5 * min(every) < max(every) else column)
    return table, columns
