"""Tests and intervals as statistics of a study."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.estimators.fit import Fit, by_name
from hawkes_study.estimators.restrictions import Restriction, parse_restriction
from hawkes_study.inference import for_study
from hawkes_study.models.model import Model, Params

# Each is one number, or one for each parameter and derived quantity.
Numbers = float | dict[str, float] | dict[str, dict[str, float]]
Computation = Callable[[object, Fit, np.random.Generator], Numbers]


class ShippedStatistic(ABC):
    """A test or interval of a study. Unlike a user's function, it need not apply to every cell."""

    @abstractmethod
    def for_fits_of(
        self, model: Model, truth: Params | None, restriction: Restriction | None
    ) -> Computation:
        """The function that computes it for fits of this model, or `InputError` if it cannot.

        `truth` is None where the fitted model is not the simulated one.
        """


@dataclass(frozen=True)
class HypothesisTest(ShippedStatistic):
    """A statistic that gives a test's p-value."""

    hypothesis: Sequence[str]
    method: str
    draws: int = 0

    def for_fits_of(
        self, model: Model, truth: Params | None, restriction: Restriction | None
    ) -> Computation:
        null = parse_restriction(self.hypothesis, model, truth)
        for_study.check_test(model, null, self.method, restriction)
        return lambda path, fit, rng: for_study.p_value(fit, null, self.method, rng, self.draws)


@dataclass(frozen=True)
class Interval(ShippedStatistic):
    """A statistic that gives the `lower` and `upper` ends of each confidence interval."""

    method: str
    level: float
    draws: int = 0

    def for_fits_of(
        self, model: Model, truth: Params | None, restriction: Restriction | None
    ) -> Computation:
        for_study.check_interval(model, self.method)
        names = [*model.parameters, *model.quantities]

        def ends(path: object, fit: Fit, rng: np.random.Generator) -> Numbers:
            bounds = for_study.interval_bounds(fit, self.method, self.level, rng, self.draws)
            bounds[[name in restriction.fixed for name in names] if restriction else []] = np.nan
            return {"lower": by_name(names, bounds[:, 0]), "upper": by_name(names, bounds[:, 1])}

        return ends


@dataclass(frozen=True)
class ResidualTest(ShippedStatistic):
    """The test's statistic, `observed` on the path and `drawn` on a bootstrap path of its fit.

    One draw a replication is enough, since a cell's draws together give the null distribution
    (Giacomini, Politis and White, Econometric Theory 29, 2013).
    """

    def for_fits_of(
        self, model: Model, truth: Params | None, restriction: Restriction | None
    ) -> Computation:
        if not for_study.has_residual_test(model):
            raise InputError(f"{type(model).__name__} has no residual test")

        def both(path: object, fit: Fit, rng: np.random.Generator) -> Numbers:
            observed, drawn = for_study.residual_statistics(fit, rng)
            return {"observed": observed, "drawn": drawn}

        return both
