"""Lo and MacKinlay's nonsynchronous trading: a return is seen only when the asset trades."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py, xlogy

from hawkes_study import Fit, InputError, Likelihood, Model, NoMaximumError
from hawkes_study.baselines.inputs import checked_draw, observations, require_positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed


class Trades(NamedTuple):
    periods: int
    waits: Floats  # the periods that each trade's return covers
    estimates: dict[str, float]


class Nonsynchronous(Model):
    """Lo and MacKinlay's nonsynchronous trading: a return is seen only when the asset trades.

    True returns are independent and normal, with the mean `mu` and the `variance`. With the
    probability `no_trade` a period shows 0, and otherwise the sum of the true returns since the
    last trade. The data are the observed return of each period, from just after a trade. The
    derived quantity is `observed_variance`.
    """

    parameters = ("mu", "variance", "no_trade")
    bounds = {"variance": (0, None), "no_trade": (0, 1)}  # noqa: RUF012
    _exact_estimator = "own"

    def check(self, params: Params) -> None:
        super().check(params)
        require_positive(params, ["variance"])
        if params["no_trade"] == 1:
            raise InputError("no_trade must be below 1, not 1")

    def simulate(self, params: Params, size: int, seed: Seed = None) -> Floats:
        """Draw the observed returns of `size` periods."""
        size, rng = checked_draw(self, params, size, seed)
        (trades,) = (rng.random(size) >= params["no_trade"]).nonzero()
        waits, returns = np.diff(trades, prepend=-1), np.zeros(size)
        returns[trades] = rng.normal(waits * params["mu"], np.sqrt(waits * params["variance"]))
        return returns

    def likelihood(self, returns: ArrayLike) -> Likelihood:
        periods, waits, best = trades_of(returns)
        count, covered, constant = len(waits), waits.sum(), np.log(2 * np.pi * waits).sum()

        def value(params: Params) -> float:
            mu, variance, no_trade = self.point(params)
            squares = count * best["variance"] + covered * (mu - best["mu"]) ** 2
            timing = xlogy(periods - count, no_trade) + xlog1py(count, -no_trade)
            return float(timing - (constant + count * np.log(variance) + squares / variance) / 2)

        return self.likelihood_from(value)

    def log_likelihood_terms(self, params: Params, returns: ArrayLike) -> Floats:
        array, waits = observations("returns", returns), trades_of(returns).waits
        (mu, variance, no_trade), traded = self.point(params), array != 0
        terms = xlogy(1.0 * ~traded, no_trade) + xlog1py(1.0 * traded, -no_trade)
        squares = (array[traded] - mu * waits) ** 2 / (waits * variance)
        terms[traded] -= (np.log(2 * np.pi * waits * variance) + squares) / 2
        return np.asarray(terms)

    def guess(self, returns: ArrayLike) -> dict[str, float]:
        """The maximum of the likelihood, which has a closed form."""
        return trades_of(returns).estimates

    def _direct_maximum(self, returns: ArrayLike) -> Fit:
        estimates = trades_of(returns).estimates
        return self.fit_at(estimates, returns, converged=estimates["variance"] > 0)

    def autocovariance(self, params: Params, lag: int) -> float:
        """The long-run autocovariance of the observed returns, at a lag of so many periods.

        With p = `no_trade`, it is::

            variance + 2 * p * mu^2 / (1 - p)    at lag 0
            -mu^2 * p^|lag|                      at any other
        """
        mu, variance, no_trade = self.point(params).tolist()
        if lag == 0:
            return float(variance + 2 * no_trade * mu**2 / (1 - no_trade))
        return float(-(mu**2) * no_trade ** abs(lag))

    def derived(self, params: Params) -> dict[str, float]:
        """A dict with `observed_variance`, the autocovariance at lag 0."""
        return {"observed_variance": self.autocovariance(params, 0)}


def trades_of(returns: ArrayLike) -> Trades:
    array = observations("returns", returns)
    (trades,) = (array != 0).nonzero()
    if len(trades) < 2:
        raise NoMaximumError(f"a fit needs at least 2 returns that are not 0, not {len(trades)}")
    seen, waits = array[trades], np.diff(trades, prepend=-1.0)
    mu = float(seen.sum() / waits.sum())
    variance = float(((seen - mu * waits) ** 2 / waits).mean())
    no_trade = 1 - len(trades) / len(array)
    return Trades(len(array), waits, {"mu": mu, "variance": variance, "no_trade": no_trade})
