"""Tests of time-rescaled residuals, which are unit exponential under the model."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np

from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Model, Params
from hawkes_study.models.paths import EventPath, Observed, each_path


class PointProcess(Model):
    """A model of an `EventPath`, which is tested by its residuals."""

    _residual_sources: ClassVar[tuple[str, ...]] = ("residuals",)  # the methods that make them

    @abstractmethod
    def _pooled_residuals(self, params: Params, path: EventPath) -> Floats: ...

    def residual_p_value(self, params: Params, path: EventPath) -> float:
        """The p-value of a Kolmogorov-Smirnov test that the residuals are unit exponential.

        It holds at known parameters. At fitted ones it almost never rejects, so use
        `Fit.residual_test` there.
        """
        if not self._residuals_apply:
            return math.nan
        return exponential_p_value(self._pooled_residuals(params, path))

    def count_observations(self, data: Observed) -> int:
        """The number of scored events in the path, or in all the paths."""
        return sum(len(p) if p.scored is None else int(p.scored.sum()) for p in each_path(data))

    @property
    def _residuals_apply(self) -> bool:
        """False if a subclass has changed the likelihood, but not the residuals to match it."""
        return not overrides(self, "log_likelihood") or overrides(self, *self._residual_sources)

    @property
    def _has_residual_test(self) -> bool:
        return super()._has_residual_test or self._residuals_apply

    def _residual_statistic(self, params: Params, path: EventPath) -> float:
        if overrides(self, "residual_p_value"):
            return super()._residual_statistic(params, path)
        return anderson_darling(self._pooled_residuals(params, path))


def anderson_darling(residuals: Floats) -> float:
    """Anderson and Darling's distance from the unit exponential distribution."""
    ordered, count = np.sort(residuals), len(residuals)
    below = np.log(np.maximum(-np.expm1(-ordered), math.ulp(0)))  # the log of the distribution
    return float(-count - np.arange(1.0, 2 * count, 2) @ (below - ordered[::-1]) / count)


def exponential_p_value(residuals: Floats) -> float:
    """The p-value of the Kolmogorov-Smirnov test that the residuals are unit exponential."""
    from scipy.special import kolmogorov

    uniform = np.sort(-np.expm1(-residuals))
    above = np.arange(1, len(uniform) + 1) / len(uniform) - uniform
    distance, root = max(above.max(), 1 / len(uniform) - above.min()), math.sqrt(len(uniform))
    return float(kolmogorov((root + 0.12 + 0.11 / root) * distance))  # Stephens (1970)
