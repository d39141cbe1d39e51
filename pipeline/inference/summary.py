"""The table that `fit.summary()` gives."""

import math
from collections.abc import Iterator
from contextlib import suppress

from hawkes_study.checks import InputError
from hawkes_study.inference.errors import wald_estimates
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inference.intervals import normal_quantile, wald_bounds
from hawkes_study.inference.results import Summary


def summary(fitted: Fitted, level: float, robust: bool) -> Summary:
    quantile, estimates = normal_quantile(level), wald_estimates(fitted, robust)
    names, percent = [*fitted.names, *fitted.model.quantities], f"{100 * level:g}%"
    error_name = "robust error" if robust else "std. error"
    rows = [["", "estimate", error_name, f"lower {percent}", f"upper {percent}"]]
    bounds = wald_bounds(fitted, estimates, quantile)
    for name, value, error, (lower, upper) in zip(names, *estimates, bounds, strict=True):
        rows.append([name, *(_rounded(x, error) for x in (value, error, lower, upper))])
    return Summary(list(_heading(fitted)), rows, list(_notes(fitted)))


def _rounded(value: float, error: float) -> str:
    """The value as text, rounded at the third significant digit of its standard error."""
    if math.isnan(value):
        return ""
    if not 1e-7 < error < 1e7:
        return f"{value:.6g}"
    return f"{value:.{max(2 - math.floor(math.log10(error)), 0)}f}"


def _heading(fitted: Fitted) -> Iterator[str]:
    fit, title = fitted.fit, type(fitted.model).__name__
    criteria = {"log-likelihood": fit.log_likelihood, "AIC": fit.aic}
    with suppress(InputError):  # the data of a user's model may have no length
        title += f", {fit.observations:,} observations"
        criteria["BIC"] = fit.bic
    yield title if fit.converged else f"{title}: NOT CONVERGED"
    if fitted.restriction.count:
        yield f"restricted by {fitted.restriction.text}"
    if not math.isnan(fit.log_likelihood):
        yield ", ".join(f"{name} {value:.2f}" for name, value in criteria.items())


def _notes(fitted: Fitted) -> Iterator[str]:
    for label, names in [
        ("Fixed", fitted.restriction.fixed),
        ("On the boundary", fitted.fit.on_boundary),
        ("Unidentified", fitted.fit.unidentified),
    ]:
        if names:
            yield f"{label}: {', '.join(names)}"
    if fitted.fit.rival:
        yield f"Note: {fitted.fit.rival_note}"
