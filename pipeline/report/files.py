"""Write a study's tables, figures and page into its folder."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from hawkes_study.outputs import OutputFolder
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.appendix import scope
from hawkes_study.report.csv_files import as_csv
from hawkes_study.report.document import write_page
from hawkes_study.report.figures import curves, parameters, rows
from hawkes_study.report.formats import as_latex_document, as_markdown
from hawkes_study.report.labels import DAGGER_NOTE
from hawkes_study.report.names import OUTPUTS, PAGE
from hawkes_study.report.outline import Outline
from hawkes_study.report.style import save
from hawkes_study.report.typeset import markdown
from hawkes_study.wording import level

PLOTS: dict[str, Callable[[Analysis], Figure]] = {
    "convergence": curves.plot_convergence,
    "power": curves.plot_power,
    "intervals": curves.plot_intervals,
    "rmse": curves.plot_rmse,
    "clock": curves.plot_clock,
    "cost": rows.plot_cost,
    "selection": rows.plot_selection,
    "errors": parameters.plot_errors,
    "standardised": parameters.plot_standardised,
    "coverage": parameters.plot_coverage,
    "published": parameters.plot_published,
}


def write_report(results: xr.Dataset, folder: Path | str, **settings: float | None) -> str:
    """Write a study's tables, figures and `report.html`, as a run does at its end.

    Only the files that apply to the results are written. Those of an earlier report that no longer
    apply are removed. The three settings are::

        success_threshold   the relative error under which a fit succeeds (default: the study's)
        confidence          the level of intervals; tests are at 1 less it (default: the study's)
        tolerance           the gap in log-likelihood that still counts as at the maximum (0.01)

    Args:
        results: What `open_results` gives, or a selection of it.
        folder: Where to write. A file that you wrote or edited is never replaced.
        **settings: Any of the three above.

    Returns:
        The study's main findings, as text to print.
    """
    analysis, outputs = Analysis(results, **settings), OutputFolder(folder)
    outline = Outline(analysis)
    with outputs.drafts(replacing=set(OUTPUTS) - {PAGE}) as drafts:
        for name, table in _measures(analysis).items():
            (drafts / f"{name}.csv").write_bytes(as_csv(table))
        for name, text in _paper_tables(analysis, outline).items():
            (drafts / name).write_text(text, encoding="utf-8")
        for picture in outline.pictures:
            save(PLOTS[picture.name](analysis), drafts / picture.name)
    page = write_page(outline.page(outputs.path), outputs)
    return f"{outline.summary()}\nResults are in {folder}: start with {page.name}"


def _measures(analysis: Analysis) -> dict[str, pd.DataFrame]:
    measures = {
        "table": analysis.accuracy,
        "convergence": analysis.convergence,
        "strategies": analysis.strategies,
        "paired": analysis.paired,
        "slopes": analysis.slopes,
        "selection": analysis.selection,
        "tests": analysis.tests,
        "intervals": analysis.intervals,
        "statistics": analysis.statistics,
    }
    return {name: table for name, table in measures.items() if len(table)}


def _paper_tables(analysis: Analysis, outline: Outline) -> dict[str, str]:
    tables = outline.tables
    notes = [
        f"{outline.name}: {outline.introduction}",
        "MCSE and ± give the Monte Carlo standard error. Std. is the estimates' standard "
        "deviation, and Model s.e. the root mean square of the fits' standard errors. Unless a "
        f"method is named, coverage is that of {level(analysis.fits.confidence)} Wald intervals.",
        *[DAGGER_NOTE] * bool(analysis.cells.uses_truth.any()),
        *scope(analysis),
    ]
    return {
        "table.md": "\n".join([*map(as_markdown, tables), *(f"{markdown(n)}\n" for n in notes)]),
        "table.tex": as_latex_document(tables, notes),
    }
