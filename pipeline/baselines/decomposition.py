"""Rydberg and Shephard's decomposition of a price change into change, direction and size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import block_diag
from scipy.special import expit, log_expit

from hawkes_study import Fit, Likelihood, Model, SimulationError
from hawkes_study.baselines.inputs import checked_draw, whole_numbers
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed

PARTS = ("change", "direction", "up_size", "down_size")
MAX_TICKS = 10**9


class Logit(NamedTuple):
    """A logistic regression on a constant and a lag, with the trials grouped by the lag."""

    lags: Floats
    successes: Floats
    failures: Floats

    def terms(self, constant: float, slope: float) -> Floats:
        score = constant + slope * self.lags
        return np.asarray(self.successes * log_expit(score) + self.failures * log_expit(-score))

    def value(self, constant: float, slope: float) -> float:
        return float(self.terms(constant, slope).sum())

    def has_maximum(self) -> bool:
        """Whether the likelihood has one: no value of the lag separates successes from failures."""
        good, bad = self.lags[self.successes > 0], self.lags[self.failures > 0]
        return bool(len(good) and len(bad) and good.min() < bad.max() and bad.min() < good.max())

    def maximum(self) -> tuple[Floats, Floats]:
        """The coefficients and their covariance by Newton's method, or NaN if there are none."""
        x, trials = np.array([np.ones(len(self.lags)), self.lags]), self.successes + self.failures
        point = np.zeros(2)
        for _ in range(100 if self.has_maximum() else 0):
            chance = expit(point @ x)
            covariance = np.linalg.inv(x * (trials * chance * (1 - chance)) @ x.T)
            gradient = x @ (self.successes - trials * chance)
            step = covariance @ gradient
            if (gain := gradient @ step) < 1e-14:
                return point, covariance.astype(float)
            while gain > 0.01 and self.value(*point + step) < self.value(*point):
                step /= 2
            point += step
        return np.full(2, np.nan), np.full((2, 2), np.nan)


class Decomposition(Model):
    """Rydberg and Shephard's model of a price change as change x direction x size.

    The data are price changes in ticks. Each is the product of A (1 if the price moves, and else
    0), D (1 or -1) and S (the size). With a, d and s those of the change before::

        logit P(A = 1)          = change_0    + change_1    * a
        logit P(D = 1 | A = 1)  = direction_0 + direction_1 * d
        logit P(S = 1 | D = 1)  = up_size_0   + up_size_1   * s
        logit P(S = 1 | D = -1) = down_size_0 + down_size_1 * s

    S is geometric on 1, 2, and so on. Where a is 0, so are d and s, as they are before the first
    change.
    """

    parameters = tuple(f"{part}_{i}" for part in PARTS for i in (0, 1))

    def simulate(self, params: Params, size: int, seed: Seed = None) -> NDArray[np.int64]:
        """Draw `size` price changes. Raises `SimulationError` if their sizes explode."""
        size, rng = checked_draw(self, params, size, seed)
        change, direction, *sizes = self.point(params).reshape(-1, 2).tolist()
        changes, last = np.empty(size, np.int64), 0
        chances: dict[int, tuple[float, float, float, float]] = {}  # by the last change
        for first in range(0, size, 2**16):
            batch, count = [], min(2**16, size - first)
            for u, wait in zip(
                rng.random(count).tolist(), rng.exponential(1, count).tolist(), strict=True
            ):
                if last not in chances:
                    moves = float(expit(change[0] + change[1] * bool(last)))
                    rises = moves * float(expit(direction[0] + direction[1] * np.sign(last)))
                    # 1 + floor(exponential / decay) is geometric.
                    up, down = (-float(log_expit(-a - b * abs(last))) for a, b in sizes)
                    if min(up, down) < 1 / MAX_TICKS:
                        raise SimulationError(f"the sizes explode after a change of {last} ticks")
                    chances[last] = rises, moves, up, down
                rises, moves, up, down = chances[last]
                last = (
                    0 if u >= moves else 1 + int(wait / up) if u < rises else -1 - int(wait / down)
                )
                batch.append(last)
            changes[first : first + count] = batch
        return changes

    def likelihood(self, changes: ArrayLike) -> Likelihood:
        parts = logits(changes)
        return self.likelihood_from(lambda params: total(parts, self.point(params)))

    def log_likelihood_terms(self, params: Params, changes: ArrayLike) -> Floats:
        now = whole_numbers("changes", changes)
        last = np.append(0, now[:-1])
        terms = np.zeros(len(now))
        for part, pair in zip(
            regressions(last, *outcomes(now)), self.point(params).reshape(-1, 2), strict=True
        ):
            terms += part.terms(*pair)
        return terms

    def _direct_maximum(self, changes: ArrayLike) -> Fit:
        """Four separate regressions. The coefficients of one with no maximum are NaN."""
        parts = logits(changes)
        points, covariances = zip(*(part.maximum() for part in parts), strict=True)
        point, covariance = np.concatenate(points), block_diag(*covariances)
        errors, value = np.sqrt(covariance.diagonal()), total(parts, point)
        converged = bool(np.isfinite(point).all())
        return Fit(self.named(point), self.named(errors), value, converged, covariance=covariance)


def logits(changes: ArrayLike) -> list[Logit]:
    """The regression of each part, with the changes grouped by the one before."""
    now = whole_numbers("changes", changes)
    lags, groups = np.unique(np.append(0, now[:-1]), return_inverse=True)
    return regressions(lags, *(np.bincount(groups, one).astype(float) for one in outcomes(now)))


def outcomes(now: Floats) -> list[Floats]:
    """For each change: whether it stays, rises or falls, and its ticks up and down."""
    directions = [flags.astype(float) for flags in (now == 0, now > 0, now < 0)]
    return [*directions, now.clip(0), (-now).clip(0)]


def regressions(
    lags: Floats, stays: Floats, rises: Floats, falls: Floats, ticks_up: Floats, ticks_down: Floats
) -> list[Logit]:
    """The four parts' regressions. A size of k ticks is k - 1 failures and then a success."""
    return [
        Logit(np.abs(np.sign(lags)), rises + falls, stays),
        Logit(np.sign(lags), rises, falls),
        Logit(np.abs(lags), rises, ticks_up - rises),
        Logit(np.abs(lags), falls, ticks_down - falls),
    ]


def total(parts: list[Logit], point: Floats) -> float:
    """The log-likelihood of all four parts."""
    return sum(part.value(*pair) for part, pair in zip(parts, point.reshape(-1, 2), strict=True))
