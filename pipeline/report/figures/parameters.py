"""Figures with the parameters side by side: errors, coverage, and the published spread."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Floats
from hawkes_study.measures.performance import normal_quantile
from hawkes_study.report.agreement import STD_MARGIN, table1_agreement, table4_agreement
from hawkes_study.report.analysis import Analysis, analysis_of, of_cells
from hawkes_study.report.figures.canvas import (
    CHARACTER,
    LINE,
    TICK_LABELS,
    Canvas,
    evenly_spaced,
    log_ticks,
    percentages,
    showing_note,
)
from hawkes_study.report.style import COLOURS, GREY, MARKERS, typeset_style
from hawkes_study.report.typeset import SYMBOL, mathtext, spaced
from hawkes_study.wording import level

IN_A_ROW, MAX_PARAMETERS, MAX_SERIES = 14, 56, 6
LEVELS = (0.025, 0.25, 0.5, 0.75, 0.975)
SHIFT = 0.12  # between series, as a share of the space between parameters
Z_LIMIT = 6


class ParameterPanels:
    """Parameters along x, on as many rows as they need, with a few series beside each other."""

    def __init__(self, names: Sequence[str], y_label: str) -> None:
        self.names = list(names[:MAX_PARAMETERS])
        self.note = showing_note(len(self.names), len(names), "parameters")
        rows = -(-len(self.names) // IN_A_ROW)
        self.in_a_row = -(-len(self.names) // rows)
        self.canvas = Canvas(rows, 1, 2.2 if rows == 1 else 1.4)
        self.legend: dict[str, Artist] = {}
        room = self.canvas.width / self.in_a_row
        for panel, part, _ in self.places(0, 1):
            words = [spaced(name).split(" ") for name in self.names[part]]
            widest = max(
                3 if SYMBOL.fullmatch(word) else len(word) for own in words for word in own
            )
            ticks = ["\n".join(map(mathtext, own)) for own in words]
            size = min(10, max(6, 10 * room / (CHARACTER * widest)))
            panel.set_xticks(range(len(ticks)), ticks, size=size)
            panel.set_xlim(-0.5, self.in_a_row - 0.5)
            panel.grid(axis="y")
            self.canvas.make_room_under(TICK_LABELS + LINE * (max(map(len, words)) - 1))
        self.canvas.y_label(y_label)

    def places(self, series: int, count: int) -> Iterator[tuple[Axes, slice, Floats]]:
        """For each panel: it, its slice of the names, and the x values of one of `count` series."""
        for row, panel in enumerate(self.canvas.panels):
            part = slice(row * self.in_a_row, (row + 1) * self.in_a_row)
            shift = SHIFT * (series - (count - 1) / 2)
            yield panel, part, np.arange(len(self.names[part]), dtype=float) + shift

    def boxes(self, quantiles: Mapping[str, Floats]) -> None:
        """Draw a box for each series, from its quantiles at `LEVELS` as [level, parameter]."""
        for i, (name, values) in enumerate(quantiles.items()):
            for panel, part, x in self.places(i, len(quantiles)):
                low, first, middle, third, high = values[:, part]
                panel.vlines(x, low, high, color=COLOURS[i], lw=0.9)
                self.legend[name] = panel.vlines(x, first, third, color=COLOURS[i], lw=3.5)
                panel.plot(x, middle, "_", color="white", ms=3.5)

    def dots(self, table: pd.DataFrame, series: Sequence[str], measure: str) -> None:
        """Draw each series at its cells' median, on a line from the lowest to the highest."""
        every = list(dict.fromkeys(series))
        shown = evenly_spaced(every, MAX_SERIES)
        self.note += showing_note(len(shown), len(every), "series")
        groups = table[measure].groupby([np.array(series, object), table["parameter"]])
        summary = groups.agg(["min", "median", "max"])
        for i, name in enumerate(shown):
            values = summary.loc[name].reindex(self.names).to_numpy().T
            for panel, part, x in self.places(i, len(shown)):
                low, middle, high = values[:, part]
                panel.vlines(x, low, high, color=COLOURS[i], lw=0.9)
                (self.legend[name],) = panel.plot(x, middle, MARKERS[i], color=COLOURS[i], ms=4)
        if groups.size().max() > 1:
            self.note += "A marker is the median over cells, and its line their range. "

    def finish(self, note: str = "") -> Figure:
        return self.canvas.finish({k: v for k, v in self.legend.items() if k}, self.note + note)


