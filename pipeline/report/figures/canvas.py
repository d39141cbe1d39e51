"""Panels and a legend, laid out in inches.

matplotlib's own layout measures every label, which takes about as long as the drawing.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from hawkes_study.report.labels import DAGGER_NOTE
from hawkes_study.report.style import WIDTH, Plot
from hawkes_study.report.typeset import DAGGER, mathtext
from hawkes_study.wording import exact

Item = TypeVar("Item")

CHARACTER, LINE = 0.064, 0.18  # inches that text takes
LEFT, RIGHT, BETWEEN = 0.72, 0.25, 0.3  # margins in inches
TICK_LABELS = 0.3
MAX_TICKS = 8  # of a log axis as wide as the figure


class Canvas:
    """A grid of panels with one y axis. Draw in `panels`, and then `finish` it."""

    def __init__(
        self, count: int, columns: int, height: float, left: float = LEFT, share_y: bool = True
    ) -> None:
        self.columns = min(count, columns)
        self.rows, self.height, self.left = -(-count // self.columns), height, left
        self.width = (WIDTH - left - RIGHT - BETWEEN * (self.columns - 1)) / self.columns
        self.figure = Plot(figsize=(WIDTH, height))
        self.panels: list[Axes] = []
        for i in range(count):
            first = self.panels[0] if i and share_y else None
            self.panels.append(self.figure.add_axes((0, 0, 1, 1), sharey=first))
            self.panels[i].tick_params(labelleft=i % self.columns == 0)
        self._title_lines, self._under = 0, TICK_LABELS

    def title(self, panel: Axes, text: str) -> None:
        """Give a panel its title, on up to three lines."""
        characters = int((self.width + BETWEEN / 3) / CHARACTER)
        lines = textwrap.wrap(text, characters, max_lines=3, break_on_hyphens=False)
        panel.set_title("\n".join(map(mathtext, lines)), y=1)
        self._title_lines = max(self._title_lines, len(lines))

    def x_label(self, panel: Axes, text: str) -> None:
        panel.set_xlabel(mathtext(text))
        panel.xaxis.set_label_coords(0.5, -TICK_LABELS / self.height)
        self.make_room_under(TICK_LABELS + LINE)

    def y_label(self, text: str) -> None:
        for panel in self.panels[:: self.columns]:
            panel.set_ylabel(text)
            panel.yaxis.set_label_coords((LINE - self.left) / self.width, 0.5)

    def make_room_under(self, inches: float) -> None:
        self._under = max(self._under, inches)

    def log_x(self, panel: Axes, low: float, high: float) -> None:
        panel.set_xscale("log")
        log_ticks(panel.xaxis, low, high, max(2, min(MAX_TICKS, int(self.width / 0.45))))

    def finish(self, legend: Mapping[str, Artist] | None = None, note: str = "") -> Figure:
        """Place the panels, with the legend and a note under them."""
        legend = legend or {}
        notes = [note, DAGGER_NOTE * any(DAGGER in label for label in legend)]
        notes = [line for text in notes for line in textwrap.wrap(text, 120)]
        widest = CHARACTER * min(90, max(map(len, legend), default=0)) + 0.55
        legend_rows = -(-len(legend) // max(1, int(WIDTH / widest)))
        bottom = (LINE + 0.03) * legend_rows + LINE * len(notes) + 0.12 * bool(legend)
        step = self._under + self.height + LINE * self._title_lines + 0.14
        height = bottom + step * self.rows
        self.figure.set_figheight(height)
        for i, panel in enumerate(self.panels):
            row, column = divmod(i, self.columns)
            x = self.left + column * (self.width + BETWEEN)
            y = bottom + step * (self.rows - 1 - row) + self._under
            panel.set_position((x / WIDTH, y / height, self.width / WIDTH, self.height / height))
        if legend:
            self.figure.legend(
                list(legend.values()),
                [mathtext(label) for label in legend],
                loc="lower center",
                bbox_to_anchor=(0.5, LINE * len(notes) / height),
                ncols=-(-len(legend) // legend_rows),
                borderaxespad=0,
                columnspacing=1.2,
            )
        if notes:
            text = "\n".join(notes)
            self.figure.text(0.5, 0.05 / height, text, ha="center", va="bottom", size=9)
        return self.figure


def log_ticks(axis: Axis, low: float, high: float, most: int = MAX_TICKS) -> None:
    """Put ticks at round numbers such as 10,000 on a log axis: at most `most` of them."""
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    for steps in [(1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)]:
        ticks = np.outer(powers, steps).ravel()
        if len(ticks := ticks[(0.999 * low <= ticks) & (ticks <= 1.001 * high)]) <= most:
            break
    spaced_out = FixedLocator(ticks[:: -(-len(ticks) // most) or 1].tolist())
    axis.set_major_locator(spaced_out if len(ticks) > 1 else MaxNLocator(3))
    axis.set_minor_locator(NullLocator())
    plain_numbers(axis)


def plain_numbers(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: exact(value).replace("-", "−"))


def percentages(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: f"{100 * value:,.6g}%".replace("-", "−"))


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of the items, evenly spaced from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places]


def showing_note(shown: int, total: int, things: str) -> str:
    """Such as "Showing 6 of 9 series. ", or "" if all are shown."""
    return f"Showing {shown:,} of {total:,} {things}. " * (shown < total)
