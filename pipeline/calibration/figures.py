"""Residuals, jump sizes, and estimates from day to day and within a day."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from hawkes_study.calibration.day import Day
from hawkes_study.calibration.rolling import Rolling
from hawkes_study.models.quotes import EVENT_TYPES
from hawkes_study.report.style import COLOURS, STYLE

LARGEST_JUMP = 15  # with a bar of its own
Z_95 = 1.96
DECAY, NARROWING = "decay rate, per second", "narrowing excitation"
# Each panel's label, and the names of the estimates that it shows.
ROLLING_PANELS = {
    "base rates, per second": r"(mu|eta)(_\d+)*",
    DECAY: r"beta(_\d+)*",
    "branching ratio": "branching_ratio",
    NARROWING: r"(alpha_w\d|xi)(_\d+)*_over_beta(_\d+)*",
}


@rc_context(STYLE)
def plot_residuals(days: Sequence[Day]) -> Figure:
    """A curve for each day, which follows the diagonal if the model fits."""
    figure, panels = by_event_type("unit exponential quantile", "residual quantile")
    for kind, panel in enumerate(panels):
        for i, day in enumerate(days):
            named = len(days) <= len(COLOURS)
            look = {"color": COLOURS[i], "label": day.label} if named else {"color": COLOURS[0]}
            alpha = 1 if named else 0.35
            panel.plot(*day.qq_curves[kind], lw=1.1, alpha=alpha, **look)  # type: ignore[arg-type]
        panel.axline((0, 0), slope=1, color="0.4", lw=0.8, ls="--", label="a perfect fit")
    panels[0].legend(loc="upper left")
    return figure


@rc_context(STYLE)
def plot_rolling(rolling: Rolling, title: str) -> Figure:
    """The mid-price, and under it each window's estimates at the window's middle."""
    figure = Figure(figsize=(7.5, 8.5), layout="constrained")
    figure.suptitle(f"{title}: rolling estimates, with robust 95% bands", size="large")
    price, *panels = figure.subplots(1 + len(ROLLING_PANELS), sharex=True)
    price.plot(rolling.mid_prices, color="black", lw=0.8)
    price.set_ylabel("mid-price")
    price.ticklabel_format(axis="y", useOffset=False)
    for panel, (label, pattern) in zip(panels, ROLLING_PANELS.items(), strict=True):
        lines = rolling.estimates.filter(regex=f"^(?:{pattern})$")
        if label == NARROWING and lines.shape[1] > len(COLOURS):  # so add up the scales
            totals = lines.columns.str.replace(r"_\d+(?=_over_|$)", "", regex=True)
            lines = lines.T.groupby(totals, sort=False).sum(min_count=1).T
            label += ",\nover all scales"
        names = list(lines.columns[: len(COLOURS)])
        for name, colour in zip(names, COLOURS, strict=False):
            shown = name.replace("_over_", " / ")
            panel.plot(lines[name], ".-", color=colour, lw=0.8, ms=2, label=shown)
        panel.set_ylabel(label)
        if label == DECAY and lines.gt(0).any(axis=None):
            panel.set_yscale("log")
            panel.yaxis.set_major_formatter(LogFormatter())
            panel.yaxis.set_minor_formatter(LogFormatter())
        draw_bands(panel, rolling.estimates.combine_first(lines), names)
        if len(names) > 1:
            panel.legend(loc="lower right", bbox_to_anchor=(1, 0.9), ncols=min(len(names), 4))
    panels[-1].xaxis.set_major_formatter(DateFormatter("%H:%M"))  # type: ignore[no-untyped-call]
    panels[-1].set_xlabel("the market's time")
    figure.align_ylabels()
    return figure


def draw_bands(panel: Axes, estimates: pd.DataFrame, names: list[str]) -> None:
    """Draw 95% bands around the estimates with errors. On a log scale they are the log's."""
    if estimates.reindex(columns=names).isna().all(axis=None):
        say_unmeasured(panel)
        return
    bands = {}
    for name, colour in zip(names, COLOURS, strict=False):
        if f"se_{name}" in estimates and estimates[f"se_{name}"].notna().any():
            value, span = estimates[name], Z_95 * estimates[f"se_{name}"]
            low, high = (value - span).clip(lower=0), value + span
            if panel.get_yscale() == "log":
                factor = np.exp((span / value).clip(upper=20))
                low, high = value / factor, value * factor
            bands[colour] = low, high
            # An invisible line stretches the axis over most of the band. All of it would flatten
            # the curves, since a window with few events has a very wide one.
            panel.plot(value.index[[0, 0]], [low.quantile(0.05), high.quantile(0.95)], alpha=0)
    panel.set_ylim(panel.get_ylim())
    for colour, (low, high) in bands.items():
        panel.fill_between(estimates.index, low, high, color=colour, alpha=0.2, lw=0)


