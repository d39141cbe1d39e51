"""The paper's optimiser."""

from dataclasses import dataclass

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError, positive, whole
from hawkes_study.estimators.compiled import compiled
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.kernels.arrays import Floats
from hawkes_study.structure.layers import layers_of


@dataclass(frozen=True)
class Bfgs:
    """The estimator `bfgs`: the paper's optimiser, which is R's BFGS, for a Hawkes model.

    This is Nash's variable-metric method on the raw parameters, with no scaling and no bounds. It
    often reports convergence far from the maximum, which is what the paper's Figure 4 measures. To
    find the maximum, use `profile`.

    Args:
        tolerance: The search stops once a step along the gradient changes the log-likelihood by
            less than this, relative to its size.
        max_iterations: A fit that needs more iterations has not converged.
    """

    tolerance: float = 1.49e-8
    max_iterations: int = 200

    def __post_init__(self) -> None:
        positive("tolerance", self.tolerance)
        whole("max_iterations", self.max_iterations, high=10**9)

    def __call__(self, likelihood: Likelihood, start: Floats) -> Fit:
        return self.fit_many(likelihood, np.array([start]))[0]

    def fit_many(self, likelihood: Likelihood, starts: Floats) -> list[Fit]:
        """A fit from each row of `starts`, whose columns follow `likelihood.parameters`.

        The fits share passes along the path, which is several times as fast as making them in
        turn. Each is the same, to the last bit, as if it had been made alone.
        """
        hawkes, starts = compiled(likelihood, "bfgs"), np.asarray(starts, float)
        size = len(likelihood.parameters)
        if starts.shape[1:] != (size,):
            raise InputError(f"starts must have the shape (starts, {size}), not {starts.shape}")
        subspace, channels = None, layers_of(hawkes.structure).channels
        if isinstance(likelihood, RestrictedLikelihood):
            restriction = likelihood.restriction
            basis = np.ascontiguousarray(restriction.basis)
            subspace = kernels.bfgs.Subspace(restriction.offset, basis)
        searches = kernels.bfgs.searches_from(
            starts, float(self.tolerance), int(self.max_iterations)
        )
        batch = kernels.batch.batch_for(channels, hawkes.design, len(hawkes.parameters))
        kernels.bfgs.ascend(channels, hawkes.intervals, searches, batch, subspace)
        outcomes = searches.states[["value", "converged", "evaluations", "gradient_evaluations"]]
        return [
            likelihood.fit_at(point, *outcome)
            for point, outcome in zip(searches.points, outcomes.tolist(), strict=True)
        ]
