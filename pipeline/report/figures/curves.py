"""Figures of a measure against a swept option, a true parameter, the sample size or the clock."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from hawkes_study.checks import InputError, one_of
from hawkes_study.measures.performance import normal_quantile
from hawkes_study.report.analysis import Analysis, analysis_of, of_cells
from hawkes_study.report.entries import title
from hawkes_study.report.figures.canvas import log_ticks, percentages, showing_note
from hawkes_study.report.figures.lines import MAX_MARKED, MAX_PANELS, Curves
from hawkes_study.report.figures.rows import Column, draw_rows, with_interval
from hawkes_study.report.labels import METHODS
from hawkes_study.report.style import COLOURS, GREY, MARKERS, typeset_style
from hawkes_study.report.typeset import mathtext, spaced
from hawkes_study.wording import exact, level

RATES = {
    "success": "success rate",
    "reached_maximum": "share at the maximum",
    "false_convergence": "false convergence",
}
RATE_LIMITS = (-0.02, 1.02)
MAX_NAMED = 12  # parameters with a curve each
WIDE = 300  # an axis is logarithmic if its ends differ by more than this factor


@typeset_style()
def plot_convergence(
    results: xr.Dataset | Analysis, rate: str | None = None, **settings: float
) -> Figure:
    """Plot how often fits succeed, with Wilson intervals, as in the paper's Figure 4.

    The rate is drawn against the numeric option of the start or estimator that the study varies,
    such as `beta0`. Without one, each cell has a row.

    Args:
        results: What `open_results` gives, or a selection of it.
        rate: "success", "reached_maximum" or "false_convergence". The default is the first, or the
            second where there are no true values.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.
    """
    analysis = analysis_of(results, **settings)
    stem, swept_axis = one_of("rate", rate or analysis.criterion, RATES), analysis.swept_axis
    table = analysis.convergence.dropna(subset=f"{stem}_rate")
    points = _points(table, f"{stem}_rate", stem)
    points["published"] = table.get(f"published_{stem}_rate", np.nan)
    swept = points.assign(
        x=points["cell"].map(analysis.cells.axes[swept_axis]) if swept_axis else np.nan
    )
    if not swept_axis or (swept := swept.dropna(subset="x")).empty:
        once = analysis.without_repeats(points)
        column = Column(title(f"{stem}_rate"), once["y"], once["low"], once["high"], "rate")
        return draw_rows(analysis.label.of_cells(once["cell"]), [column])
    swept, columns = _arranged(analysis, swept, swept_axis)
    name = spaced(swept_axis) + " of the start" * (swept_axis in analysis.cells.start_value_axes)
    is_wide = 0 < WIDE * swept["x"].min() < swept["x"].max()
    # Beside the paper's markers, ours would only confuse.
    most_marked = 1 if swept["published"].notna().any() else MAX_MARKED
    curves = Curves(swept, name, RATES[stem], is_wide, columns, most_marked)
    curves.canvas.panels[0].set_ylim(*RATE_LIMITS)
    quoted = curves.points.dropna(subset="published")
    for (panel, scenario), own in quoted.groupby(["panel", "scenario"], sort=False):
        style = own["colour"].iloc[0]
        look: Any = {"color": COLOURS[style % len(COLOURS)], "mfc": "white", "ms": 3.5, "mew": 0.9}
        (dots,) = curves.panels[panel].plot(own["x"], own["published"], MARKERS[style % 4], **look)
        curves.legend[", ".join(filter(None, ["Lee and Seo", str(scenario)]))] = dots
    return curves.finish()


def _arranged(
    analysis: Analysis, points: pd.DataFrame, swept_axis: str
) -> tuple[pd.DataFrame, int]:
    """The points with their panels and curves, and how many panels go side by side.

    One or two strategies share each scenario's panel. More would hide one another, so they get a
    panel each.
    """
    label, cells, shown = analysis.label, analysis.cells, points["cell"]
    varying = label.axes_that_differ(shown, cells.axes_except(swept_axis))
    of_strategy = [axis for axis in varying if axis in cells.strategy_axes]
    of_scenario = [axis for axis in varying if axis in cells.scenario_axes]
    strategy = label.of_cells(shown, of_strategy or ["estimator"])
    if (count := len(set(strategy))) > 2:
        scenario = label.of_cells(shown, of_scenario)
        colour = pd.factorize(pd.Series(scenario))[0]
        roles = {"panel": strategy, "curve": scenario, "scenario": scenario}
        return points.assign(**roles, colour=colour, dash=0), 4 if count > 6 else 3
    sizes = [axis for axis in of_scenario if axis == cells.size_axis]
    size = label.of_cells(shown, sizes)
    panel = label.of_cells(shown, [axis for axis in of_scenario if axis not in sizes])
    curve = [", ".join(filter(None, parts)) for parts in zip(strategy, size, strict=True)]
    dash = pd.factorize(pd.Series(strategy))[0]
    colour = pd.factorize(pd.Series(size))[0] if sizes else dash
    points = points.assign(panel=panel, curve=curve, scenario=size, colour=colour, dash=dash)
    return points.drop_duplicates(["panel", "curve", "x"]).sort_values("dash", kind="stable"), 2


@typeset_style()
def plot_power(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot power curves: each test's rejection rate against a true parameter that varies.

    There is a panel for each test and series of cells, and a curve for each method.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: If the study has no test, or no true parameter varies.
    """
    analysis = analysis_of(results, **settings)
    if not analysis.power_curves:
        raise InputError("a power curve needs a test, and a true parameter that varies in it")
    parts, parameters = [], {}
    for hypothesis, parameter, others, table in analysis.power_curves:
        place = analysis.label(
            table["cell"].iloc[-1], [a for a in analysis.label.axes if a in others]
        )
        panel = ", ".join(filter(None, [f"Test of {hypothesis}", place]))
        while panel in parameters:  # along another parameter, or in cells that have no label
            panel += " "
        parameters[panel] = parameter
        points = _points(table, "rejection_rate", "rejection")
        parts.append(points.assign(x=table["x"], panel=panel, curve=table["method"].map(METHODS)))
    curves = Curves(pd.concat(parts), "", "rejection rate", log_x=False)
    for name, axes in curves.panels.items():
        axes.set_xlabel(mathtext(f"true {spaced(parameters[name])}"))
        axes.set_ylim(*RATE_LIMITS)
    curves.reference(analysis.fits.test_level, f"level {level(analysis.fits.test_level)}")
    return curves.finish()


