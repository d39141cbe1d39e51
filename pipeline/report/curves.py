"""Figures of how often fits succeed, and at what cost."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hawkes_study.checks import InputError, one_of
from hawkes_study.report.analysis import GUESS, Analysis, analysis_of
from hawkes_study.report.canvas import add_legend, first_of, panel_grid, plain_ticks, set_title
from hawkes_study.report.labels import RATES
from hawkes_study.report.style import COLOURS, DASHES, GREY, MARKERS, typeset_style
from hawkes_study.report.typeset import mathtext

MAX_PANELS, MAX_CURVES, MAX_POINTS = 12, 14, 48
RATE_LIMITS = (-0.02, 1.02)


@typeset_style()
def plot_convergence(
    results: xr.Dataset | Analysis, rate: str | None = None, **settings: float
) -> Figure:
    """A rate with its Wilson interval, against beta0 or another swept option, or else by cell."""
    analysis = analysis_of(results, **settings)
    stem = one_of("rate", rate or analysis.criterion, RATES)
    names = {f"{stem}_rate": "rate", f"{stem}_low": "low", f"{stem}_high": "high"}
    table = analysis.convergence.set_index("cell")
    points = table[list(names)].rename(columns=names)
    points["published"] = table.get(f"published_{stem}_rate", np.nan)
    points = points.dropna(subset="rate")
    if analysis.sweep:
        swept = points.assign(x=analysis.cells.axes.loc[points.index, analysis.sweep])
        if len(swept := swept.dropna(subset="x")):
            return _curves(analysis, swept, analysis.sweep, RATES[stem])
    return _points(analysis, points, RATES[stem])


def _arranged(analysis: Analysis, points: pd.DataFrame, sweep: str) -> pd.DataFrame:
    """A panel for each scenario, and a curve for each size and strategy while they are few."""
    cells, shown = analysis.cells, points.index
    varying = cells.varying(cells.besides(sweep), shown)
    sizes = [axis for axis in varying if axis == cells.size_axis]
    by_panel = [a for a in cells.scenario_axes if a in varying + cells.true_axes and a not in sizes]
    strategy = [axis for axis in varying if axis in cells.strategy_axes]

    def crowded() -> bool:
        return len(cells.axes.loc[shown, sizes + strategy].drop_duplicates()) > len(COLOURS)

    if strategy and crowded():
        by_panel, sizes = by_panel + sizes, []
    if set(strategy) - set(cells.start_axes) and crowded():
        by_panel += [axis for axis in strategy if axis in cells.start_axes]
        strategy = [axis for axis in strategy if axis not in cells.start_axes]
    roles = {"panel": by_panel, "size": sizes, "strategy": strategy or ["estimator"]}
    return points.assign(**{k: [analysis.label(c, v) for c in shown] for k, v in roles.items()})


def _curves(analysis: Analysis, points: pd.DataFrame, sweep: str, name: str) -> Figure:
    table = _arranged(analysis, points, sweep).sort_values("x", kind="stable")
    in_order = table.loc[points.index]
    titles, sizes, strategies = (list(in_order[k].unique()) for k in ("panel", "size", "strategy"))
    curves = [(strategy, size) for strategy in strategies for size in sizes]
    figure, panels = panel_grid(min(len(titles), MAX_PANELS), 2, 2.7, sharey=True)
    span = table["x"].min(), table["x"].max()
    ours: dict[str, Any] = {}
    published: dict[str, Any] = {}
    for title, panel in zip(titles, panels, strict=False):
        rows, quoted = table[table["panel"] == title], set()
        for i, (strategy, size) in enumerate(curves[:MAX_CURVES]):
            curve = rows[(rows["strategy"] == strategy) & (rows["size"] == size)]
            if curve.empty:
                continue
            k = sizes.index(size)
            hue, dash = (k, strategies.index(strategy)) if len(sizes) > 1 else (i, i)
            line = _curve(panel, curve, hue, dash, len(strategies) > 2 or len(curve) == 1)
            ours[", ".join(filter(None, [strategy, size]))] = line
            if curve["published"].notna().any() and size not in quoted:
                quoted.add(size)
                look: Any = {"color": line.get_color(), "mfc": "white", "ms": 3.5, "mew": 0.9}
                (dots,) = panel.plot(curve["x"], curve["published"], MARKERS[k % 4], **look)
                published[", ".join(filter(None, ["Lee and Seo", size]))] = dots
        wide = span[0] > 0 and span[1] > 300 * span[0]
        set_title(panel, title)
        panel.set(ylim=RATE_LIMITS, xscale="log" if wide else "linear")
        panel.set_xlabel(mathtext(f"initial value {sweep}" if sweep == GUESS else sweep))
        plain_ticks(panel.xaxis, span if wide else ())
        panel.grid(axis="y")
    for panel in panels[::2]:
        panel.set_ylabel(name)
    note = first_of(MAX_PANELS, len(titles), "panels") + first_of(MAX_CURVES, len(curves), "curves")
    add_legend(figure, ours | published, 3 if published else 4, note)
    return figure


def _curve(panel: Axes, curve: pd.DataFrame, hue: int, dash: int, marked: bool) -> Line2D:
    """Curves that coincide all show: their dashes interleave, and their markers nest."""
    colour = COLOURS[hue % len(COLOURS)]
    look: Any = {"ls": (4 * hue, (3, 5)) if dash == 1 else DASHES[dash % len(DASHES)], "lw": 1.3}
    if marked:
        look |= {"marker": MARKERS[hue % len(MARKERS)], "ms": max(3, 8 - hue), "mfc": "none"}
    shade = 0.07 if marked else 0.15
    panel.fill_between(curve["x"], curve["low"], curve["high"], color=colour, alpha=shade, lw=0)
    return panel.plot(curve["x"], curve["rate"], color=colour, clip_on=False, **look)[0]


def _points(analysis: Analysis, points: pd.DataFrame, name: str) -> Figure:
    shown = points.head(MAX_POINTS)
    figure, (panel,) = panel_grid(1, 1, 0.8 + 0.22 * max(len(shown), 1))
    rows = np.arange(len(shown))
    panel.hlines(rows, shown["low"], shown["high"], color=COLOURS[0])
    panel.plot(shown["rate"], rows, "o", color=COLOURS[0], ms=4)
    panel.set_yticks(rows, [mathtext(label) for label in analysis.names(shown.index)])
    panel.set(xlabel=name, xlim=RATE_LIMITS, ylim=(max(len(shown), 1) - 0.5, -0.5))
    panel.set_title(first_of(len(shown), len(points), "cells"))
    panel.grid(axis="x")
    return figure


@typeset_style()
def plot_cost(results: xr.Dataset | Analysis, **settings: float) -> Figure:
    """How often each strategy succeeds, and reaches the maximum, against its time per fit."""
    analysis = analysis_of(results, **settings)
    if not has_costs(analysis):
        raise InputError("a plot of cost needs fits by two or more strategies on the same paths")
    cells, table = analysis.cells, analysis.strategies.dropna(subset="seconds")
    varying = cells.varying([a for a in cells.strategy_axes if a != GUESS], table["cell"])
    starts, estimators = (
        [analysis.label(cell, axes) for cell in table["cell"]]
        for axes in ([a for a in varying if (a in cells.start_axes) == of] for of in (True, False))
    )
    markers = {k: MARKERS[i % len(MARKERS)] for i, k in enumerate(dict.fromkeys(starts))}
    looks: dict[str, Any] = {
        k: {"color": COLOURS[i % len(COLOURS)], "mfc": "white" if i >= len(COLOURS) else None}
        for i, k in enumerate(dict.fromkeys(estimators))
    }
    rates = [r for r in ("success", "reached_maximum") if table[f"{r}_rate"].notna().any()]
    figure, panels = panel_grid(len(rates), 2, 2.8)
    times = 1000 * table["seconds"].to_numpy()
    span = times.min() / 1.6, times.max() * 1.6
    for panel, stem in zip(panels, rates, strict=True):
        rate, error = table[f"{stem}_rate"], table[f"{stem}_rate_mcse"]
        panel.vlines(times, rate - error, rate + error, GREY, lw=0.8)
        points = list(zip(starts, estimators, times, rate, strict=True))
        for start, estimator, x, y in reversed(points):
            panel.plot(x, y, markers[start], ms=5, clip_on=False, **looks[estimator])
        panel.set(xscale="log", xlim=span, xlabel="milliseconds a fit")
        panel.set(ylim=RATE_LIMITS, ylabel=RATES[stem])
        plain_ticks(panel.xaxis, span)
        panel.grid()
    entries = {k: Line2D([], [], ls="", marker="o", **look) for k, look in looks.items()}
    entries |= {k: Line2D([], [], ls="", marker=m, color=GREY) for k, m in markers.items()}
    entries.pop("", None)
    note = first_of(2 * MAX_CURVES, len(entries), "names")
    add_legend(figure, dict(list(entries.items())[: 2 * MAX_CURVES]), note=note)
    return figure


def has_costs(analysis: Analysis) -> bool:
    table, key = analysis.strategies, f"{analysis.criterion}_rate"
    return len(table) > 1 and not table.dropna(subset=["seconds", key]).empty