def say_unmeasured(panel: Axes) -> None:
    panel.text(0.5, 0.5, "not measurable", ha="center", color="0.4", transform=panel.transAxes)
    panel.set_yticks([])


@rc_context(STYLE)
def plot_jumps(jumps: pd.DataFrame) -> Figure:
    figure, panels = by_event_type("jump size in ticks", "share of jumps")
    largest = min(int(jumps["size"].max()), LARGEST_JUMP)
    sizes = np.arange(1, largest + 1)
    for name, panel in zip(EVENT_TYPES, panels, strict=True):
        own = jumps[jumps["type"] == name]
        seen, drawn = (
            np.bincount(own["size"].clip(upper=largest), own[column], largest + 1)[1:]
            for column in ("share", "probability")
        )
        panel.bar(sizes, seen, color=COLOURS[0], label="observed")
        panel.plot(sizes, drawn, "o", color=COLOURS[1], ms=3, label="without the spread's cap")
    shown = sizes[:: 1 if largest < 10 else 2]
    more = "+" * bool(jumps["size"].max() > largest)
    panels[0].set_xticks(shown, [f"{size}{more * int(size == largest)}" for size in shown])
    panels[1].legend()
    return figure


def by_event_type(xlabel: str, ylabel: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(7.5, 5.6))
    figure.subplots_adjust(left=0.09, right=0.98, bottom=0.1, top=0.94, wspace=0.08, hspace=0.2)
    panels = list(figure.subplots(2, 2, sharex=True, sharey=True).flat)
    for name, panel in zip(EVENT_TYPES, panels, strict=True):
        panel.set_title(name.replace("_", " "), y=1)
    figure.supxlabel(xlabel, size="medium")
    figure.supylabel(ylabel, size="medium")
    return figure, panels


@rc_context(STYLE)
def plot_estimates(estimates: pd.DataFrame) -> Figure:
    names = [column.removeprefix("se_") for column in estimates.filter(regex="^se_").columns]
    rows = -(-len(names) // 3)
    height = 1.5 + 1.65 * rows  # inches
    figure = Figure(figsize=(7.5, height))
    margins = {"left": 0.09, "right": 0.98, "bottom": 0.85 / height, "top": 1 - 0.65 / height}
    figure.subplots_adjust(**margins, wspace=0.33, hspace=0.28)
    figure.suptitle("Daily estimates, with robust 95% intervals", size="large", y=1 - 0.12 / height)
    places = np.arange(len(estimates))
    shown = places[:: -(-len(places) // 5)]
    for i, name in enumerate(names):
        panel = figure.add_subplot(rows, 3, i + 1)
        values, spans, title = estimates[name], Z_95 * estimates[f"se_{name}"], name
        for label, ratios in estimates.filter(regex=f"^{name}_over_").iloc[:, :1].items():
            if ratios.count() > values.count():  # the clock hides its decay rate
                values, spans, title = ratios, spans * np.nan, str(label).replace("_over_", " / ")
        panel.plot(places, values, "o-", color=COLOURS[0], ms=2.5, lw=0.8)
        panel.vlines(places, values - spans, values + spans, color=COLOURS[0], lw=0.8)
        panel.set_title(title, y=1)
        panel.locator_params(axis="y", nbins=4)
        if not values.count():
            say_unmeasured(panel)
        panel.set_xticks(shown, estimates["day"].str[-14:].iloc[shown], rotation=45, ha="right")
        panel.set_xlim(-0.5, len(places) - 0.5)
        panel.tick_params(labelbottom=i >= len(names) - 3)
    return figure
