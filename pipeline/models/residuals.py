"""A test of time-rescaled residuals."""

import math

import numpy as np

from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats


def residuals_apply(model: object, *sources: str) -> bool:
    """False for a subclass with its own likelihood that inherits all `sources` of its residuals."""
    return not overrides(model, "log_likelihood") or overrides(model, *sources)


def exponential_p_value(residuals: Floats) -> float:
    """Of the Kolmogorov-Smirnov test that they are unit exponential."""
    from scipy.special import kolmogorov

    uniform = np.sort(-np.expm1(-residuals))
    above = np.arange(1, len(uniform) + 1) / len(uniform) - uniform
    distance, root = max(above.max(), 1 / len(uniform) - above.min()), math.sqrt(len(uniform))
    return float(kolmogorov((root + 0.12 + 0.11 / root) * distance))  # Stephens (1970)
