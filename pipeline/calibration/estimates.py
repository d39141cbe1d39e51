"""What is reported of one fit of the bid-ask model."""

import math

from hawkes_study.estimators.fit import Fit
from hawkes_study.models.paths import EventPath

MIN_EVENTS = 20  # scored ones, for a fit
EXCITATIONS = ("alpha_s1", "alpha_s2", "alpha_m", "alpha_w1", "alpha_w2", "xi")


def scored_events(path: EventPath | None) -> int:
    if path is None:
        return 0
    return len(path) if path.scored is None else int(path.scored.sum())


def is_too_fast(fit: Fit, resolution: float) -> bool:
    """Whether excitation dies within one step of the clock, so that no time stamp can show it."""
    return "beta" not in fit.unidentified and fit.params["beta"] * resolution > 1


def reported_estimates(fit: Fit, resolution: float) -> dict[str, float]:
    """Estimates, standard errors and ratios to beta. What the quotes cannot tell is NaN."""
    known = fit.params | dict.fromkeys(fit.unidentified, math.nan)
    ratios = {
        f"{name}_over_beta": known[name] / (known["beta"] or math.nan) for name in EXCITATIONS
    }
    unmeasured = dict.fromkeys(["beta", *EXCITATIONS] * is_too_fast(fit, resolution), math.nan)
    errors = {f"se_{name}": error for name, error in (fit.std_errors | unmeasured).items()}
    return known | unmeasured | errors | ratios
