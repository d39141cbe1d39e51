"""What a wrong model makes of the paths, beside the values that they were simulated with."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from hawkes_study.report.analysis import Analysis, of_cells

MAX_HEADLINES = 2


def compared_models(analysis: Analysis) -> pd.DataFrame:
    """The selection table's rows, with each set of rival models once, by its best strategy."""
    if analysis.selection.empty:
        return analysis.selection
    table = analysis.selection.assign(scenario=analysis.cells.scenarios)
    table = table[table["contest"].isin(of_cells(table, analysis.best_cells)["contest"])]
    rivals = table.groupby("contest")["scenario"].agg(frozenset).drop_duplicates()
    return table[table["contest"].isin(rivals.index) & (table["n"] > 0)]


def estimates_beside_simulated(analysis: Analysis) -> pd.DataFrame:
    """The accuracy of `compared_models`, with a list of `simulated` values in each row.

    That is the true value where there is one. Otherwise it is the simulated model's parameters of
    the same name: beta, or beta_1 and beta_2. They need not mean the same, and give no bias.
    """
    table = of_cells(analysis.accuracy, compared_models(analysis)["cell"]).dropna(subset="mean")
    truths = [analysis.cells.specs[row]["truth"] for row in analysis.cells.positions(table["cell"])]
    simulated = [
        [true] if np.isfinite(true) else [truth[key] for key in same_named(name, truth)]
        for name, true, truth in zip(table["parameter"], table["true"], truths, strict=True)
    ]
    distances = list(map(_distance, table["mean"], simulated))
    return table.assign(simulated=pd.Series(simulated, table.index, object), distance=distances)


def same_named(name: str, names: Collection[str]) -> list[str]:
    """The name itself if it is among the names, and else its numbered copies such as beta_1."""
    numbered = re.compile(rf"{re.escape(name)}_\d+")
    return [name] if name in names else list(filter(numbered.fullmatch, names))


def of_wrong_models(analysis: Analysis, estimates: pd.DataFrame) -> pd.DataFrame:
    """The rows of `estimates_beside_simulated` in which a wrong model has a value to compare."""
    return estimates[
        ~estimates["cell"].isin(analysis.well_specified) & estimates["distance"].notna()
    ]


def headline_estimates(analysis: Analysis) -> pd.DataFrame:
    """The rows of the one or two quantities that show best how far wrong models mislead.

    Quantities with a true value come first. Next come those that are axes of the study, as beta
    is for a Hawkes model. Then come those that are furthest from the simulated values.
    """
    table = estimates_beside_simulated(analysis)
    wrong = of_wrong_models(analysis, table)
    ranks = wrong.groupby("parameter").agg(truths=("true", "count"), distance=("distance", "max"))
    ranks["is_axis"] = [bool(same_named(name, analysis.cells.names)) for name in ranks.index]
    best = ranks.sort_values(["truths", "is_axis", "distance"], ascending=False).index
    chosen = [table[table["parameter"] == name] for name in best[:MAX_HEADLINES]]
    return pd.concat(chosen) if chosen else table.head(0)


def _distance(estimate: float, values: list[float]) -> float:
    """The relative distance from the estimate to the nearest of the values, from 0 to 1."""
    gaps = (abs(estimate - value) / (abs(estimate) + abs(value) or 1) for value in values)
    return min(gaps, default=np.nan)


def name_models(analysis: Analysis, cells: Any) -> list[str]:
    """Labels that tell these cells apart, and say which of them fit the true model."""
    true = set(analysis.well_specified)
    names = analysis.label.of_cells(cells)
    return [
        (name or "fitted model") + " (true)" * (cell in true)
        for cell, name in zip(cells, names, strict=True)
    ]
