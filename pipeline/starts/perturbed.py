"""A start near the true parameters."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hawkes_study.checks import InputError, number
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Model, Params
from hawkes_study.starts.uniforms import FromUniforms

MAX_FACTOR = 1e12


@dataclass(frozen=True)
class Perturbed(FromUniforms):
    """The start `perturbed`: each true value times its own random factor.

    The factor applies to a parameter's distance from its bound, or to its odds between two bounds.

    Args:
        factor: The factors are log-uniform from 1 / `factor` to `factor`.
    """

    factor: float = 2.0
    uses_truth: ClassVar[bool] = True

    def __post_init__(self) -> None:
        number("factor", self.factor, 1, MAX_FACTOR)

    def at(self, uniforms: Floats, model: Model, path: object, truth: Params | None) -> Params:
        if truth is None:
            raise InputError("the perturbed start needs true values")
        factors = self.factor ** (2 * uniforms - 1)
        return model.named(scaled(model.point(truth), factors, model.likelihood(path)))


@np.errstate(invalid="ignore")  # in the cases that are not selected
def scaled(point: Floats, factors: Floats, bounds: Likelihood) -> Floats:
    """Multiply each parameter by its factor, in a way that keeps it within its bounds.

    With one bound, the factor applies to the distance from it, and with two to the odds between
    them. Without bounds it applies to the parameter itself, and 0 becomes the factor's log.
    """
    lower, upper = bounds.lower, bounds.upper
    point = np.clip(point, lower, upper)
    above, below = (point - lower) * factors, upper - point
    return np.select(
        [np.isfinite(upper - lower), np.isfinite(lower), np.isfinite(upper), point != 0],
        [
            lower + (upper - lower) * above / (above + below),
            lower + above,
            upper - below * factors,
            point * factors,
        ],
        np.log(factors),
    )
