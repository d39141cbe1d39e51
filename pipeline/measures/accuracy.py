"""How close the estimates come to the truth, for each cell and parameter."""

import numpy as np
import pandas as pd

from hawkes_study.checks import one_of, positive
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import coverage_and_power_of_all_fits, performance


def accuracy_table(results: Results, **settings: float) -> pd.DataFrame:
    """Bias, spread and coverage of the estimates, over the fits that converged.

    The measures are those of `performance`, except that every converged fit counts towards
    coverage and power. One without a standard error does not reject, and covers only a value
    that it equals. Rates and relative measures are fractions.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell and each parameter or derived quantity. It has `cell`,
        the axes, `parameter`, `true`, the counts `replications`, `failed` and `n`, and measures
        such as `mean`, `bias`, `std`, `rmse` and `coverage`. Each measure's Monte Carlo standard
        error is in ``<measure>_mcse``.
    """
    fits = fits_of(results, **settings)
    return fits.cells.labelled(pd.concat([_accuracy(fits, rows) for rows in fits.slabs()]))


def _accuracy(fits: Fits, rows: slice) -> pd.DataFrame:
    true, finished = fits.true[rows], fits.finished[rows]
    estimates, errors = (fits.by_parameter(name, rows) for name in ("estimate", "std_error"))
    measures = performance(estimates, errors, true, fits.confidence)
    measures |= coverage_and_power_of_all_fits(
        estimates, errors, true, fits.converged[rows, None], fits.confidence
    )
    columns = {
        "cell": fits.cells.numbers[rows, None],
        "parameter": np.array(fits.names, object),
        "true": true,
        **{name: measures[name] for name in ("mean", "bias", "std")},
        "replications": finished.sum(axis=1, keepdims=True),
        "failed": (finished & ~fits.converged[rows]).sum(axis=1, keepdims=True),
        **measures,
    }
    present = fits.owned[rows] | (measures["n"] > 0)
    return pd.DataFrame({k: np.broadcast_to(v, true.shape)[present] for k, v in columns.items()})


def replications_needed(table: pd.DataFrame, measure: str, mcse: float) -> "pd.Series[float]":
    """How many replications would bring a measure's Monte Carlo error down to a target.

    It allows for failures at their present rate::

        needed = replications * (present error / mcse)^2

    Args:
        table: A table of measures with a column `replications`, such as `accuracy_table` gives.
        measure: One of its columns that has a Monte Carlo error, such as "bias".
        mcse: The target for that error.

    Returns:
        A Series with a number for each row. It is NaN where no variation has been seen yet.
    """
    suffix = "_mcse"
    one_of(
        "measure", measure, [c.removesuffix(suffix) for c in table.columns if c.endswith(suffix)]
    )
    ratio = table[measure + suffix] / positive("mcse", mcse)
    needed = (table["replications"] * ratio**2).where(ratio > 0)
    return pd.Series(np.ceil(needed.round(6)), name="replications_needed")
