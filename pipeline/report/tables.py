"""The measures as tables for people."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd

from hawkes_study.measures.convergence import FAILURES
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.formats import Panel
from hawkes_study.report.labels import (
    METHODS,
    RATES,
    axis_text,
    bracketed,
    counted,
    figure,
    level,
    percent,
)

Row = Mapping[Any, Any]
Entry = Callable[[Row], str]

COLUMNS = 10  # parameters side by side; more go into a further panel
SWEEP_COLUMNS = 8


def digits(key: str, count: int, scale: float = 1) -> Entry:
    return lambda row: figure(scale * row[key], count)


def estimated(key: str, count: int, scale: float = 1) -> Entry:
    value, error = digits(key, count, scale), digits(f"{key}_mcse", 2, scale)
    return lambda row: bracketed(value(row), error(row))


def share(key: str, *details: str) -> Entry:
    return lambda row: bracketed(percent(row[key]), *(percent(row[name]) for name in details))


def estimated_share(key: str) -> Entry:
    return share(key, f"{key}_mcse")


def rate(stem: str) -> Entry:
    return share(f"{stem}_rate", f"{stem}_low", f"{stem}_high")


def exact(key: str) -> Entry:
    return lambda row: axis_text(row.get(key, math.nan))


def as_published(key: str) -> Entry:
    return lambda row: exact(key)(row).replace(",", "")


PUBLISHED = {
    "Published mean": as_published("published_mean"),
    "Published std.": as_published("published_std"),
}
BRIEF = {
    "True": digits("true", 4),
    "Mean": digits("mean", 4),
    "Bias": digits("bias", 2),
    "MCSE of bias": digits("bias_mcse", 2),
    "Std.": digits("std", 3),
    "Model s.e.": digits("model_std_error", 3),
    "RMSE": digits("rmse", 3),
    "Coverage": share("coverage"),
    **PUBLISHED,
}
DENOMINATORS = {"Estimates": exact("n"), "Intervals": exact("n_intervals")}
FULL = {
    "True": digits("true", 4),
    "Mean": digits("mean", 4),
    "Bias": estimated("bias", 2),
    "Relative bias": estimated_share("relative_bias"),
    "Std.": estimated("std", 3),
    "Model s.e.": estimated("model_std_error", 3),
    "Its relative error": estimated_share("std_error_relative_error"),
    "MSE": estimated("mse", 3),
    "RMSE": estimated("rmse", 3),
    "Coverage": estimated_share("coverage"),
    "Bias-eliminated coverage": estimated_share("bias_eliminated_coverage"),
    "Median bias": estimated("median_bias", 2),
    "MAD": estimated("mad", 3),
    **PUBLISHED,
    **DENOMINATORS,
}


def records(table: pd.DataFrame) -> Iterator[Row]:
    """Row by row, without holding them all."""
    names = list(table.columns)
    return (dict(zip(names, row, strict=True)) for row in table.itertuples(False, None))


def accuracy_panels(
    analysis: Analysis, cells: Any = None, entries: Mapping[str, Entry] = BRIEF
) -> Iterator[Panel]:
    """The paper's layout: a panel for each cell, with a column for each parameter."""
    table = analysis.accuracy
    chosen = table if cells is None else table[table["cell"].isin(cells)]
    for cell, group in groupby(records(chosen), itemgetter("cell")):
        rows = list(group)
        failed = rows[0]["failed"]
        fits = rows[0]["replications"] - failed
        title = (
            f"Cell {cell}: {analysis.label.full(cell)} ({counted(fits, 'fit')}, {failed:,} failed)"
        )
        uneven = any(row["n_intervals"] != fits for row in rows)
        shown = {**entries, **(DENOMINATORS if uneven else {})}
        for first in range(0, len(rows), COLUMNS):
            columns = rows[first : first + COLUMNS]
            lines = ([name, *map(entry, columns)] for name, entry in shown.items())
            header = ["", *(row["parameter"] for row in columns)]
            yield Panel(title, header, [line for line in lines if any(line[1:])])


