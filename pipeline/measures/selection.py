"""How well each fitted model describes the paths, where true values may not exist."""

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.measures.cells import codes, positions_by_code
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import count, mean, rate, share, wilson_interval


def selection_table(results: Results, **settings: float) -> pd.DataFrame:
    """Which fitted model AIC and BIC choose, and how often the residual test rejects each.

    Models compete if they have the same paths, clock, start and estimator, and a likelihood of the
    same event types. A model wins a path if all its rivals converged there, and none has a lower
    criterion. Its excess is its criterion less that of the rival with the lowest mean, on those
    paths.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell. It has `cell`, the axes, a `contest` number that
        rivals share, the number of free `parameters`, and the mean `aic`, `aic_win_rate` and
        `aic_excess`, with the same three for `bic`. `rejection_rate` is that of the residual test.
        Each measure's Monte Carlo standard error is in ``<measure>_mcse``.
    """
    fits = fits_of(results, **settings)
    cells = fits.cells
    sizes = np.array(
        [len(model["parameters"]) if model else np.nan for model in cells.models], float
    )
    sizes -= [spec.get("equalities", 0) for spec in cells.specs]
    events = [model and model["event_types"] for model in cells.models]
    contests = codes(zip(cells.data, cells.groups(cells.strategy_axes), events, strict=True))
    deviance = np.where(fits.converged, -2 * fits.values("log_likelihood"), np.nan)
    penalties = {"aic": 2, "bic": np.log(np.maximum(fits.values("observations"), 1))}
    table = pd.DataFrame(
        {"cell": cells.numbers, "contest": contests, "parameters": sizes, "n": count(deviance)}
    )
    for name, penalty in penalties.items():
        criterion = deviance + penalty * sizes[:, None]
        wins, shared = _contest(criterion, positions_by_code(contests))
        table[name], table[f"{name}_mcse"] = mean(criterion)
        table[f"{name}_win_rate"], table[f"{name}_win_rate_mcse"] = rate(wins, shared)
        excess = criterion - criterion[_lowest_means(table[name], contests)]
        table[f"{name}_excess"], table[f"{name}_excess_mcse"] = mean(
            np.where(shared, excess, np.nan)
        )
    table["n_win"], table["replications"] = shared.sum(axis=1), fits.finished.sum(axis=1)
    return cells.labelled(table.assign(**_rejections(fits)))


def _lowest_means(means: "pd.Series[float]", contests: Integers) -> Integers:
    """For each cell, the position of the cell in its contest whose mean is lowest."""
    return np.asarray(means.fillna(np.inf).groupby(contests).idxmin())[contests]


def _contest(criterion: Floats, contests: list[np.ndarray]) -> tuple[Flags, Flags]:
    """[cell, replication]: where each cell wins, and where all its rivals have a criterion."""
    best = np.full(criterion.shape, np.nan)
    for rows in contests:
        if len(rows) > 1:
            best[rows] = criterion[rows].min(axis=0)
    return criterion == best, ~np.isnan(best)


def _rejections(fits: Fits) -> dict[str, Floats]:
    """The columns of the residual test's rejection rate."""
    p_values = np.where(fits.converged, fits.stored("residual_p_value"), np.nan)
    level, tested = fits.test_level, ~np.isnan(p_values)
    # The rate's slope in the level is measured from 0.5 to 1.5 times the level. With few draws no
    # p-value is that low, and the range then starts at the lowest that there is.
    start = np.clip(np.fmin.reduce(p_values, axis=1, keepdims=True), level / 2, level)
    at_start, at_end = (share(p_values <= end, tested)[0] for end in (start, start + level))
    value, error = rate(p_values <= level, tested)
    # The critical value comes from only one draw a replication, so the test's true level is
    # uncertain too. That adds the level's error times the slope.
    slope = (at_end - at_start) / level
    error = np.hypot(error, slope * np.sqrt(level * (1 - level) / np.maximum(count(p_values), 1)))
    error = np.minimum(error, 0.5)  # no rate varies more
    effective = np.where(value % 1 > 0, value * (1 - value) / error**2, count(p_values))
    low, high = wilson_interval(value, effective, fits.confidence)
    rates = {"rate": value, "rate_mcse": error, "low": low, "high": high}
    return {"n_rejection": count(p_values)} | {f"rejection_{k}": v for k, v in rates.items()}
