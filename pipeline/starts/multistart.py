"""Several starts around another strategy, of which the best fit is kept."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hawkes_study.checks import InputError, number, one_of, whole
from hawkes_study.components import call_hook, shipped
from hawkes_study.estimators.fit import Fit
from hawkes_study.models.model import Model, Params
from hawkes_study.starts import Start, uses_truth
from hawkes_study.starts.perturbed import MAX_FACTOR, scaled
from hawkes_study.starts.sobol import sobol_integers, sobol_streams

MAX_STARTS = 10_000
TIE = 1e-6  # in log-likelihood


class Multistart:
    """`best_of` draws of the start `around`.

    After the first draw, each parameter which that start does not vary itself is scattered by a
    factor of up to `scatter`.
    """

    def __init__(
        self,
        around: Start | str = "data",
        best_of: int = 8,
        points: str = "sobol",
        scatter: float = 10.0,
    ) -> None:
        self.around: Any = shipped("start", around) if isinstance(around, str) else around
        if not callable(self.around) or isinstance(self.around, Multistart):
            given = "another multistart" if callable(self.around) else repr(around)
            raise InputError(f"around must name a start that gives one point, not {given}")
        self.best_of = whole("best_of", best_of, high=MAX_STARTS)
        self.is_sobol = one_of("kind of points", points, ["sobol", "random"]) == "sobol"
        self.scatter = number("scatter", scatter, 1, MAX_FACTOR)
        self.uses_truth = uses_truth(self.around)

    def check(self, model: Model) -> None:
        call_hook(self.around, "check", model)

    def prepare(self) -> None:
        call_hook(self.around, "prepare")
        if self.is_sobol:
            sobol_integers(self.best_of)

    def __call__(
        self, model: Model, path: Any, truth: Params | None, rng: np.random.Generator
    ) -> list[Params]:
        streams: Any = sobol_streams(self.best_of, rng) if self.is_sobol else [rng] * self.best_of
        points, powers = np.empty((2, self.best_of, len(model.parameters)))
        for row, stream in enumerate(streams):
            points[row] = model.point(self.around(model, path, truth, stream))
            powers[row] = stream.uniform(-1, 1, len(model.parameters))
        scattered = scaled(points[1:], self.scatter ** powers[1:], model.likelihood(path))
        points[1:] = np.where((points == points[0]).all(axis=0), scattered, points[1:])
        return [model.named(point) for point in points]


def best_fit(fits: Sequence[Fit]) -> Fit:
    """The highest, at the cost of them all. One that converged wins a tie."""

    def height(fit: Fit) -> float:
        value = fit.log_likelihood
        return value + TIE * fit.converged if math.isfinite(value) else -math.inf

    return replace(
        max(fits, key=height),
        evaluations=sum(fit.evaluations for fit in fits),
        gradient_evaluations=sum(fit.gradient_evaluations for fit in fits),
    )
