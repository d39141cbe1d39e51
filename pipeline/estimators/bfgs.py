"""The paper's optimiser."""

from dataclasses import dataclass

from hawkes_study import kernels
from hawkes_study.checks import positive, whole
from hawkes_study.estimators.compiled import compiled
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats


@dataclass(frozen=True)
class Bfgs:
    """R's BFGS on the raw parameters, with no scaling and no bounds."""

    tolerance: float = 1.49e-8
    max_iterations: int = 200

    def __post_init__(self) -> None:
        positive("tolerance", self.tolerance)
        whole("max_iterations", self.max_iterations, high=10**9)

    def __call__(self, likelihood: Likelihood, start: Floats) -> Fit:
        likelihood = compiled(likelihood, "bfgs")
        point, value, converged, *counts = kernels.bfgs.ascend(
            likelihood.design,
            start[likelihood.order],
            float(self.tolerance),
            int(self.max_iterations),
            likelihood.room(1),
        )
        return likelihood.fit_at(point[likelihood.back], value, converged, *counts)
