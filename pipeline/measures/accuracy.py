"""How close the estimates come to the truth, for each cell and parameter."""

import numpy as np
import pandas as pd

from hawkes_study.checks import one_of, positive
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import over_every_fit, performance


def accuracy_table(results: Results, **settings: float) -> pd.DataFrame:
    """A row for each cell and parameter or derived quantity, over the fits that converged."""
    fits = fits_of(results, **settings)
    return fits.cells.labelled(pd.concat([_accuracy(fits, rows) for rows in fits.slabs()]))


def _accuracy(fits: Fits, rows: slice) -> pd.DataFrame:
    true, finished = fits.true[rows], fits.finished[rows]
    estimates, errors = (fits.by_parameter(name, rows) for name in ("estimate", "std_error"))
    measures = performance(estimates, errors, true, fits.confidence)
    measures |= over_every_fit(estimates, errors, true, fits.converged[rows, None], fits.confidence)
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
    """For each row, how many replications would bring a measure's Monte Carlo error to `mcse`.

    It allows for failures at their present rate. It is NaN where no variation has been seen yet.
    """
    suffix = "_mcse"
    one_of(
        "measure", measure, [c.removesuffix(suffix) for c in table.columns if c.endswith(suffix)]
    )
    ratio = table[measure + suffix] / positive("mcse", mcse)
    needed = (table["replications"] * ratio**2).where(ratio > 0)
    return pd.Series(np.ceil(needed.round(6)), name="replications_needed")
