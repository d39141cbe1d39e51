"""Write a study's tables and figures into its folder."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import xarray as xr

from hawkes_study.measures.accuracy import accuracy_table
from hawkes_study.measures.convergence import convergence_table
from hawkes_study.report.figures import plot_convergence
from hawkes_study.report.labels import axis_text, describe, varying
from hawkes_study.report.published import with_published_rates, with_published_table
from hawkes_study.report.style import save
from hawkes_study.report.tables import Panel, as_latex, as_markdown, as_text, panels
from hawkes_study.store.read import study_of

MAX_PRINTED = 8  # cells


def write_report(results: xr.Dataset, folder: Path) -> str:
    """Returns a summary to print."""
    axes = study_of(results)["axes"]
    table = with_published_table(accuracy_table(results), results)
    convergence = with_published_rates(convergence_table(results), results)
    table.to_csv(folder / "table.csv", index=False)
    convergence.to_csv(folder / "convergence.csv", index=False)
    shown = panels(table, axes)
    (folder / "table.md").write_text("\n\n".join(map(as_markdown, shown)) + "\n", encoding="utf-8")
    (folder / "table.tex").write_text(as_latex(shown), encoding="utf-8")
    save(plot_convergence(convergence, axes), folder / "convergence")
    return "\n\n".join([*summary(table, convergence, axes), f"Results are in {folder}"])


def summary(table: pd.DataFrame, convergence: pd.DataFrame, axes: Sequence[str]) -> list[str]:
    """A sweep of beta0 is shown by its success rates, and other cells in full."""
    swept = convergence.iloc[:0]
    if (
        "beta0" in convergence
        and convergence["beta0"].nunique() > 1
        and len(convergence) > MAX_PRINTED
    ):
        swept = convergence.dropna(subset="beta0")
    others = convergence["cell"][~convergence["cell"].isin(swept["cell"])]
    printed = panels(table[table["cell"].isin(others.head(MAX_PRINTED))], axes)
    parts = [as_text(panel) for panel in printed + success_panels(swept, axes)[:MAX_PRINTED]]
    failed, total = convergence["failed"].sum(), convergence["replications"].sum()
    more = " table.md has every cell." if len(convergence) > MAX_PRINTED else ""
    return [*parts, f"{failed:,} of {total:,} replications failed.{more}"]


def success_panels(swept: pd.DataFrame, axes: Sequence[str]) -> list[Panel]:
    if swept.empty:
        return []
    by_panel = varying(swept, [axis for axis in axes if axis not in ("beta0", "estimator")])
    titles = [describe(row, by_panel or ["start"]) for row in swept.to_dict("records")]
    result = []
    for title, cells in swept.groupby(pd.Series(titles, swept.index), sort=False):
        rates = cells.pivot_table("success_rate", "beta0", "estimator", dropna=False)
        if "published_success_rate" in cells:
            rates["published"] = cells.groupby("beta0")["published_success_rate"].first()
        rates = rates.dropna(axis=1, how="all").iloc[:: -(-len(rates) // 12)]
        rows = [["beta0", *map(axis_text, rates.index)]]
        rows += [
            [str(name), *(f"{rate:.3f}".replace("nan", "") for rate in rates[name])]
            for name in rates
        ]
        result.append(Panel(f"Success rate: {title}", rows))
    return result
