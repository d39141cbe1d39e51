"""Figures of a study's tests, its intervals, and the bias from a coarse clock."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hawkes_study.checks import InputError
from hawkes_study.measures.performance import normal_quantile
from hawkes_study.report.analysis import Analysis, analysis_of
from hawkes_study.report.canvas import add_legend, first_of, panel_grid, plain_ticks, set_title
from hawkes_study.report.labels import METHODS, axis_text, level
from hawkes_study.report.style import COLOURS, DASHES, GREY, MARKERS, typeset_style
from hawkes_study.report.typeset import mathtext, spaced

MAX_PANELS = 12


@typeset_style()
def plot_power(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Rejection rates against a true parameter: a panel for each test and series of cells."""
    analysis = analysis_of(results, **settings)
    if not (curves := analysis.power_curves):
        raise InputError("a power curve needs a test, and a true parameter that varies in it")
    figure, panels = panel_grid(min(len(curves), MAX_PANELS), 2, 2.7, sharey=True)
    entries: dict[str, Any] = {}
    methods = list(analysis.tests["method"].unique())
    for (hypothesis, axis, others, table), panel in zip(curves, panels, strict=False):
        for method, rows in table.groupby("method", sort=False):
            bounds = rows["rejection_low"], rows["rejection_high"]
            entries[METHODS[str(method)]] = _curve(
                panel, rows["x"], rows["rejection_rate"], bounds, methods.index(method)
            )
        nominal = table["level"].iloc[0]
        entries[f"level {level(nominal)}"] = panel.axhline(nominal, color=GREY, lw=0.8)
        panel.set(xlabel=mathtext(f"true {spaced(axis)}"), ylim=(0, 1.02))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        label = analysis.label(table["cell"].iloc[-1], others)
        set_title(panel, ", ".join(filter(None, [f"Test of {hypothesis}", label])))
    for panel in panels[::2]:
        panel.set_ylabel("rejection rate")
    add_legend(figure, entries, 5, first_of(len(panels), len(curves), "curves"))
    return figure


@typeset_style()
def plot_intervals(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Each method's coverage in each cell: a panel for each parameter."""
    analysis = analysis_of(results, **settings)
    if not has_coverage(analysis):
        raise InputError("this plot needs a study with intervals and true values")
    table = analysis.intervals.dropna(subset="coverage")
    names, methods = list(table["parameter"].unique()), list(table["method"].unique())
    figure, panels = panel_grid(min(len(names), MAX_PANELS), 4, 1.9, sharey=True)
    varying = analysis.cells.varying(analysis.cells.names)
    size = analysis.cells.size_axis if varying == [analysis.cells.size_axis] else None
    table = table.assign(x=table["cell"].map(analysis.cells.axes[size]) if size else table["cell"])
    entries: dict[str, Any] = {}
    for name, panel in zip(names, panels, strict=False):
        for method, rows in (
            table[table["parameter"] == name]
            .sort_values("x", kind="stable")
            .groupby("method", sort=False)
        ):
            bounds = rows["coverage_low"], rows["coverage_high"]
            entries[METHODS[str(method)]] = _curve(
                panel, rows["x"], rows["coverage"], bounds, methods.index(method)
            )
        panel.axhline(table["confidence"].iloc[0], color=GREY, lw=0.8)
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.set(xlabel=spaced(size or "cell"), xscale="log" if size else "linear")
        if size:
            plain_ticks(panel.xaxis)
        else:
            panel.locator_params("x", integer=True, min_n_ticks=1)
        set_title(panel, spaced(name))
    for panel in panels[::4]:
        panel.set_ylabel("coverage")
    add_legend(figure, entries, note=first_of(len(panels), len(names), "parameters"))
    return figure


def has_coverage(analysis: Analysis) -> bool:
    return len(analysis.intervals) > 0 and bool(analysis.intervals["coverage"].notna().any())


@typeset_style()
def plot_clock(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Relative bias against the clock's resolution: a panel for each series of cells."""
    analysis = analysis_of(results, **settings)
    if not has_clocks(analysis):
        raise InputError("this plot needs true values, and several values of grid.resolution")
    cells, table = analysis.cells, analysis.accuracy.dropna(subset="relative_bias")
    clocks = sorted(cells.axes["resolution"].dropna().unique())
    table = table.assign(
        x=table["cell"].map(cells.axes["resolution"].map(pd.Series(range(len(clocks)), clocks)))
    )
    others = cells.besides("resolution")
    series = list(table.groupby(table["cell"].map(pd.Series(cells.groups(others), cells.numbers))))
    names = list(table["parameter"].unique()[: 2 * len(COLOURS)])
    figure, panels = panel_grid(min(len(series), MAX_PANELS), 2, 3.0, sharey=True)
    entries: dict[str, Any] = {}
    for (_, own), panel in zip(series, panels, strict=False):
        for i, name in enumerate(names):
            rows = own[own["parameter"] == name].sort_values("x", kind="stable")
            bias = rows["relative_bias"]
            reach = normal_quantile(analysis.fits.confidence) * rows["relative_bias_mcse"]
            entries[spaced(name)] = _curve(panel, rows["x"], bias, (bias - reach, bias + reach), i)
        panel.axhline(0, color=GREY, lw=0.8)
        panel.set_xticks(
            range(len(clocks)), [axis_text(1000 * c) if c else "exact" for c in clocks]
        )
        panel.set_xlabel("step of the clock, ms")
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        set_title(panel, analysis.label(own["cell"].iloc[0], cells.varying(others) or others))
    for panel in panels[::2]:
        panel.set_ylabel("relative bias")
    add_legend(figure, entries, 5, first_of(len(panels), len(series), "series"))
    return figure


def has_clocks(analysis: Analysis) -> bool:
    varies = analysis.cells.has_clock and analysis.cells.axes["resolution"].nunique() > 1
    return varies and bool(analysis.accuracy["relative_bias"].notna().any())


def _curve(panel: Axes, x: Any, y: Any, bounds: tuple[Any, Any], style: int) -> object:
    colour = COLOURS[style % len(COLOURS)]
    panel.vlines(np.asarray(x), *bounds, color=colour, lw=0.6)
    look = {"marker": MARKERS[style % len(MARKERS)], "ls": DASHES[style % len(DASHES)]}
    return panel.plot(x, y, color=colour, ms=3.5, lw=1, fillstyle="none", **look)[0]  # type: ignore[arg-type]
