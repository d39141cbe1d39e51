"""What a wrong model makes of the paths, beside the values that they were simulated with."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hawkes_study.report.analysis import Analysis, of_cells
from hawkes_study.store.variables import axis_name

MAX_HEADLINES = 2


def estimates_beside_simulated(analysis: Analysis) -> pd.DataFrame:
    """The accuracy of each scenario's best cell, with a list of `simulated` values in each row.

    That is the true value where there is one. Otherwise it is the simulated model's parameters of
    the same name: beta, or beta_1 and beta_2. They need not mean the same, and give no bias.
    """
    table = of_cells(analysis.accuracy, analysis.leading).dropna(subset="mean")
    truths = [analysis.cells.specs[row]["truth"] for row in analysis.positions(list(table["cell"]))]
    simulated = [
        [true] if np.isfinite(true) else [truth[key] for key in namesakes(name, truth)]
        for name, true, truth in zip(table["parameter"], table["true"], truths, strict=True)
    ]
    return table.assign(simulated=pd.Series(simulated, table.index, object))


def namesakes(name: str, truth: Mapping[str, float]) -> list[str]:
    numbered = re.compile(rf"{re.escape(name)}_\d+")
    return [name] if name in truth else list(filter(numbered.fullmatch, truth))


def headline_estimates(analysis: Analysis) -> pd.DataFrame:
    """The rows of the one or two quantities that show best how far wrong models mislead.

    First come those that have a true value, then those whose namesake is an axis of the study, and
    then those that are furthest from their namesakes.
    """
    table = estimates_beside_simulated(analysis)
    wrong = table[~table["cell"].isin(analysis.well_specified) & table["simulated"].map(len).gt(0)]
    on_axes = {
        k: 0.0 for k in analysis.cells.truths if axis_name(str(k)) in analysis.cells.true_axes
    }
    ranks = pd.DataFrame(
        {
            "has_truth": wrong["true"].notna(),
            "is_axis": [bool(namesakes(name, on_axes)) for name in wrong["parameter"]],
            "distance": list(map(_distance, wrong["mean"], wrong["simulated"])),
        }
    )
    best = ranks.groupby(wrong["parameter"]).max().sort_values(list(ranks), ascending=False)
    chosen = [table[table["parameter"] == name] for name in best.index[:MAX_HEADLINES]]
    return pd.concat(chosen) if chosen else table.head(0)


def _distance(estimate: float, values: list[float]) -> float:
    return min(abs(estimate - value) / (abs(estimate) + abs(value) or 1) for value in values)


def name_models(analysis: Analysis, cells: Any) -> list[str]:
    """Labels that tell these cells apart, and say which of them fit the true model."""
    true = set(analysis.well_specified)
    names = analysis.label.of_cells(cells)
    return [
        (name or "fitted model") + " (true)" * (cell in true)
        for cell, name in zip(cells, names, strict=True)
    ]
