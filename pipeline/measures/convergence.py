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
    """A row for each cell. A failed replication counts against the success rate."""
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
