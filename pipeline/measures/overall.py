"""Bias and coverage pooled over many cells or parameters, which can show a small shared fault."""

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags, Integers
from hawkes_study.measures.fits import Fits
from hawkes_study.measures.inference import interval_statistic
from hawkes_study.measures.performance import normal_quantile, pooled_mean


def overall_bias(fits: Fits, accuracy: pd.DataFrame) -> pd.DataFrame:
    """By parameter, the mean `relative_bias` of these rows. Each set of paths counts once."""
    paths = accuracy["cell"].map(pd.Series(fits.cells.paths, fits.cells.numbers))
    table = accuracy.assign(paths=paths, variance=accuracy["relative_bias_mcse"] ** 2)
    table = table.dropna(subset="variance").drop_duplicates(["parameter", "paths"])
    sums = table.groupby("parameter", sort=False).agg(
        cells=("cell", "size"),
        n=("n", "sum"),
        relative_bias=("relative_bias", "mean"),
        variance=("variance", "sum"),
    )
    return sums.assign(relative_bias_mcse=np.sqrt(sums["variance"]) / sums["cells"]).reset_index()


def overall_coverage(
    fits: Fits, table: pd.DataFrame, method: str | None = None
) -> tuple[float, float]:
    """The coverage pooled over a table's cells and parameters, and its error, clustered by path.

    Each interval counts once, so a cell with more parameters weighs more. The table has rows of
    `accuracy_table`, or those of `interval_table` for one `method`.
    """
    chosen = np.zeros(fits.true.shape, bool)
    parameters = pd.Index(fits.names).get_indexer(pd.Index(table["parameter"]))
    chosen[fits.cells.positions(table["cell"]), parameters] = True
    hits, counted = np.zeros(fits.status.shape), np.zeros(fits.status.shape, bool)
    statistic, attempted = interval_statistic(fits, method) if method else (None, fits.converged)
    for slab in fits.slabs():
        if len(rows := slab.start + np.flatnonzero(chosen[slab].any(axis=1))):
            covers = _covers(fits, rows, statistic) & chosen[rows, :, None]
            hits[rows] = covers.sum(axis=1)
            counted[rows] = attempted[rows]
    intervals = np.broadcast_to(chosen.sum(axis=1, keepdims=True), hits.shape)  # of each fit
    coverage = hits[counted].sum() / intervals[counted].sum()
    # The delta method, for a ratio of two means.
    _, error, _ = pooled_mean(hits - coverage * intervals, counted, fits.cells.paths)
    return float(coverage), float(error / intervals[counted].mean())


def _covers(fits: Fits, rows: Integers, statistic: str | None) -> Flags:
    """[cell, parameter, replication]. Without a statistic, the intervals are Wald's."""
    true = fits.true[rows, :, None]
    if statistic:
        lower, upper = (fits.by_parameter(end, rows, statistic) for end in ("lower", "upper"))
        return (lower <= true) & (true <= upper)
    estimates, errors = (fits.by_parameter(name, rows) for name in ("estimate", "std_error"))
    reach = normal_quantile(fits.confidence) * np.where(np.isfinite(errors), errors, 0)
    return np.abs(estimates - true) <= reach
