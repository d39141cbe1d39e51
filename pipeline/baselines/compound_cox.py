"""Normal price jumps on a clock that is a Gamma process, and the losses that they cause."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import betainc, ndtr

from hawkes_study import Fit, InputError, Likelihood, Model, NoMaximumError
from hawkes_study.baselines.inputs import checked_draw, observations, pair, require_positive
from hawkes_study.baselines.mixed_poisson import MixedPoisson
from hawkes_study.checks import number, positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed

Periods = tuple[NDArray[np.int64], Floats]

COUNT_MODEL = MixedPoisson()
# A loss's distribution is a sum over the number of jumps, which is taken in bins: one for each
# number up to 200, and then bins that are 0.5% wide, up to 1e15.
BIN_EDGES = np.unique(np.floor(1.005 ** np.arange(7000)))
BIN_CENTRES = (BIN_EDGES[:-1] + BIN_EDGES[1:] - 1) / 2


@dataclass(frozen=True)
class CompoundCox(Model):
    """A compound Cox process: normal price jumps, whose number in each period is negative binomial.

    The data are a tuple (counts, changes), with each period's number of jumps and their sum::

        intensity ~ Gamma(shape, rate)
        count     ~ Poisson(intensity)
        change    ~ Normal(0, count * jump_variance)

    The derived quantities are `value_at_risk` and `dynamic_var`.

    Args:
        horizon: The number of periods over which those two measure a loss.
        level: Their quantile, such as 0.99.
    """

    horizon: float = 1  # of the loss, in periods
    level: float = 0.99

    parameters = ("shape", "rate", "jump_variance")
    bounds = dict.fromkeys(parameters, (0, None))

    def __post_init__(self) -> None:
        positive("horizon", self.horizon)
        number("level", self.level, 0.5, 0.999999)

    def check(self, params: Params) -> None:
        super().check(params)
        require_positive(params, self.parameters)

    def simulate(self, params: Params, size: int, seed: Seed = None) -> Periods:
        """Draw (counts, changes) for `size` periods."""
        size, rng = checked_draw(self, params, size, seed)
        counts = COUNT_MODEL.simulate(
            {name: params[name] for name in COUNT_MODEL.parameters}, size, rng
        )
        return counts, np.sqrt(counts * params["jump_variance"]) * rng.standard_normal(size)

    def likelihood(self, data: Periods) -> Likelihood:
        active, variance = jump_counts_and_variance(data)
        of_counts = COUNT_MODEL.likelihood(data[0])
        constant = np.log(2 * np.pi * active).sum()

        def value(params: Params) -> float:
            spread = params["jump_variance"]
            of_changes = -(constant + len(active) * (np.log(spread) + variance / spread)) / 2
            return float(of_counts.value(np.array([params["shape"], params["rate"]])) + of_changes)

        return self.likelihood_from(value)

    def log_likelihood_terms(self, params: Params, data: Periods) -> Floats:
        counts, changes = map(np.asarray, data)
        terms, active = COUNT_MODEL.log_likelihood_terms(params, counts), counts > 0
        variances = counts[active] * params["jump_variance"]
        terms[active] -= (np.log(2 * np.pi * variances) + changes[active] ** 2 / variances) / 2
        return terms

    def guess(self, data: Periods) -> dict[str, float]:
        """The method of moments for the counts, and the maximum for `jump_variance`."""
        variance = jump_counts_and_variance(data)[1]
        return COUNT_MODEL.guess(data[0]) | {"jump_variance": variance}

    def _direct_maximum(self, data: Periods) -> Fit:
        """Two separate maxima: of the counts, and of the changes given the counts."""
        variance, counts = jump_counts_and_variance(data)[1], COUNT_MODEL.fit(data[0])
        estimates = counts.params | {"jump_variance": variance}
        return self.fit_at(estimates, data, counts.converged and variance > 0)

    def derived(self, params: Params) -> dict[str, float]:
        """The `level` quantiles of two losses over the horizon.

        `value_at_risk` is of the loss at its end, and `dynamic_var` of the worst loss on the way.
        The second uses the reflection principle, which is exact for many small jumps, and
        otherwise gives an upper bound.
        """
        shape, rate = params["shape"] * self.horizon, params["rate"]
        mean = shape / rate
        bins = (
            BIN_EDGES.searchsorted(mean + 40 * (math.sqrt(mean + mean / rate) + 1 + 1 / rate)) + 1
        )
        # P(at least k jumps) is a regularised incomplete beta function.
        masses = -np.diff(betainc(BIN_EDGES[: bins + 1], shape, 1 / (1 + rate)))
        scales = np.sqrt(BIN_CENTRES[:bins])

        def loss(tail: float) -> float:
            def excess(x: float) -> float:
                return float(masses @ ndtr(-x / scales)) - tail

            jumps_lost = brentq(excess, 0, 6 * scales[-1]) if excess(0) > 0 else 0
            return jumps_lost * math.sqrt(params["jump_variance"])

        return {"value_at_risk": loss(1 - self.level), "dynamic_var": loss((1 - self.level) / 2)}


def jump_counts_and_variance(data: Periods) -> tuple[Floats, float]:
    """The counts of the periods with a jump, and the jump variance that fits them best."""
    given = pair(data, "counts", "changes")
    counts, changes = observations("counts", given[0]), observations("changes", given[1])
    active = counts > 0
    if (bad := ~active & (changes != 0)).any():
        i = int(bad.argmax())
        raise InputError(f"changes[{i}] = {changes[i]}, but counts[{i}] = {counts[i]:g}")
    if not active.any():
        raise NoMaximumError("every count is 0, so there is no jump to fit")
    counts = counts[active]
    return counts, float((changes[active] ** 2 / counts).mean())
