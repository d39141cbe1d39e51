"""How each cell's fits ended, and what they cost."""

from typing import Any

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags
from hawkes_study.measures.fits import Results, fits_of
from hawkes_study.measures.performance import mean, rate, wilson_interval
from hawkes_study.store.variables import Status

FAILURES = [s.name.lower() for s in Status if s not in (Status.PENDING, Status.CONVERGED)]
COSTS = ("evaluations", "gradient_evaluations", "seconds")


def convergence_table(results: Results, **settings: float) -> pd.DataFrame:
    """How each cell's fits ended, and what they cost.

    A fit succeeds if it converged and, over its parameters::

        sqrt(mean(((estimate - true) / true)^2)) < success_threshold

    A parameter whose true value is 0 contributes its plain error, and a failed replication counts
    against the rate. A fit reaches the maximum if its log-likelihood is within `tolerance` of its
    path's maximum, or at a peak a little above that, outside the parameters' bounds. False
    convergence is the share of converged fits that do not reach it.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell. It has `cell`, the axes, a count for each status,
        `success_rate`, `reached_maximum_rate`, `false_convergence_rate`, and the mean
        `evaluations`, `gradient_evaluations` and `seconds` of a fit. Each rate has its Monte Carlo
        error and Wilson interval, such as `success_rate_mcse`, `success_low` and `success_high`.
    """
    fits = fits_of(results, **settings)
    claimed = fits.compared & fits.converged
    columns = {
        "cell": fits.cells.numbers,
        "replications": fits.finished.sum(axis=1),
        "failed": (fits.finished & ~fits.converged).sum(axis=1),
        "successes": np.where(fits.has_truth, fits.succeeded.sum(axis=1), np.nan),
        **rate_columns("success", fits.succeeded, fits.judged, fits.confidence),
        **{status.name.lower(): (fits.status == status).sum(axis=1) for status in Status},
        "n_reached_maximum": fits.compared.sum(axis=1),
        **rate_columns("reached_maximum", fits.reached, fits.compared, fits.confidence),
        "n_false_convergence": claimed.sum(axis=1),
        **rate_columns("false_convergence", ~fits.reached, claimed, fits.confidence),
        "above_maximum": (fits.shortfall < -fits.tolerance).sum(axis=1),
        "n_cost": fits.fitted.sum(axis=1),
    }
    for name in COSTS:
        columns[name], columns[f"{name}_mcse"] = mean(fits.values(name))
    columns |= {"success_threshold": fits.success_threshold, "confidence": fits.confidence}
    return fits.cells.labelled(pd.DataFrame(columns))


def rate_columns(name: str, hits: Flags, trials: Flags, confidence: float) -> dict[str, Any]:
    """A rate with its Monte Carlo error and Wilson interval."""
    value, mcse = rate(hits, trials)
    low, high = wilson_interval(value, trials.sum(axis=-1), confidence)
    return {
        f"{name}_rate": value,
        f"{name}_rate_mcse": mcse,
        f"{name}_low": low,
        f"{name}_high": high,
    }
