"""The convergence figure."""

from collections.abc import Sequence

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hawkes_study.report.labels import describe, varying
from hawkes_study.report.style import COLOURS, DASHES, STYLE

MAX_PANELS, MAX_CURVES, MAX_POINTS = 12, 14, 60


def plot_convergence(convergence: pd.DataFrame, axes: Sequence[str]) -> Figure:
    """Success against beta0, in a panel for each true beta; or by cell, if beta0 does not vary."""
    with rc_context(STYLE):
        if "beta0" in convergence and convergence["beta0"].nunique() > 1:
            return _curves(convergence.dropna(subset="beta0"), axes)
        return _points(convergence.head(MAX_POINTS), axes)


def _curves(table: pd.DataFrame, axes: Sequence[str]) -> Figure:
    by_panel = ["beta", *varying(table, {"parameter_set"} & set(axes))]
    by_curve = varying(table, [a for a in axes if a not in (*by_panel, "beta0")]) or ["estimator"]
    table = table.assign(
        panel=[describe(row, by_panel) for row in table.to_dict("records")],
        curve=[describe(row, by_curve) for row in table.to_dict("records")],
    )
    titles, curves = table["panel"].unique()[:MAX_PANELS], table["curve"].unique()[:MAX_CURVES]
    columns = min(len(titles), 2)
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(7.5, 2.9 * rows + 0.2 * (len(curves) // 2 + 2)), layout="constrained")
    for place, title in enumerate(titles, 1):
        panel = figure.add_subplot(rows, columns, place)
        for i, curve in enumerate(curves):
            points = table[(table["panel"] == title) & (table["curve"] == curve)]
            _curve(panel, points.sort_values("beta0"), curve, i)
        wide = table["beta0"].max() > 300 * table["beta0"].min()
        panel.set(
            title=f"true {title}", xlabel="initial β₀", ylabel="success rate", ylim=(-0.02, 1.02)
        )
        panel.set_xscale("log" if wide else "linear")
        panel.grid(axis="y", alpha=0.25)
    entries = {
        label: handle
        for panel in figure.axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    labels = sorted(entries, key=lambda label: label.startswith("published"))
    figure.legend([entries[label] for label in labels], labels, loc="outside lower center", ncols=2)
    return figure


def _curve(panel: Axes, points: pd.DataFrame, label: str, index: int) -> None:
    if points.empty:
        return
    x, colour = points["beta0"], COLOURS[index % len(COLOURS)]
    dash = DASHES[index % len(DASHES)] if index >= 2 else "-"
    panel.fill_between(
        x, points["success_low"], points["success_high"], color=colour, alpha=0.15, lw=0
    )
    panel.plot(x, points["success_rate"], dash, color=colour, lw=1.3, label=label)
    published = points.get("published_success_rate")
    size = points["sample_size"].iloc[0] if "sample_size" in points else 0
    name = f"published, sample_size = {size:g}"
    if (
        published is not None
        and published.notna().any()
        and name not in panel.get_legend_handles_labels()[1]
    ):
        panel.plot(
            x,
            published,
            "os"[int(size > 5000)],
            color=colour,
            mfc="white",
            ms=3.5,
            mew=0.9,
            label=name,
        )


def _points(table: pd.DataFrame, axes: Sequence[str]) -> Figure:
    figure = Figure(figsize=(7.5, 1 + 0.25 * len(table)), layout="constrained")
    panel, rate = figure.add_subplot(), table["success_rate"]
    spans = [rate - table["success_low"], table["success_high"] - rate]
    panel.errorbar(rate, range(len(table)), xerr=spans, fmt="o", color=COLOURS[0], ms=4)
    shown = varying(table, axes) or ["estimator"]
    panel.set_yticks(range(len(table)), [describe(row, shown) for row in table.to_dict("records")])
    panel.set(xlabel="success rate", xlim=(-0.02, 1.02), ylim=(len(table) - 0.5, -0.5))
    return figure
