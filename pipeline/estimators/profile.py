"""The exact maximum-likelihood estimator of the Hawkes models."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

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
        point, value, hessian, exposed, beta_at_zero, converged, *counts = kernels.profile.maximise(
            likelihood.design, likelihood.room(2)
        )
        excited = point[:-1].reshape(len(likelihood.design.counts), -1)[:, 1:].any()
        unidentified = ~np.append(exposed, excited)
        on_boundary = np.append(point[:-1] == 0, beta_at_zero) & ~unidentified
        back = likelihood.back
        return likelihood.fit_at(
            point[back],
            value,
            converged,
            *counts,
            hessian=hessian[back[:, None], back],
            on_boundary=on_boundary[back],
            unidentified=unidentified[back],
        )
