"""What is reported of one fit of the bid-ask model."""

import math

from hawkes_study.estimators.fit import Fit

MIN_EVENTS = 20  # scored ones, for a fit
EXCITATIONS = ("alpha_s1", "alpha_s2", "alpha_m", "alpha_w1", "alpha_w2", "xi")


def is_too_fast(fit: Fit, resolution: float) -> bool:
    """Whether excitation dies within one step of the clock, so that no time stamp can show it."""
    return "beta" not in fit.unidentified and fit.params["beta"] * resolution > 1


def reported_estimates(
    fit: Fit, robust_errors: dict[str, float], resolution: float
) -> dict[str, float]:
    """Estimates, both kinds of standard error, and ratios to beta. What is unknown is NaN."""
    known = fit.params | dict.fromkeys(fit.unidentified, math.nan)
    ratios = {
        f"{name}_over_beta": known[name] / (known["beta"] or math.nan) for name in EXCITATIONS
    }
    unmeasured = dict.fromkeys(["beta", *EXCITATIONS] * is_too_fast(fit, resolution), math.nan)
    errors = {
        f"{prefix}_{name}": error
        for prefix, given in [("se", robust_errors), ("model_se", fit.std_errors)]
        for name, error in (given | unmeasured).items()
    }
    return known | unmeasured | errors | ratios
