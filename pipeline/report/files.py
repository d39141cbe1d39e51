"""Write a study's tables, figures and page into its folder."""

from collections.abc import Callable, Iterator
from pathlib import Path

import xarray as xr
from matplotlib.figure import Figure

from hawkes_study.outputs import OutputFolder
from hawkes_study.report import tables
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.curves import has_costs, plot_convergence, plot_cost
from hawkes_study.report.figures import has_intervals, plot_coverage, plot_rmse, plot_standardised
from hawkes_study.report.findings import failures, findings, scope, table_notes
from hawkes_study.report.formats import Panel, as_latex, as_markdown, as_text, write_csv
from hawkes_study.report.inference import (
    has_clocks,
    has_coverage,
    plot_clock,
    plot_intervals,
    plot_power,
)
from hawkes_study.report.labels import DAGGER, DAGGER_NOTE
from hawkes_study.report.names import OPTIONAL_TABLES, OUTPUTS
from hawkes_study.report.page import page
from hawkes_study.report.style import save

MAX_PRINTED, MAX_PRINTED_ROWS = 8, 16  # cells in full, and lines of other tables
# Each figure, and whether it applies to a study.
FIGURES: dict[str, tuple[Callable[[Analysis], Figure], Callable[[Analysis], bool]]] = {
    "convergence": (plot_convergence, lambda _: True),
    "cost": (plot_cost, has_costs),
    "standardised": (plot_standardised, has_intervals),
    "coverage": (plot_coverage, has_intervals),
    "rmse": (plot_rmse, lambda analysis: not analysis.slopes.empty),
    "power": (plot_power, lambda analysis: bool(analysis.power_curves)),
    "intervals": (plot_intervals, has_coverage),
    "clock": (plot_clock, has_clocks),
}


def write_report(results: xr.Dataset, folder: Path | str, **settings: float | None) -> str:
    """Returns a summary to print. Each file appears whole, and those that no longer apply go."""
    analysis = Analysis(results, **settings)
    outputs = OutputFolder(folder)
    with outputs.drafts(replacing=OUTPUTS) as drafts:
        _write(analysis, drafts)
    first = outputs.places["report.html"].name
    return f"{summary(analysis)}\n\nResults are in {folder}: start with {first}"


def _write(analysis: Analysis, folder: Path) -> None:
    write_csv(analysis.accuracy, folder / "table.csv")
    write_csv(analysis.convergence, folder / "convergence.csv")
    for name in OPTIONAL_TABLES:
        if len(table := getattr(analysis, name)):
            write_csv(table, folder / f"{name}.csv")
    panels = [*tables.accuracy_panels(analysis), *_overviews(analysis)]
    for name, render in [("table.md", as_markdown), ("table.tex", as_latex)]:
        (folder / name).write_text(render(panels, table_notes(analysis)), encoding="utf-8")
    for name, (plot, applies) in FIGURES.items():
        if applies(analysis):
            save(plot(analysis), folder / name)
    images = {file.stem: file for file in folder.glob("*.png")}
    (folder / "report.html").write_text(page(analysis, images), encoding="utf-8")


def _overviews(analysis: Analysis, limit: int | None = None) -> Iterator[Panel]:
    if len(analysis.slopes):
        yield from tables.slope_panels(analysis, limit and MAX_PRINTED)
    if len(analysis.selection):
        yield tables.selection_panel(analysis, limit)
    if len(analysis.tests):
        yield tables.rejection_panel(analysis, limit)
    if len(analysis.intervals):
        yield from tables.interval_panels(analysis, limit and MAX_PRINTED)
    if len(analysis.statistics):
        yield tables.statistic_panel(analysis, limit)


def summary(analysis: Analysis) -> str:
    """A small study in full. In a large one, cells that have rivals appear by their rates."""
    numbers = analysis.cells.numbers
    rivals = {*analysis.paired["cell"], *analysis.paired["reference"]}
    alone = numbers if len(numbers) <= MAX_PRINTED else [c for c in numbers if c not in rivals]
    asks_more = len(analysis.tests) or len(analysis.intervals)  # which is then what it is about
    panels = list(tables.accuracy_panels(analysis, alone[: 0 if asks_more else MAX_PRINTED]))
    if analysis.sweep:
        curves = tables.sweep_panel(analysis, analysis.sweep)
        panels += [curves] * (len(curves.rows) <= MAX_PRINTED_ROWS)
    if len(analysis.strategies):
        panels.append(tables.strategy_panel(analysis, MAX_PRINTED_ROWS))
    parts = [as_text(panel) for panel in [*panels, *_overviews(analysis, MAX_PRINTED_ROWS)]]
    lines = [*findings(analysis), *scope(analysis), failures(analysis)]
    if any(DAGGER in text for text in parts + lines):
        parts.append(DAGGER_NOTE)
    if len(numbers) > MAX_PRINTED:
        lines.append("table.md has every cell.")
    return "\n\n".join([*parts, "\n".join(lines)])
