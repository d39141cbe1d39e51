"""Counts whose intensity is drawn afresh for each window: the negative binomial model."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import betaln, digamma

from hawkes_study import Fit, Likelihood, Model
from hawkes_study.baselines.inputs import checked_draw, require_positive, whole_numbers
from hawkes_study.checks import positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed

MAX_SHAPE = 1e5  # as a multiple of the mean count; beyond it rounding hides the over-dispersion


@dataclass(frozen=True)
class MixedPoisson(Model):
    """The negative binomial model: Poisson counts, with a Gamma intensity drawn for each window.

    The data are a count for each window. With t the window's length::

        P(k) = C(shape + k - 1, k) * (rate / (rate + t))^shape * (t / (rate + t))^k

    The likelihood has a maximum only if the counts' variance exceeds their mean. The derived
    quantity is `dispersion`.

    Args:
        window: The length t of a window.
    """

    window: float = 1

    parameters = ("shape", "rate")
    bounds = dict.fromkeys(parameters, (0, None))

    def __post_init__(self) -> None:
        positive("window", self.window)

    def check(self, params: Params) -> None:
        super().check(params)
        require_positive(params, self.parameters)

    def simulate(self, params: Params, size: int, seed: Seed = None) -> NDArray[np.int64]:
        """Draw the counts of `size` windows."""
        size, rng = checked_draw(self, params, size, seed)
        return rng.poisson(rng.gamma(params["shape"], self.window / params["rate"], size))

    def likelihood(self, counts: ArrayLike) -> Likelihood:
        values, times = tally(counts)
        return self.likelihood_from(lambda params: float(times @ self._log_chances(params, values)))

    def log_likelihood_terms(self, params: Params, counts: ArrayLike) -> Floats:
        return self._log_chances(params, whole_numbers("counts", counts, low=0))

    def _log_chances(self, params: Params, counts: Floats) -> Floats:
        shape, odds = params["shape"], np.divide(self.window, params["rate"])
        binomials = -betaln(shape, counts + 1) - np.log(shape + counts)
        return np.asarray(binomials - shape * np.log1p(odds) - counts * np.log1p(1 / odds))

    def guess(self, counts: ArrayLike) -> dict[str, float]:
        """The method of moments, with a little over-dispersion where the counts have none."""
        array = whole_numbers("counts", counts, low=0)
        mean = float(array.mean()) or 1 / len(array)
        return self._with_mean(mean, mean**2 / max(float(array.var()) - mean, mean / 100))

    def _direct_maximum(self, counts: ArrayLike) -> Fit:
        """The maximum matches the mean count. It exists only if the variance exceeds the mean."""
        values, times = tally(counts)
        shares = times / times.sum()
        mean = float(shares @ values)
        excess = shares @ (values - mean) ** 2 - mean

        def score(log_shape: float) -> float:
            shape = math.exp(log_shape)
            return float(shares @ (digamma(shape + values) - digamma(shape))) - math.log1p(
                mean / shape
            )

        if excess > mean / MAX_SHAPE:
            low = high = math.log(mean**2 / excess)
            while score(low) <= 0:
                low -= 1
            while score(high) >= 0 and high < math.log(MAX_SHAPE * mean):
                high += 1
            if score(high) < 0:
                shape = math.exp(brentq(score, low, high))
                return self.fit_at(self._with_mean(mean, shape), counts)
        return self.fit_at(self.guess(counts), counts, converged=False)

    def derived(self, params: Params) -> dict[str, float]:
        """A dict with `dispersion`, a count's variance over its mean: 1 + window / rate."""
        return {"dispersion": 1 + self.window / params["rate"]}

    def _with_mean(self, mean: float, shape: float) -> dict[str, float]:
        return {"shape": shape, "rate": shape * self.window / mean}


def tally(counts: ArrayLike) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct counts, and how often each occurs."""
    return np.unique(whole_numbers("counts", counts, low=0), return_counts=True)
