"""Lee and Seo's published values, for the cells that repeat one of their experiments."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags
from hawkes_study.measures.cells import Cells
from hawkes_study.measures.fits import Fits

PATHS = 500  # the paper's replications, for each number of Table 1 and Figure 4
TABLE1_SAMPLE_SIZE = 10_000
TABLE4_DURATION = 19_800  # seconds from 10:00 to 15:30
FIGURE4_THRESHOLD = 0.2


def table1(cells: Cells) -> pd.DataFrame:
    """By cell and parameter: `published_mean`, `published_std`, and each one's `_rounding`."""
    matches = []
    for _, rows in _read("table1.csv").groupby("set"):
        printed = rows.drop(columns="set").set_index("row").T.rename_axis("parameter")
        values = pd.DataFrame(index=printed.index)
        for name, texts in [
            ("published_mean", printed["Mean"]),
            ("published_std", printed["Std."]),
        ]:
            decimals = [len(text.partition(".")[2]) for text in texts]
            values[name], values[f"{name}_rounding"] = (
                texts.astype(float),
                0.5 / 10.0 ** np.array(decimals),
            )
        found = _cells_like(cells, printed["True"].to_dict(), "sample_size", TABLE1_SAMPLE_SIZE)
        matches += [values.reset_index().assign(cell=cell) for cell in cells.numbers[found]]
    return pd.concat(matches, ignore_index=True) if matches else pd.DataFrame()


def table4(cells: Cells) -> pd.DataFrame:
    """By cell and parameter: the day's standard error as `published_std`. There is no mean."""
    matches = []
    for day in _read("table4.csv").to_dict("records"):
        errors = {str(k)[3:]: float(text) for k, text in day.items() if str(k).startswith("se_")}
        found = _cells_like(cells, {k: day[k] for k in errors}, "duration", TABLE4_DURATION)
        matches += [
            {"cell": cell, "parameter": name, "published_mean": np.nan, "published_std": error}
            for cell in cells.numbers[found]
            for name, error in errors.items()
        ]
    return pd.DataFrame(matches)


def figure4(fits: Fits) -> "pd.Series[float]":
    """By cell, the success rate, where the start, optimiser and threshold are the paper's too."""
    cells, rates = fits.cells, {}
    if fits.success_threshold != FIGURE4_THRESHOLD:
        return pd.Series(dtype=float)
    for _, curve in _read("figure4.csv").astype(float).groupby(["true_beta", "n"]):
        beta, size = curve["true_beta"].iloc[0], curve["n"].iloc[0]
        points = dict(zip(curve["beta0"], curve["success_rate"], strict=True))
        for eta in (0.1, 0.0):  # the eta that gives the paper's curves, and that in its text
            alphas = {f"alpha_{name}": beta / 4 for name in ("s1", "s2", "m", "w1", "w2")}
            truth = {"mu": 0.1, "eta": eta, **alphas, "beta": beta, "xi": beta / 10}
            for row in np.flatnonzero(_cells_like(cells, truth, "sample_size", size)):
                start, estimator = cells.specs[row]["start"], cells.specs[row]["estimator"]
                if start["_target_"].endswith(".Paper") and estimator["_target_"].endswith(".Bfgs"):
                    rates[cells.numbers[row]] = points.get(start.get("beta0"), np.nan)
    return pd.Series(rates, dtype=float).dropna()


def _cells_like(cells: Cells, truth: Mapping[Any, Any], axis: str, length: float) -> Flags:
    """Which cells simulate and fit the paper's model with these parameters and paths this long."""
    found = np.zeros(len(cells.numbers), bool)
    if axis in cells.axes and set(truth) <= set(cells.truths.columns):
        true = cells.truths[list(truth)].to_numpy(float)
        found |= np.isclose(true, list(map(float, truth.values()))).all(axis=1)
        found &= cells.axes[axis].to_numpy() == length
    for row in np.flatnonzero(found):
        spec = cells.specs[row]
        is_definition1 = spec["model"].get("variant", "relative") == "relative"
        is_plain_fit = not any(map(spec.get, ["fit_model", "restriction", "resolution"]))
        found[row] = is_definition1 and is_plain_fit and len(spec["truth"]) == len(truth)
    return found


@cache
def _read(name: str) -> pd.DataFrame:
    """A published table as text, which shows how far the paper has rounded each number."""
    with (files("hawkes_study.conf") / "published" / name).open() as file:
        return pd.read_csv(file, dtype=str)
