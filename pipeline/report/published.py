"""Lee and Seo's published values, for the cells that repeat one of their experiments."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.kernels.arrays import Flags, Floats

TABLE1_SAMPLE_SIZE = 10_000
TABLE4_DURATION = 19_800  # seconds from 10:00 to 15:30


def with_published_table(table: pd.DataFrame, results: xr.Dataset) -> pd.DataFrame:
    """Adds `published_mean` and `published_std`, if any cell has them.

    For the days of Table 4, `published_std` is the paper's standard error, and there is no mean.
    """
    matches = [
        values.rename_axis("parameter").reset_index().assign(cell=cell)
        for truth, length, values in _experiments()
        for cell in results["cell"].values[_cells_like(results, truth.to_dict(), **length)]
    ]
    return table.merge(pd.concat(matches), how="left") if matches else table


def _experiments() -> Iterator[tuple[Any, dict[str, float], pd.DataFrame]]:
    """The true parameters, the length of a path, and the published values by parameter."""
    for _, rows in _read("table1.csv").groupby("set"):
        columns = rows.drop(columns="set").set_index("row").T
        values = pd.DataFrame({"published_mean": columns["Mean"], "published_std": columns["Std."]})
        yield columns["True"], {"sample_size": TABLE1_SAMPLE_SIZE}, values
    for _, day in _read("table4.csv").set_index("date").iterrows():
        errors = day.filter(regex="^se_").rename(lambda name: name.removeprefix("se_"))
        values = pd.DataFrame({"published_mean": np.nan, "published_std": errors})
        yield day[errors.index], {"duration": TABLE4_DURATION}, values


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
            found = _cells_like(results, truth, sample_size=size)
            found &= (convergence["start"] == "paper").to_numpy()
            rates[found] = convergence["beta0"][found].map(curve.set_index("beta0")["success_rate"])
    return (
        convergence if np.isnan(rates).all() else convergence.assign(published_success_rate=rates)
    )


def _cells_like(results: xr.Dataset, truth: dict[Any, float], **length: float) -> Flags:
    """Which cells simulate and fit the paper's model with these parameters and paths this long."""
    ((axis, value),) = length.items()
    found = np.zeros(results.sizes["cell"], bool)
    if axis in results.coords and set(truth) <= set(results["parameter"].values):
        true = results["true"].sel(parameter=list(truth)).values
        found |= np.isclose(true, list(truth.values())).all(axis=1)
        found &= results[axis].values == value
        for i in np.flatnonzero(found):
            spec = json.loads(results["spec"].values[i])
            relative = spec["model"].get("variant", "relative") == "relative"
            found[i] = relative and not any(
                map(spec.get, ["fit_model", "restriction", "resolution"])
            )
    return found


def _read(name: str) -> pd.DataFrame:
    with (files("hawkes_study.conf") / "published" / name).open() as file:
        return pd.read_csv(file)