def listing(title: str, table: pd.DataFrame, name: Entry, entries: Mapping[str, Entry]) -> Panel:
    """A line for each row of the table, without the columns that stay empty."""
    rows = list(records(table))
    columns = {head: [entry(row) for row in rows] for head, entry in entries.items()}
    columns = {"": [name(row) for row in rows]} | {k: v for k, v in columns.items() if any(v)}
    return Panel(title, list(columns), [list(line) for line in zip(*columns.values(), strict=True)])


def cell_name(analysis: Analysis) -> Entry:
    return lambda row: f"{row['cell']}: {analysis.label(row['cell'])}"


def convergence_panel(analysis: Analysis, limit: int) -> Panel:
    entries = {
        "Finished": exact("replications"),
        "Failed": exact("failed"),
        "Success": rate("success"),
        "Published": lambda row: percent(row.get("published_success_rate", math.nan)),
        "At the maximum": lambda row: out_of(row, "reached_maximum"),
        "False convergence": lambda row: out_of(row, "false_convergence"),
        "Evaluations": estimated("evaluations", 3),
        "ms a fit": estimated("seconds", 3, 1000),
    }
    return listing("Cells", analysis.convergence.head(limit), cell_name(analysis), entries)


def failure_panel(analysis: Analysis, limit: int) -> Panel:
    """The cells with the most failures."""
    table = analysis.convergence.query("failed > 0").nlargest(limit, "failed")
    kinds = {kind.replace("_", " ").capitalize(): exact(kind) for kind in FAILURES}
    entries = {"Finished": exact("replications"), **kinds}
    return listing("Cells with failures", table, cell_name(analysis), entries)


def out_of(row: Row, stem: str) -> str:
    value = estimated_share(f"{stem}_rate")(row)
    return value and f"{value} of {row[f'n_{stem}']:,}"


def strategy_panel(analysis: Analysis, limit: int) -> Panel:
    entries = {
        "Cells": exact("cells"),
        "Success": lambda row: out_of(row, "success"),
        "In the worst cell": share("worst_success_rate"),
        "At the maximum": estimated_share("reached_maximum_rate"),
        "False convergence": estimated_share("false_convergence_rate"),
        "Evaluations": digits("evaluations", 3),
        "ms a fit": digits("seconds", 3, 1000),
    }
    order = ["reached_maximum_rate", "success_rate", "seconds"]
    table = analysis.strategies.sort_values(order, ascending=[False, False, True]).head(limit)
    return listing("Strategies", table, lambda row: analysis.strategy(row["cell"]), entries)


def paired_panel(analysis: Analysis, limit: int) -> Panel:
    entries = {
        "Against cell": lambda row: str(row["reference"]),
        **{key.capitalize(): exact(key) for key in ("pairs", "wins", "losses")},
        "Difference in success": share("success_difference", "difference_low", "difference_high"),
        "p": digits("p_value", 2),
        "In relative error": estimated("error_difference", 2),
        "In log-likelihood": estimated("log_likelihood_difference", 2),
    }
    return listing("Paired comparisons", analysis.paired.head(limit), cell_name(analysis), entries)


def selection_panel(analysis: Analysis, limit: int | None = None) -> Panel:
    def criterion(key: str) -> Entry:
        return lambda row: f"{row[key]:.1f}" if row["n"] and not math.isnan(row[key]) else ""

    entries = {
        "Contest": exact("contest"),
        "Fits": exact("n"),
        "Parameters": exact("parameters"),
        "AIC": criterion("aic"),
        "BIC": criterion("bic"),
        "Shared paths": lambda row: exact("n_win")(row) if row["n_win"] else "",
        "Wins by AIC": share("aic_win_rate"),
        "Wins by BIC": share("bic_win_rate"),
        "Residuals rejected": rate("rejection"),
    }
    table = analysis.selection.sort_values("contest", kind="stable")[:limit]
    title = "Model selection (AIC and BIC compare only within a contest)"
    return listing(title, table, cell_name(analysis), entries)


