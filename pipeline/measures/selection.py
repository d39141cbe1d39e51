"""How well each fitted model describes the paths, where true values may not exist."""

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.measures.cells import codes, members
from hawkes_study.measures.convergence import rate_columns
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import count, mean, share


def selection_table(results: Results, **settings: float) -> pd.DataFrame:
    """A row for each cell: AIC, BIC and the residual test, over the fits that converged.

    Rivals have the same paths and strategy, and a likelihood of the same events: they share a
    `contest`. A model wins a path on which all rivals converged and none has a lower criterion.
    """
    fits = fits_of(results, **settings)
    cells = fits.cells
    sizes = np.array([len(model["parameters"]) if model else np.nan for model in cells.models])
    events = [model and model["event_types"] for model in cells.models]
    contests = codes(zip(cells.paths, cells.groups(cells.strategy_axes), events, strict=True))
    deviance = np.where(fits.converged, -2 * fits.values("log_likelihood"), np.nan)
    penalties = {"aic": 2, "bic": np.log(np.maximum(fits.values("observations"), 1))}
    table = pd.DataFrame(
        {"cell": cells.numbers, "contest": contests, "parameters": sizes, "n": count(deviance)}
    )
    for name, penalty in penalties.items():
        criterion = deviance + penalty * sizes[:, None]
        wins, shared = _contest(criterion, members(contests))
        table[name], table[f"{name}_mcse"] = mean(criterion)
        table[f"{name}_win_rate"], table[f"{name}_win_rate_mcse"] = share(wins, shared)
    table["n_win"] = shared.sum(axis=1)
    return cells.labelled(table.assign(**_rejections(fits)))


def _contest(criterion: Floats, contests: list[np.ndarray]) -> tuple[Flags, Flags]:
    best = np.full(criterion.shape, np.nan)
    for rows in contests:
        if len(rows) > 1:
            best[rows] = criterion[rows].min(axis=0)
    return criterion == best, ~np.isnan(best)


def _rejections(fits: Fits) -> dict[str, Floats]:
    p_values = fits.values("residual_p_value")
    rejected, tested = p_values < 1 - fits.confidence, ~np.isnan(p_values)
    rates = rate_columns("rejection", rejected, tested, fits.confidence)
    return {"n_rejection": count(p_values), **rates}
