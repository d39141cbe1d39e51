"""Figures of the estimates: their distribution, their coverage, and their error by sample size."""

import warnings
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.measures.performance import normal_quantile
from hawkes_study.report.analysis import Analysis, analysis_of
from hawkes_study.report.canvas import add_legend, first_of, panel_grid, plain_ticks, set_title
from hawkes_study.report.labels import level
from hawkes_study.report.style import COLOURS, DASHES, GREY, MARKERS, typeset_style
from hawkes_study.report.typeset import mathtext, spaced

MAX_PARAMETERS, MAX_SERIES = 24, 6
LEVELS = (0.025, 0.25, 0.5, 0.75, 0.975)
Z_LIMIT = 6


@typeset_style()
def plot_standardised(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Quantiles of (estimate - true) / standard error, against those of the standard normal.

    It shows each scenario's best cell: select cells first to see others.
    """
    analysis = analysis_of(results, **settings)
    figure, panel, names, places = _by_parameter(analysis)
    fits, rows = analysis.fits, list(places)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # where none exist
        errors = fits.by_parameter("estimate", rows) - fits.true[rows, :, None]
        z = (errors / fits.by_parameter("std_error", rows))[:, [fits.names.index(n) for n in names]]
        quantiles = np.nanquantile(z, LEVELS, axis=2)
    for p in LEVELS:
        panel.axhline(NormalDist().inv_cdf(p), color=GREY, lw=0.6, ls="--")
    handles = []
    for i, x in enumerate(places.values()):
        low, first, middle, third, high = quantiles[:, i]
        panel.vlines(x, low, high, color=COLOURS[i], lw=0.9)
        handles.append(panel.vlines(x, first, third, color=COLOURS[i], lw=3.5))
        panel.plot(x, middle, "_", color="white", ms=3.5)
    reach = min(max(3, 1.05 * np.nanmax(np.abs(quantiles))), Z_LIMIT)
    panel.set(ylabel="(estimate − true) / standard error", ylim=(-reach, reach))
    _name_cells(figure, analysis, rows, handles)
    return figure


@typeset_style()
def plot_coverage(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Coverage in each scenario's best cell, over the band in which chance alone would keep it."""
    analysis = analysis_of(results, **settings)
    figure, panel, names, places = _by_parameter(analysis)
    table, nominal = analysis.leading_accuracy, analysis.fits.confidence
    coverage = table.pivot(index="cell", columns="parameter", values="coverage")[names]
    intervals = table["n_intervals"][table["n_intervals"] > 0].median()
    noise = normal_quantile(0.95) * np.sqrt(nominal * (1 - nominal) / intervals)
    panel.axhspan(nominal - noise, min(nominal + noise, 1), color=GREY, alpha=0.2, lw=0)
    panel.axhline(nominal, color=GREY, lw=0.8)
    numbers = analysis.cells.numbers
    others = coverage.drop(numbers[list(places)]).to_numpy()
    panel.plot(np.indices(others.shape)[1].ravel(), others.ravel(), ".", color=GREY, ms=2)
    handles = [
        panel.plot(x, coverage.loc[numbers[row]], MARKERS[i], color=COLOURS[i], ms=4)[0]
        for i, (row, x) in enumerate(places.items())
    ]
    panel.set_ylabel(f"coverage of {level(nominal)} intervals")
    _name_cells(figure, analysis, list(places), handles)
    return figure


def has_intervals(analysis: Analysis) -> bool:
    return bool(analysis.leading_accuracy["coverage"].notna().any())


def _by_parameter(analysis: Analysis) -> tuple[Figure, Axes, list[str], dict[int, Floats]]:
    """A panel with parameters along x, their names, and where a few cells go beside each other."""
    if not has_intervals(analysis):
        raise InputError("this plot needs converged fits with true values and standard errors")
    every = analysis.leading_accuracy.dropna(subset="coverage")["parameter"].unique()
    names = list(every[:MAX_PARAMETERS])
    figure, (panel,) = panel_grid(1, 1, 2.7)
    ticks = [mathtext(spaced(name)).replace(" ", "\n") for name in names]
    panel.set_xticks(range(len(names)), ticks, rotation=90 * (len(names) > 12))
    panel.set(xlim=(-0.5, len(names) - 0.5), title=first_of(len(names), len(every), "parameters"))
    rows = _spread(analysis.leading)
    shifts = 0.12 * (np.arange(len(rows)) - (len(rows) - 1) / 2)
    places = {row: np.arange(len(names)) + shift for row, shift in zip(rows, shifts, strict=True)}
    return figure, panel, names, places


def _spread(items: Integers) -> Integers:
    """A few, from the first to the last."""
    return items.take(np.unique(np.linspace(0, len(items) - 1, MAX_SERIES).round().astype(int)))


def _name_cells(figure: Figure, analysis: Analysis, rows: list[int], handles: list[Any]) -> None:
    names = analysis.names(analysis.cells.numbers[rows])
    note = f"In colour: {len(rows)} of {len(analysis.leading):,} scenarios."
    entries = dict(zip(names, handles, strict=True))
    add_legend(figure, entries, note=note * (len(rows) < len(analysis.leading)))


@typeset_style()
def plot_rmse(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """RMSE relative to the true value, against sample size: a panel for each series of cells."""
    analysis = analysis_of(results, **settings)
    cells, size = analysis.cells, analysis.cells.size_axis
    if size is None or analysis.slopes.empty:
        raise InputError("a plot of RMSE needs true values and three or more sample sizes")
    others = cells.besides(size)
    series = pd.Series(cells.groups(others), cells.numbers)
    firsts = series[analysis.slopes["cell"].unique()].drop_duplicates()
    every = analysis.slopes["parameter"].unique()
    names = list(every[:MAX_PARAMETERS])
    figure, panels = panel_grid(min(len(firsts), MAX_SERIES), 2, 3.0, sharey=True)
    entries: dict[str, Any] = {}
    for first, panel in zip(firsts.index, panels, strict=False):
        table = analysis.accuracy[analysis.accuracy["cell"].map(series) == series[first]]
        relative = table["rmse"] / table["true"].abs().replace(0, 1)
        table = table.assign(x=table["cell"].map(cells.axes[size]), y=relative)
        table = table[np.isfinite(table["y"]) & (table["y"] > 0)].sort_values("x")
        for i, name in enumerate(names):
            points = table[table["parameter"] == name]
            look: Any = {"color": COLOURS[i % len(COLOURS)], "ls": DASHES[i // len(COLOURS)]}
            (entries[spaced(name)],) = panel.plot(
                points["x"], points["y"], marker=MARKERS[i % len(MARKERS)], ms=3, lw=1, **look
            )
        span = np.array([table["x"].min(), table["x"].max()])
        guide = 0.6 * table["y"].min() * np.sqrt(span[1] / span)
        (entries["slope −1/2"],) = panel.plot(span, guide, ":", color=GREY)
        title = analysis.label(first, cells.varying(others, firsts.index) or others)
        panel.set(xscale="log", yscale="log", xlabel=spaced(size))
        set_title(panel, title)
        plain_ticks(panel.xaxis, span.tolist())
        plain_ticks(panel.yaxis, panel.get_ylim())
    for panel in panels[::2]:
        panel.set_ylabel("relative RMSE")
    note = first_of(len(panels), len(firsts), "series")
    add_legend(figure, entries, 6, note + first_of(len(names), len(every), "parameters"))
    return figure