def rejection_panel(analysis: Analysis, limit: int | None = None) -> Panel:
    """A line for each test and cell, and a column for each method."""
    table, lines = analysis.tests, dict[str, dict[str, str]]()
    for row in sorted(records(table), key=lambda row: row["test"]):
        kind = {True: "size", False: "power", None: "rate"}[row["null_is_true"]]
        name = f"{row['hypothesis']}, {kind} in {cell_name(analysis)(row)}"
        lines.setdefault(name, {})[row["method"]] = estimated_share("rejection_rate")(row)
    methods = list(table["method"].unique())
    rows = [[name, *(line.get(m, "") for m in methods)] for name, line in lines.items()]
    title = f"Rejection rates at the {level(table['level'].iloc[0])} level"
    return Panel(title, ["", *(METHODS[method] for method in methods)], rows[:limit])


def interval_panels(analysis: Analysis, limit: int | None = None) -> Iterator[Panel]:
    entries = {"Coverage": share("coverage"), "Mean length": digits("mean_length", 3)}
    for _, table in list(analysis.intervals.groupby("cell"))[:limit]:
        found = {(row["method"], row["parameter"]): row for row in records(table)}
        first, names = next(records(table)), list(table["parameter"].unique())
        lines = (
            [
                f"{head}, {METHODS[m]}",
                *(entry(found[m, n]) if (m, n) in found else "" for n in names),
            ]
            for head, entry in entries.items()
            for m in table["method"].unique()
        )
        title = (
            f"{level(first['confidence'])} intervals in cell {cell_name(analysis)(first)} "
            f"({counted(first['n'], 'fit')})"
        )
        yield Panel(title, ["", *names], [line for line in lines if any(line[1:])])


def statistic_panel(analysis: Analysis, limit: int | None = None) -> Panel:
    entries = {
        "Values": exact("n"),
        "Mean": estimated("mean", 4),
        "Std.": digits("std", 3),
        "5%": digits("quantile_05", 3),
        "Median": digits("median", 3),
        "95%": digits("quantile_95", 3),
    }
    name = cell_name(analysis)
    return listing(
        "Statistics",
        analysis.statistics[:limit],
        lambda row: f"{row['statistic']} in {name(row)}",
        entries,
    )


def slope_panels(analysis: Analysis, limit: int | None = None) -> Iterator[Panel]:
    entries = {"Slope": "slope", "Lower limit": "slope_low", "Upper limit": "slope_high"}
    others = analysis.cells.besides(analysis.cells.size_axis)
    for cell, series in list(analysis.slopes.groupby("cell", sort=False))[:limit]:
        name = analysis.label(series["cell"].iloc[0], others)
        rows = [[head, *(f"{x:.3f}" for x in series[key])] for head, key in entries.items()]
        rows.append(["Sizes", *map(str, series["sizes"])])
        title = f"Slope of log RMSE against log size, from cell {cell!s}: {name}"
        yield Panel(title, ["", *series["parameter"]], rows)


def sweep_panel(analysis: Analysis, sweep: str) -> Panel:
    """A line of rates for each curve, at some of the swept values."""
    stem, name = analysis.criterion, RATES[analysis.criterion]
    axes = analysis.cells.axes.dropna(subset=sweep)
    others = analysis.cells.varying(analysis.cells.besides(sweep), axes.index)
    values = sorted(axes[sweep].unique())
    values = values[:: -(-len(values) // SWEEP_COLUMNS)]
    curves: dict[str, dict[float, float]] = {}
    rates = analysis.convergence.set_index("cell")[f"{stem}_rate"]
    for cell, value, found in zip(axes.index, axes[sweep], rates[axes.index], strict=True):
        curves.setdefault(analysis.label(cell, others), {})[value] = found
    rows = [
        [label, *(percent(curve.get(value, math.nan)) for value in values)]
        for label, curve in curves.items()
    ]
    return Panel(f"{name.capitalize()} by {sweep}", ["", *map(axis_text, values)], rows)