@typeset_style()
def plot_intervals(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot the coverage of a study's `intervals`: a panel for each parameter, a curve a method.

    The x axis is the sample size or, if that does not vary, the cell. Cells that differ in more
    than their size get curves of their own.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: If the study has no intervals with true values.
    """
    analysis = analysis_of(results, **settings)
    if analysis.intervals.empty or analysis.intervals["coverage"].isna().all():
        raise InputError("this plot needs a study with intervals and true values")
    table = analysis.without_repeats(analysis.intervals).dropna(subset="coverage")
    nominal, every = table["confidence"].iloc[0], table["parameter"].nunique()
    table = _most_extreme(table, (table["coverage"] - nominal).abs(), MAX_PANELS)
    size = analysis.cells.size_axis
    axes = analysis.label.axes_that_differ(table["cell"])
    by_size = size if size in axes else None
    others = analysis.label.of_cells(table["cell"], [a for a in axes if by_size and a != size])
    methods = table["method"].map(METHODS)
    points = _points(table, "coverage", "coverage").assign(
        x=table["cell"].map(analysis.cells.axes[by_size]) if by_size else table["cell"],
        panel=table["parameter"].map(spaced),
        curve=[", ".join(filter(None, names)) for names in zip(others, methods, strict=True)],
    )
    x_label = spaced(by_size or "cell")
    curves = Curves(points, x_label, "coverage", log_x=bool(by_size), columns=4)
    for panel in () if by_size else curves.canvas.panels:
        panel.locator_params("x", integer=True, min_n_ticks=1)
    curves.reference(nominal, f"nominal {level(nominal)}")
    return curves.finish(showing_note(MAX_PANELS, every, "parameters: the furthest from nominal"))


@typeset_style()
def plot_rmse(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot each parameter's RMSE, relative to its true value, against the sample size.

    Both axes are logarithmic, and a dotted line has the slope -1/2. There is a panel for each
    series of cells that differ only in size.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Without true values and three or more sizes.
    """
    analysis = analysis_of(results, **settings)
    size = analysis.cells.size_axis
    if size is None or (table := relative_errors(analysis)).empty:
        raise InputError("a plot of RMSE needs true values and three or more sample sizes")
    points = table.assign(x=table["cell"].map(analysis.cells.axes[size]), y=table["relative_rmse"])
    curves, note = _by_parameter(analysis, points, size, spaced(size), "relative RMSE")
    low, high = curves.points["y"].min(), curves.points["y"].max()
    ends = np.array([points["x"].min(), points["x"].max()])
    guide = 0.7 * low * np.sqrt(ends[1] / ends)
    for panel in curves.canvas.panels:
        (curves.legend["slope −1/2"],) = panel.plot(ends, guide, ":", color=GREY)
    limits = 0.6 * low, 1.2 * max(high, guide[0])
    panel.set(yscale="log", ylim=limits)
    log_ticks(panel.yaxis, *limits, most=10)
    percentages(panel.yaxis)
    return curves.finish(note)


def relative_errors(analysis: Analysis) -> pd.DataFrame:
    """The accuracy table's rows of the cells that have a slope of RMSE against size."""
    cells = analysis.cells
    if analysis.slopes.empty:
        return pd.DataFrame()
    series = pd.Series(cells.groups(cells.axes_except(cells.size_axis)), cells.numbers)
    sloped = series.index[series.isin(series[analysis.without_repeats(analysis.slopes)["cell"]])]
    table = of_cells(analysis.accuracy, list(sloped))
    return table[table["relative_rmse"].between(0, np.inf, "neither")]


@typeset_style()
def plot_clock(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot each parameter's relative bias against the step of the clock that rounds the paths.

    There is a panel for each series of cells that differ only in `resolution`.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Without true values and several values of `resolution`.
    """
    analysis = analysis_of(results, **settings)
    if not has_clocks(analysis):
        raise InputError("this plot needs true values, and several values of grid.resolution")
    table = analysis.without_repeats(analysis.accuracy).dropna(subset="relative_bias")
    places, clocks = pd.factorize(table["cell"].map(analysis.cells.axes["resolution"]), sort=True)
    bias = with_interval("", table, "relative_bias", normal_quantile(analysis.fits.confidence))
    points = table.assign(x=places, y=bias.values, low=bias.lows, high=bias.highs)
    curves, note = _by_parameter(
        analysis, points, "resolution", "step of the clock, ms", "relative bias"
    )
    for panel in curves.canvas.panels:
        panel.set_xticks(range(len(clocks)), [exact(1000 * c) if c else "exact" for c in clocks])
    curves.reference(0)
    return curves.finish(note)


def has_clocks(analysis: Analysis) -> bool:
    """Whether the study varies the clock's resolution, and has biases to compare."""
    varies = analysis.cells.has_clock and analysis.cells.axes["resolution"].nunique() > 1
    return varies and bool(analysis.accuracy["relative_bias"].notna().any())


def _by_parameter(
    analysis: Analysis, points: pd.DataFrame, axis: str, x_label: str, y_label: str
) -> tuple[Curves, str]:
    """A curve for each parameter along this axis, and a note if they are too many."""
    every = points["parameter"].nunique()
    points = _most_extreme(points, points["y"].abs(), MAX_NAMED)
    others = analysis.label.axes_that_differ(points["cell"], analysis.cells.axes_except(axis))
    style = pd.factorize(points["parameter"])[0]
    points = points.assign(
        panel=analysis.label.of_cells(points["cell"], others),
        curve=points["parameter"].map(spaced),
        colour=style,
        dash=style // len(COLOURS),
    )
    curves = Curves(points, x_label, y_label, log_x=axis == analysis.cells.size_axis)
    return curves, showing_note(MAX_NAMED, every, "parameters: those with the largest errors")


def _most_extreme(table: pd.DataFrame, size: "pd.Series[float]", most: int) -> pd.DataFrame:
    """The rows of at most so many parameters: those in which `size` is largest."""
    kept = size.groupby(table["parameter"]).max().nlargest(most).index
    return table[table["parameter"].isin(kept)]


def _points(table: pd.DataFrame, rate: str, stem: str) -> pd.DataFrame:
    """A table's rate and its interval, under the names that `Curves` takes."""
    names = {"cell": "cell", rate: "y", f"{stem}_low": "low", f"{stem}_high": "high"}
    return table[list(names)].rename(columns=names)
