"""The parametric bootstrap: statistics of data that are simulated from a fit."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from hawkes_study.checks import InputError, NoMaximumError, whole
from hawkes_study.estimators.fit import Fit
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inference.results import TestResult
from hawkes_study.models.model import Data, Seed, SimulationError

MAX_DRAWS = 1_000_000

Statistic = TypeVar("Statistic")


class CannotSimulate(InputError):
    """The fit gives no data like the fitted data, as when it is unstable."""


class Draws(NamedTuple):
    """How many data sets to draw, and from which random stream."""

    number: int
    rng: np.random.Generator

    @classmethod
    def checked(cls, draws: int, seed: Seed) -> "Draws":
        if not isinstance(seed, np.random.Generator):
            # A child stream, since the same seed may have simulated the data.
            entropy = None if seed is None else whole("seed", seed, low=0)
            seed = np.random.default_rng(entropy).spawn(1)[0]
        return cls(whole("draws", draws, high=MAX_DRAWS), seed)


def simulated(
    fitted: Fitted, source: Fit, statistic: Callable[[Data], Statistic | None], draws: Draws
) -> Iterator[Statistic | None]:
    """The statistic of each data set drawn at `source`'s estimates. A draw that fails is None."""
    try:
        simulator = fitted.model.simulator_like(source.params, fitted.data)
    except InputError as error:
        raise CannotSimulate(f"a bootstrap cannot simulate this fit: {error}") from None
    for _ in range(draws.number):
        try:
            data = simulator(
                draws.rng
            )  # frees the last draw only now, so that its memory is reused
            yield statistic(data)
        except (SimulationError, NoMaximumError):
            yield None


def bootstrap_test(
    hypothesis: str,
    method: str,
    observed: float,
    statistics: Iterator[float | None],
    enough: float = math.inf,
) -> TestResult:
    """The p-value is (1 + those that reach the observed statistic) / (1 + all).

    Once `enough` have reached it, the test stops and the p-value is their share. That holds the
    level exactly (Besag and Clifford, 1991).
    """
    reached = succeeded = failed = 0
    for statistic in () if math.isnan(observed) else statistics:
        if statistic is None or math.isnan(statistic):
            failed += 1
            continue
        succeeded += 1
        reached += statistic >= observed
        if reached >= enough:
            break
    own = int(reached < enough)
    p_value = (reached + own) / (succeeded + own) if succeeded else math.nan
    draws = succeeded + failed
    return TestResult(hypothesis, method, observed, p_value, "bootstrap", draws, failed)
