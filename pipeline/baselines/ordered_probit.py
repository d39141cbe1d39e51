"""Hausman, Lo and MacKinlay's ordered probit for price changes, with a constant variance."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from hawkes_study import InputError, Likelihood, Model, NoMaximumError
from hawkes_study.baselines.inputs import checked_draw, observations, pair, whole_numbers
from hawkes_study.checks import whole
from hawkes_study.estimators.numerical import NumericalLikelihood
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed, Simulator

Sample = tuple[NDArray[np.intp], Floats]


@dataclass(frozen=True)
class OrderedProbit(Model):
    """Hausman, Lo and MacKinlay's ordered probit for price changes, with a constant variance.

    The data are a tuple (category, x), where x has a column for each regressor and no constant.
    With a standard normal error e::

        category = the number of thresholds below x @ slopes + e

    The parameters are `slope_1`, `slope_2` and so on, and then the increasing `threshold_1`,
    `threshold_2` and so on.

    Args:
        regressors: The number of columns of x.
        categories: The number of categories, which count from 0.
    """

    regressors: int = 2
    categories: int = 5

    def __post_init__(self) -> None:
        regressors = whole("regressors", self.regressors, high=100)
        categories = whole("categories", self.categories, low=2, high=100)
        slopes = [f"slope_{i + 1}" for i in range(regressors)]
        thresholds = [f"threshold_{i}" for i in range(1, categories)]
        vars(self).update(
            regressors=regressors, categories=categories, parameters=(*slopes, *thresholds)
        )

    def check(self, params: Params) -> None:
        """Raise `InputError` unless the thresholds increase."""
        thresholds = self._split(params)[1][1:-1]
        if (np.diff(thresholds) <= 0).any():
            raise InputError(f"the thresholds must increase, not {thresholds.tolist()}")

    def simulate(self, params: Params, size: int, seed: Seed = None) -> Sample:
        """Draw (category, x) with `size` rows. The regressors are independent standard normals."""
        size, rng = checked_draw(self, params, size, seed)
        return self._respond(params, rng.standard_normal((size, self.regressors)), rng)

    def simulator_like(self, params: Params, data: Sample) -> Simulator:
        """A bootstrap's simulator, which draws new categories for the same regressors."""
        if overrides(self, "simulate"):
            return super().simulator_like(params, data)
        self.check(params)
        return partial(self._respond, params, self._checked(data)[1])

    def _respond(self, params: Params, x: Floats, rng: np.random.Generator) -> Sample:
        slopes, edges = self._split(params)
        return edges[1:-1].searchsorted(x @ slopes + rng.standard_normal(len(x))), x

    def likelihood(self, data: Sample) -> Likelihood:
        category, x = self._checked(data)
        intervals = partial(self._intervals, category, x)

        def with_gradient(params: Params) -> tuple[float, Floats]:
            low, high, chance = intervals(params)
            weight = (2 * np.pi) ** -0.5 / chance
            at_low, at_high = np.exp(-0.5 * low**2) * weight, np.exp(-0.5 * high**2) * weight
            tops, bottoms = (np.bincount(category, w, self.categories) for w in (at_high, at_low))
            return np.log(chance).sum(), np.append((at_low - at_high) @ x, tops[:-1] - bottoms[1:])

        likelihood = NumericalLikelihood(
            self.parameters, self._limits, lambda p: np.log(intervals(p)[2]).sum(), with_gradient
        )
        likelihood.highest_maximum = np.log(0.5)  # only slopes that separate the categories pass it
        return likelihood

    def log_likelihood_terms(self, params: Params, data: Sample) -> Floats:
        return np.log(self._intervals(*self._checked(data), params)[2])

    def _intervals(
        self, category: NDArray[np.intp], x: Floats, params: Params
    ) -> tuple[Floats, Floats, Floats]:
        """The ends of each error's interval, and its probability."""
        slopes, edges = self._split(params)
        centre = x @ slopes
        low, high = edges[category] - centre, edges[1:][category] - centre
        # Mirrored into the left tail, where the difference keeps its digits.
        return low, high, ndtr(np.minimum(high, -low)) - ndtr(np.minimum(low, -high))

    def guess(self, data: Sample) -> dict[str, float]:
        """No slopes, and the thresholds that then give each category its share."""
        counts = np.bincount(self._checked(data)[0], minlength=self.categories)
        if not counts.all():
            raise NoMaximumError(f"category {counts.argmin()} never occurs, so there is no maximum")
        thresholds = ndtri(counts.cumsum()[:-1] / counts.sum())
        return self.named(np.append(np.zeros(self.regressors), thresholds))

    def _split(self, params: Params) -> tuple[Floats, Floats]:
        """The slopes, and the edges of all categories."""
        point, k = self.point(params), self.regressors
        return point[:k], np.concatenate([[-np.inf], point[k:], [np.inf]])

    def _checked(self, data: Sample) -> Sample:
        given, x = pair(data, "category", "x")
        category = whole_numbers("category", given, 0, self.categories - 1).astype(np.intp)
        if (x := np.asarray(x)).shape[1:] != (self.regressors,):
            raise InputError(f"x must have {self.regressors} columns, not the shape {x.shape}")
        return category, np.array([observations(f"x[:, {j}]", v) for j, v in enumerate(x.T)]).T
