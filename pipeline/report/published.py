"""Lee and Seo's published values, for the cells that repeat one of their experiments."""

import json
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.kernels.arrays import Flags, Floats

TABLE1_SAMPLE_SIZE = 10_000


def with_published_table(table: pd.DataFrame, results: xr.Dataset) -> pd.DataFrame:
    """Adds `published_mean` and `published_std`, if any cell has them."""
    matches = []
    for _, rows in _read("table1.csv").groupby("set"):
        published = rows.drop(columns="set").set_index("row")
        found = _cells_like(results, published.loc["True"].to_dict(), TABLE1_SAMPLE_SIZE)
        values = {
            "parameter": published.columns,
            "published_mean": published.loc["Mean"].to_numpy(),
            "published_std": published.loc["Std."].to_numpy(),
        }
        matches += [pd.DataFrame({"cell": c, **values}) for c in results["cell"].values[found]]
    return table.merge(pd.concat(matches), how="left") if matches else table


def with_published_rates(convergence: pd.DataFrame, results: xr.Dataset) -> pd.DataFrame:
    """Adds `published_success_rate`, if any cell has one."""
    if "beta0" not in convergence:
        return convergence
    rates: Floats = np.full(len(convergence), np.nan)
    published = _read("figure4.csv")
    for beta, size in published[["true_beta", "n"]].drop_duplicates().to_numpy():
        curve = published[(published["true_beta"] == beta) & (published["n"] == size)]
        alphas = {f"alpha_{name}": beta / 4 for name in ("s1", "s2", "m", "w1", "w2")}
        for eta in (0.1, 0.0):  # the curves' and the text's
            truth = {"mu": 0.1, "eta": eta, **alphas, "beta": beta, "xi": beta / 10}
            found = _cells_like(results, truth, size) & (convergence["start"] == "paper").to_numpy()
            rates[found] = convergence["beta0"][found].map(curve.set_index("beta0")["success_rate"])
    return (
        convergence if np.isnan(rates).all() else convergence.assign(published_success_rate=rates)
    )


def _cells_like(results: xr.Dataset, truth: dict[Any, float], sample_size: int) -> Flags:
    """Which cells simulate and fit the paper's model with these parameters and this many events."""
    found = np.zeros(results.sizes["cell"], bool)
    if "sample_size" in results.coords and set(truth) <= set(results["parameter"].values):
        true = results["true"].sel(parameter=list(truth)).values
        found |= np.isclose(true, list(truth.values())).all(axis=1)
        found &= results["sample_size"].values == sample_size
        for i in np.flatnonzero(found):
            model = json.loads(results["spec"].values[i])["model"]
            found[i] = model.get("variant", "relative") == "relative"
    return found


def _read(name: str) -> pd.DataFrame:
    with (files("hawkes_study.conf") / "published" / name).open() as file:
        return pd.read_csv(file)