@typeset_style()
def plot_errors(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot the quantiles of each parameter's relative error, (estimate - true) / true.

    Thick bars hold the middle half of the fits, and thin ones the middle 95%. It shows each
    scenario's best cell: select cells first to see others.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Without converged fits that have true values.
    """
    analysis = analysis_of(results, **settings)
    plot = _quantiles(analysis, "relative_bias", "relative error")
    for panel in plot.canvas.panels:
        panel.axhline(0, color=GREY, lw=0.8, zorder=0)
        percentages(panel.yaxis)
    return plot.finish()


@typeset_style()
def plot_standardised(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot the quantiles of (estimate - true) / standard error, against the standard normal's.

    If the errors are right and the estimates normal, the bars end at the dashed lines. It shows
    each scenario's best cell: select cells first to see others.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Without converged fits that have true values and standard errors.
    """
    analysis = analysis_of(results, **settings)
    plot = _quantiles(analysis, "coverage", "(estimate − true) / s.e.")
    reach = min(max(3, *map(abs, plot.canvas.panels[0].get_ylim())), Z_LIMIT)
    for panel in plot.canvas.panels:
        panel.grid(False)
        panel.set_ylim(-reach, reach)
        for probability in LEVELS:
            panel.axhline(NormalDist().inv_cdf(probability), color=GREY, lw=0.6, ls="--", zorder=0)
    return plot.finish()


def _quantiles(analysis: Analysis, measure: str, y_label: str) -> ParameterPanels:
    """Boxes of the estimates' errors, in each scenario's best cell.

    The errors are divided by the true value if `measure` is "relative_bias", and else by the
    standard error.
    """
    table = of_cells(analysis.accuracy, analysis.best_cells).dropna(subset=measure)
    if table.empty:
        raise InputError("this plot needs converged fits with true values and standard errors")
    every = list(table["cell"].unique())
    cells, plot = (
        evenly_spaced(every, MAX_SERIES),
        ParameterPanels(list(table["parameter"].unique()), y_label),
    )
    fits, rows = analysis.fits, analysis.cells.positions(cells)
    true = fits.true[rows, :, None]
    units = (
        np.where(true, true, np.nan)
        if measure == "relative_bias"
        else fits.by_parameter("std_error", rows)
    )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # where none exist
        errors = (fits.by_parameter("estimate", rows) - true) / units
        quantiles = np.nanquantile(errors[:, list(map(fits.names.index, plot.names))], LEVELS, 2)
    axes = dict.fromkeys([*analysis.label.axes_that_differ(cells), *analysis.strategy_axes])
    names = analysis.label.of_cells(cells, axes)
    plot.boxes(dict(zip(names, quantiles.swapaxes(0, 1), strict=True)))
    plot.note += showing_note(len(cells), len(every), "scenarios")
    return plot


@typeset_style()
def plot_coverage(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """Plot the coverage of each parameter's Wald interval.

    A grey band shows where chance alone would keep 19 of 20 coverages. Up to six cells are each
    a series. With more, each estimator is a series, drawn as its cells' median and range.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Raises:
        InputError: Without converged fits that have true values and standard errors.
    """
    analysis = analysis_of(results, **settings)
    table, nominal = (
        analysis.without_repeats(analysis.accuracy).dropna(subset="coverage"),
        analysis.fits.confidence,
    )
    if table.empty:
        raise InputError("this plot needs converged fits with true values and standard errors")
    label, cells = analysis.label, table["cell"]
    axes = label.axes_that_differ(cells) if cells.nunique() <= MAX_SERIES else []
    axes = axes or ["estimator", *label.axes_that_differ(cells, ["fit_model", "restriction"])]
    plot = ParameterPanels(list(table["parameter"].unique()), f"coverage at {level(nominal)}")
    plot.dots(table, label.of_cells(cells, axes), "coverage")
    noise = normal_quantile(0.95) * np.sqrt(nominal * (1 - nominal) / table["n_intervals"].median())
    for panel in plot.canvas.panels:
        panel.axhspan(nominal - noise, min(nominal + noise, 1), color=GREY, alpha=0.2, lw=0)
        panel.axhline(nominal, color=GREY, lw=0.8, zorder=0)
        percentages(panel.yaxis)
    return plot.finish()


@typeset_style()
def plot_published(analysis: Analysis) -> Figure:
    """The ratio of our standard deviation to the paper's, over the band in which they agree."""
    table, margin = pd.concat([table1_agreement(analysis), table4_agreement(analysis)]), STD_MARGIN
    plot = ParameterPanels(list(table["parameter"].unique()), "our std. / published")
    is_few = table["cell"].nunique() <= MAX_SERIES
    plot.dots(table, analysis.label.of_cells(table["cell"], None if is_few else []), "ratio")
    limits = min(table["ratio"].min(), 1 / margin) / 1.15, max(table["ratio"].max(), margin) * 1.15
    for panel in plot.canvas.panels:
        panel.axhspan(1 / margin, margin, color=GREY, alpha=0.2, lw=0)
        panel.axhline(1, color=GREY, lw=0.8, zorder=0)
        panel.set(yscale="log", ylim=limits)
        log_ticks(panel.yaxis, *limits)
    return plot.finish()
