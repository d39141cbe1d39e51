"""The likelihood of the Hawkes models, which the kernels evaluate."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.estimators.covariance import FLAT
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.structure.expanded import Structure
from hawkes_study.structure.rules import whole_of

# Intervals of each event type in a chunk: few enough for the cache, and enough to outweigh the
# cost of starting a loop.
CHUNK_PER_TYPE, SHORTEST_CHUNK = 512, 1024


class HawkesLikelihood(Likelihood):
    """Of any model that a table describes, on one path or on several in a row."""

    def __init__(
        self, structure: Structure, intervals: kernels.design.Intervals, duration: float
    ) -> None:
        self.structure, self.intervals, self.duration = structure, intervals, duration
        self.parameters, self.positive = structure.parameters, structure.rate_names
        self.lower = np.zeros(len(self.parameters))
        self.upper = np.full(len(self.parameters), np.inf)
        count = len(intervals.gaps)
        length = max(CHUNK_PER_TYPE * len(structure.event_types), SHORTEST_CHUNK)
        self.design = self._design(np.minimum(np.arange(0, count + length, length), count))

    def value(self, point: Floats) -> float:
        return self._evaluate(self.design, point, 0, 1)[0]

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        value, gradients, _ = self._evaluate(self.design, point, 1, 1)
        return value, gradients[0, :-1]

    def hessian(self, point: Floats) -> Floats:
        return -self._evaluate(self.design, point, 2, 1)[2]

    def by_stretch(self, point: Floats) -> tuple[Floats, Floats]:
        """The value and the gradient over each of about sqrt(n) consecutive stretches."""
        waits = len(self.intervals.gaps) - 1  # the last stretch also has the rest of the window
        stretches = round(math.sqrt(waits))
        cuts = np.append(np.arange(stretches) * waits // stretches, waits + 1)
        sums = self._evaluate(self._design(cuts), point, 1, stretches)[1]
        return sums[:, -1], sums[:, :-1]

    def relabelled(self, fit: Fit, restriction: Restriction | None) -> Fit:
        """With the fastest scale first. If that breaks the restriction, the fit has failed."""
        if self.structure.scales == 1:
            return fit
        order = self.structure.fastest_first(np.array([fit.params[n] for n in self.parameters]))
        old = {name: self.parameters[j] for name, j in zip(self.parameters, order, strict=True)}
        params = {name: fit.params[old[name]] for name in old}
        if restriction and not restriction.holds_at(params):
            return replace(fit, converged=False)
        return replace(
            fit,
            params=params,
            std_errors={name: fit.std_errors.get(old[name], math.nan) for name in old},
            on_boundary=tuple(name for name in old if old[name] in fit.on_boundary),
            unidentified=tuple(name for name in old if old[name] in fit.unidentified),
            covariance=None if fit.covariance is None else fit.covariance[np.ix_(order, order)],
        )

    def _design(self, chunks: Integers) -> kernels.design.Design:
        structure = self.structure
        layout = kernels.design.arrange(
            self.intervals, chunks, len(structure.event_types), structure.bins
        )
        return kernels.design.Design(self.intervals, chunks, self.duration, *layout)

    def _covariance(self, hessian: Floats, fixed: Flags | None) -> tuple[Floats, Flags | None]:
        covariance = np.empty(hessian.shape)
        held = np.zeros(len(hessian), bool) if fixed is None else fixed
        if kernels.covariance.invert_information(
            np.ascontiguousarray(hessian, float), held, FLAT, covariance
        ):
            return covariance, None
        return super()._covariance(hessian, fixed)

    def _evaluate(
        self, design: kernels.design.Design, point: Floats, order: int, stretches: int
    ) -> tuple[float, Floats, Floats]:
        size, rules = len(self.parameters), whole_of(self.structure).rules
        own = np.array(point, float)[:size]  # a subclass may have further parameters
        if own.shape != (size,):
            raise InputError(f"a point must have {size} entries, not the shape {own.shape}")
        gradients, information = (
            np.zeros((stretches, size + 1)),
            np.zeros((size * (order == 2), size)),
        )
        value = kernels.likelihood.log_likelihood(rules, design, own, order, gradients, information)
        return value, gradients, information


def compiled(likelihood: Likelihood, estimator: str) -> HawkesLikelihood:
    """The compiled likelihood of all parameters, behind any restriction."""
    if isinstance(likelihood, RestrictedLikelihood):
        likelihood = likelihood.full
    if not isinstance(likelihood, HawkesLikelihood):
        raise InputError(f"the {estimator} estimator needs a Hawkes model")
    return likelihood
