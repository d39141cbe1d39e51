"""Standard errors of functions of the parameters."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study.estimators.fit import Fit
from hawkes_study.kernels.arrays import Floats


def estimates(
    values: Mapping[str, float], jacobian: Floats, fit: Fit
) -> tuple[dict[str, float], dict[str, float]]:
    """The values, NaN where an unidentified parameter affects them, and their standard errors.

    `jacobian` is [quantity, parameter]. Parameters on the boundary count as fixed.
    """
    assert fit.covariance is not None
    names, covariance = list(fit.params), np.asarray(fit.covariance)
    results, errors = dict(values), {}
    for quantity, slopes in zip(values, jacobian, strict=True):
        variance = slopes.dot(covariance).dot(slopes)
        if math.isnan(variance) or fit.unidentified or fit.on_boundary:
            involved = [j for j, slope in enumerate(slopes.tolist()) if slope]
            if any(names[j] in fit.unidentified for j in involved):
                results[quantity] = math.nan
            free = np.array([j for j in involved if names[j] not in fit.on_boundary], np.intp)
            variance = slopes[free].dot(covariance.take(free, 0).take(free, 1)).dot(slopes[free])
        errors[quantity] = math.sqrt(variance) if variance > 0 else math.nan
    return results, errors


def numerical_jacobian(
    function: Callable[[dict[str, float]], ArrayLike], fit: Fit, limits: Floats
) -> Floats:
    """By central differences within the bounds, over a small part of each standard error."""
    columns = []
    for (name, value), (low, high) in zip(fit.params.items(), limits.T.tolist(), strict=True):
        error = fit.std_errors.get(name, math.nan)
        step = max(1e-4 * error, 1e-12 * abs(value)) if error > 0 else 1e-6 * abs(value) or 1e-9
        if low <= value <= high:
            ends = max(value - step, (low + value) / 2), min(value + step, (high + value) / 2)
        else:
            ends = value - step, value + step
        below, above = (function(fit.params | {name: end}) for end in ends)
        columns.append(np.subtract(above, below) / (ends[1] - ends[0]))
    return np.array(columns).T
