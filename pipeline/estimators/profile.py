"""The exact maximum-likelihood estimator of the Hawkes models."""

from dataclasses import dataclass
from typing import ClassVar

from hawkes_study import kernels
from hawkes_study.estimators.compiled import compiled
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats


@dataclass(frozen=True)
class Profile:
    """The global maximum over non-negative parameters. It ignores the start."""

    needs_start: ClassVar[bool] = False

    def __call__(self, likelihood: Likelihood, start: Floats | None = None) -> Fit:
        likelihood = compiled(likelihood, "profile")
        point, value, hessian, on_boundary, unidentified, converged, *counts = (
            kernels.profile.maximise(likelihood.design, likelihood.buffer(2))
        )
        return likelihood.fit_at(
            point[likelihood.to_model],
            value,
            converged,
            *counts,
            hessian=likelihood.in_model_order(hessian),
            on_boundary=on_boundary[likelihood.to_model],
            unidentified=unidentified[likelihood.to_model],
        )
