"""A path beside its intensities, as in the paper's Figure 1."""

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.model import Params
from hawkes_study.models.paths import EventPath
from hawkes_study.models.quotes import QuotePath
from hawkes_study.report.style import COLOURS, DASHES, STYLE, Plot

POINTS = 2000  # at which the intensities are drawn, besides either side of each event


def plot_path(
    model: HawkesModel,
    params: Params,
    path: EventPath,
    start: float | None = None,
    end: float | None = None,
) -> Figure:
    """Plot a path's quotes or events above its intensities, as in the paper's Figure 1.

    Args:
        model: A Hawkes model.
        params: The parameters at which to compute the intensities.
        path: One path.
        start: The first time to show: by default the path's `start`.
        end: The last time to show: by default the path's `end`.
    """
    start, end = path.start if start is None else start, path.end if end is None else end
    if not path.start <= start < end <= path.end:
        raise InputError(f"{start} to {end} is not within the window {path.start} to {path.end}")
    times = path.times
    first, stop = times.searchsorted([start, end], side="right")
    events = times[first:stop]
    at = np.sort(np.r_[np.linspace(start, end, POINTS), events, np.nextafter(events, np.inf)])
    with rc_context(STYLE):
        figure = Plot(figsize=(7.5, 4.5), layout="constrained")
        top, bottom = figure.subplots(2, sharex=True)
        if isinstance(path, QuotePath):
            _quotes(top, path, np.r_[start, events, end], first)
        else:
            top.plot(events, path.types[first:stop], "|", color="black")
            top.set(ylabel="type")
            top.set_yticks(range(len(model.event_types)), model.event_types)
        for kind, curve in enumerate(model.intensities(params, path, at).T):
            dash, colour = DASHES[kind % len(DASHES)], COLOURS[kind % len(COLOURS)]
            label = model.event_types[kind].replace("_", " ")
            bottom.plot(at, curve, dash, color=colour, lw=1.1, label=label)
        bottom.set(xlabel="time", ylabel="intensity", xlim=(start, end))
        figure.legend(loc="outside lower center", ncols=6)
    return figure


def _quotes(panel: Axes, path: QuotePath, steps: Floats, first: int) -> None:
    for name, ticks, colour in [("ask", path.ask_ticks, "black"), ("bid", path.bid_ticks, "grey")]:
        prices = ticks[first : first + len(steps) - 1] * path.tick
        panel.stairs(prices, steps, baseline=None, color=colour, label=name)
    panel.set(ylabel="price")
    panel.ticklabel_format(useOffset=False)
