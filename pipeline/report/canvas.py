"""Panels, legends and ticks, as the study's figures use them."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from hawkes_study.report.labels import DAGGER, DAGGER_NOTE, axis_text
from hawkes_study.report.style import WIDTH, Plot
from hawkes_study.report.typeset import mathtext

LINE = 0.21  # inches for a line of a legend
LINE_CHARACTERS = 115


def panel_grid(count: int, columns: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Plot(figsize=(WIDTH, height * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


def add_legend(
    figure: Figure, entries: Mapping[str, Any], columns: int = 4, note: str = ""
) -> None:
    """Below the panels, which keep their height."""
    if not entries:
        return
    fitting = LINE_CHARACTERS // (max(map(len, entries)) + 9)
    columns = max(1, min(columns, fitting))
    notes = list(filter(None, [note, DAGGER_NOTE * any(DAGGER in label for label in entries)]))
    figure.legend(
        list(entries.values()),
        [mathtext(label) for label in entries],
        loc="outside lower center",
        ncols=columns,
        title="\n".join(notes) or None,
        title_fontsize=9,
    )
    lines = -(-len(entries) // columns) + len(notes)
    figure.set_figheight(figure.get_figheight() + LINE * lines + 0.1)


def set_title(panel: Axes, title: str) -> None:
    """On as many lines as a panel of half the width needs, up to three."""
    lines = textwrap.wrap(title, 54, max_lines=3, break_on_hyphens=False)
    panel.set_title("\n".join(map(mathtext, lines)))


def first_of(shown: int, total: int, things: str) -> str:
    """A note, if a figure cannot hold everything."""
    return f"Showing {shown:,} of {total:,} {things}. " * (shown < total)


def plain_ticks(axis: Axis, log_span: Sequence[float] = ()) -> None:
    """Numbers such as 10,000. A log axis gives its span, and gets more ticks if that is short."""
    if len(log_span):
        short = max(log_span) < 150 * min(log_span)
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if short else (1,)))
        axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: axis_text(value))
