"""How fast the error falls as the sample grows."""

import numpy as np
import pandas as pd

from hawkes_study.measures.accuracy import accuracy_table
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import normal_quantile


def slope_table(results: Results, **settings: float) -> pd.DataFrame:
    """How fast the error falls with the sample size, or with the duration.

    This is the least-squares slope of log RMSE against log size, which is -0.5 in theory. Its
    error is the Monte Carlo one, widened where the points scatter more than that explains.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each parameter and each series of cells that differ only in
        size. It has the series' first `cell`, the other axes, `parameter`, the number of `sizes`,
        `slope`, `slope_mcse`, and an interval from `slope_low` to `slope_high`.
    """
    fits = fits_of(results, **settings)
    return slopes_of(fits, accuracy_table(fits))


def slopes_of(fits: Fits, accuracy: pd.DataFrame) -> pd.DataFrame:
    """`slope_table`, from an accuracy table that has already been computed."""
    cells, size_axis = fits.cells, fits.cells.size_axis
    if size_axis is None:
        return pd.DataFrame()
    others = cells.axes_except(size_axis)
    points = accuracy[["cell", "parameter", "rmse", "rmse_mcse", "n"]].assign(
        series=accuracy["cell"].map(pd.Series(cells.groups(others), cells.numbers)),
        x=accuracy["cell"].map(np.log(cells.axes[size_axis])),
        variance=(accuracy["rmse_mcse"] / accuracy["rmse"]) ** 2,
    )
    points = points[np.isfinite(points["x"]) & (points["variance"] > 0)]
    keys = [points["series"], points["parameter"]]
    groups = points.groupby(keys, sort=False)
    x = points["x"] - groups["x"].transform("mean")
    y = pd.Series(np.log(points["rmse"]))
    y -= y.groupby(keys).transform("mean")
    weight = x / (x**2).groupby(keys).transform("sum")
    residual = y - x * (weight * y).groupby(keys).transform("sum")
    terms = {
        "slope": weight * y,
        "variance": weight**2 * points["variance"],
        "misfit": residual**2 / points["variance"],
    }
    sums = pd.DataFrame(terms).groupby(keys, sort=False).sum()
    table = groups.agg(cell=("cell", "first"), sizes=("x", "nunique"), n=("n", "sum"))
    scatter = (sums["misfit"] / (table["sizes"] - 2)).where(table["sizes"] > 2, 1).clip(lower=1)
    slope, error = sums["slope"], np.sqrt(sums["variance"] * scatter)
    half = normal_quantile(fits.confidence) * error
    table = table.assign(
        slope=slope, slope_mcse=error, slope_low=slope - half, slope_high=slope + half
    )
    return cells.labelled(table[table["sizes"] > 1].reset_index("parameter"), others)
