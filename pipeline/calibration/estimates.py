"""What is reported of one fit."""

import math

from hawkes_study.estimators.fit import Fit
from hawkes_study.models.hawkes import HawkesModel

MIN_EVENTS = 20  # the fewest scored events that are fitted


def too_fast(model: HawkesModel, fit: Fit, resolution: float) -> list[str]:
    """The decay rates that the clock cannot measure, since their excitation dies within a step."""
    rates = [name for name in model.coefficients_by_rate if name not in fit.unidentified]
    return [name for name in rates if fit.params[name] * resolution > 1]


def reported_estimates(
    model: HawkesModel, fit: Fit, robust_errors: dict[str, float], resolution: float
) -> dict[str, float]:
    """Estimates, both kinds of standard error, and ratios to the rates. What is unknown is NaN."""
    known = fit.params | dict.fromkeys(fit.unidentified, math.nan)
    by_rate = model.coefficients_by_rate
    ratios = {
        f"{name}_over_{rate}": known[name] / (known[rate] or math.nan)
        for rate, names in by_rate.items()
        for name in names
    }
    unmeasured = {
        name: math.nan
        for rate in too_fast(model, fit, resolution)
        for name in (rate, *by_rate[rate])
    }
    errors = {
        f"{prefix}_{name}": error
        for prefix, given in [("se", robust_errors), ("model_se", fit.std_errors)]
        for name, error in (given | unmeasured).items()
    }
    return known | unmeasured | errors | ratios
