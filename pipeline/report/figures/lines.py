"""Panels of curves, which all figures of a measure against a number are made of."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from hawkes_study.report.figures.canvas import (
    Canvas,
    evenly_spaced,
    percentages,
    plain_numbers,
    showing_note,
)
from hawkes_study.report.style import COLOURS, DASHES, GREY, MARKERS

MAX_PANELS, MAX_CURVES = 12, 14
MAX_MARKED = 9  # points of a curve that get markers and bars. More get a band
SHIFT, ALL_SHIFTS = 3.5 / 72, 18 / 72  # inches between neighbouring markers, and across all


class Curves:
    """A figure of curves in panels. Add to its `canvas` and `legend`, and then `finish` it.

    `points` has the columns `panel` and `curve`, which are labels, `x` and `y`, and optionally the
    ends `low` and `high` of an interval. A curve's `colour` and `dash` may be given as numbers.
    """

    def __init__(
        self,
        points: pd.DataFrame,
        x_label: str,
        y_label: str,
        log_x: bool,
        columns: int = 2,
        most_marked: int = MAX_MARKED,
    ) -> None:
        every_title, every_curve = list(points["panel"].unique()), list(points["curve"].unique())
        titles = evenly_spaced(every_title, min(MAX_PANELS, 3 * columns))
        curves = evenly_spaced(every_curve, MAX_CURVES)
        self.note = showing_note(len(titles), len(every_title), "panels")
        self.note += showing_note(len(curves), len(every_curve), "curves")
        height = 2.1 if len(titles) <= columns else 1.7 if columns == 2 else 1.25
        self.canvas = Canvas(len(titles), columns, height)
        self.panels = dict(zip(titles, self.canvas.panels, strict=True))
        self.legend: dict[str, Artist] = dict.fromkeys(curves, Artist())
        self.points = points[points["panel"].isin(titles) & points["curve"].isin(curves)]
        for title, panel in self.panels.items():
            own = self.points[self.points["panel"] == title].sort_values("x", kind="stable")
            self._draw(panel, own, curves, most_marked)
            self.canvas.title(panel, title)
            self.canvas.x_label(panel, x_label)
            if log_x:
                self.canvas.log_x(panel, points["x"].min(), points["x"].max())
            else:
                panel.locator_params("x", nbins=6 if columns == 2 else 3)
                plain_numbers(panel.xaxis)
            panel.grid()
        percentages(self.canvas.panels[0].yaxis)
        self.canvas.y_label(y_label)

    def _draw(
        self, panel: Axes, points: pd.DataFrame, curves: Sequence[str], most_marked: int
    ) -> None:
        """Draw one panel. Curves that coincide all show: dashes interleave, and markers shift."""
        groups = dict(list(points.groupby("curve", sort=False)))
        present = [name for name in curves if name in groups]
        for place, name in enumerate(present):
            own, style = groups[name], curves.index(name)
            colour, dash = (own[k].iloc[0] if k in own else style for k in ("colour", "dash"))
            x, y, ends = (
                own["x"].to_numpy(float),
                own["y"].to_numpy(),
                own.filter(["low", "high"]).to_numpy().T,
            )
            ink: dict[str, Any] = {"color": COLOURS[colour % len(COLOURS)], "clip_on": False}
            dashes = (4 * colour, (3, 5)) if dash == 1 else DASHES[dash % len(DASHES)]
            line: dict[str, Any] = {"ls": dashes, "lw": 1.1}
            marker: dict[str, Any] = {}
            panel.plot(x, y, **ink, **line)
            if len(own) <= most_marked:
                marker = {"marker": MARKERS[style % len(MARKERS)], "ms": 3.5}
                shift = min(SHIFT, ALL_SHIFTS / len(present)) * (place - (len(present) - 1) / 2)
                aside = panel.transData + ScaledTranslation(
                    shift * bool(len(ends)), 0, self.canvas.figure.dpi_scale_trans
                )
                panel.add_artist(Line2D(x, y, ls="", transform=aside, **ink, **marker))
                if len(ends):
                    panel.vlines(x, *ends, lw=0.6, transform=aside, **ink)
                    panel.update_datalim(np.column_stack([np.tile(x, 2), ends.ravel()]))
            elif len(ends):
                panel.fill_between(x, *ends, alpha=0.15, lw=0, **ink)
            self.legend[name] = Line2D([], [], **ink, **line, **marker)

    def reference(self, y: float, name: str = "") -> None:
        """A line across each panel."""
        for panel in self.canvas.panels:
            self.legend[name] = panel.axhline(y, color=GREY, lw=0.9)

    def finish(self, note: str = "") -> Figure:
        named: dict[str, Artist] = {
            name: line for name, line in self.legend.items() if name and isinstance(line, Line2D)
        }
        return self.canvas.finish(named, self.note + note)
