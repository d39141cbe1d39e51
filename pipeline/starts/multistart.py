"""Several starts around another strategy, of which the best fit is kept."""

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

import numpy as np

from hawkes_study.checks import InputError, number, one_of, whole
from hawkes_study.components import shipped
from hawkes_study.estimators.fit import Fit
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Model, Params
from hawkes_study.starts import Start, check_start, prepare_start, uses_truth
from hawkes_study.starts.perturbed import MAX_FACTOR, scaled
from hawkes_study.starts.uniforms import FromUniforms, sobol_points

MAX_STARTS = 10_000
TIE = 1e-6  # in log-likelihood

# The inner start's draws, and uniform numbers [draw, parameter] to scatter them by.
Draws = tuple[Sequence[Params | list[Params]], Floats]


class Multistart:
    """The start `multistart`: several draws of another start, of which the best fit is kept.

    The evaluations and times of all those fits add up.

    Args:
        around: The start to draw from, or the name of a shipped one.
        best_of: The number of draws.
        points: "sobol" spreads the draws evenly, best if `best_of` is a power of 2. "random" makes
            them independent.
        scatter: After the first draw, each parameter that `around` does not vary itself is
            multiplied by a log-uniform factor from 1 / `scatter` to `scatter`.
    """

    def __init__(
        self,
        around: Start | str = "data",
        best_of: int = 8,
        points: str = "sobol",
        scatter: float = 10.0,
    ) -> None:
        self.around: Start = shipped("start", around) if isinstance(around, str) else around
        if not callable(self.around) or isinstance(self.around, Multistart):
            given = "another multistart" if callable(self.around) else repr(around)
            raise InputError(f"around must name a start that gives one point, not {given}")
        self.best_of = whole("best_of", best_of, high=MAX_STARTS)
        self.is_sobol = one_of("kind of points", points, ["sobol", "random"]) == "sobol"
        self.scatter = number("scatter", scatter, 1, MAX_FACTOR)
        self.uses_truth = uses_truth(self.around)

    def check(self, model: Model) -> None:
        """Raise `InputError` unless the start `around` suits the model."""
        check_start(self.around, model)

    def prepare(self) -> None:
        """Import what the draws need, so that this does not count as fitting time."""
        prepare_start(self.around)
        if self.is_sobol:
            import_module("scipy.stats")

    def __call__(
        self, model: Model, path: object, truth: Params | None, rng: np.random.Generator
    ) -> list[Params]:
        draw = self._sobol_draws if self.is_sobol else self._random_draws
        starts, uniforms = draw(model, path, truth, rng)
        points = np.array([model.point(start) for start in starts])  # type: ignore[arg-type]
        factors = self.scatter ** (2 * uniforms[1:] - 1)
        scattered = scaled(points[1:], factors, model.likelihood(path))
        points[1:] = np.where((points == points[0]).all(axis=0), scattered, points[1:])
        return [model.named(point) for point in points]

    def _random_draws(
        self, model: Model, path: object, truth: Params | None, rng: np.random.Generator
    ) -> Draws:
        starts, uniforms = [], np.empty((self.best_of, len(model.parameters)))
        for row in uniforms:
            starts.append(self.around(model, path, truth, rng))
            rng.random(out=row)
        return starts, uniforms

    def _sobol_draws(
        self, model: Model, path: object, truth: Params | None, rng: np.random.Generator
    ) -> Draws:
        """A start that draws from `rng` in its own way gets Sobol points for its scatter only."""
        around, size = self.around, len(model.parameters)
        if isinstance(around, FromUniforms) and not overrides(around, "__call__"):
            points = sobol_points(self.best_of, around.dimension(model) + size, rng)
            starts = [around.at(point[:-size], model, path, truth) for point in points]
            return starts, points[:, -size:]
        points = sobol_points(self.best_of, size, rng)
        return [around(model, path, truth, rng) for _ in points], points


def best_fit(fits: Sequence[Fit]) -> Fit:
    """The fit with the highest log-likelihood, with the evaluations of all the fits added up.

    One that converged wins a tie.
    """
    if not fits:
        raise InputError("a start must return at least one point, not an empty list")
    if len(fits) == 1:
        return fits[0]

    def height(fit: Fit) -> float:
        value = fit.log_likelihood
        return value + TIE * fit.converged if math.isfinite(value) else -math.inf

    return replace(
        max(fits, key=height),
        evaluations=sum(fit.evaluations for fit in fits),
        gradient_evaluations=sum(fit.gradient_evaluations for fit in fits),
    )
