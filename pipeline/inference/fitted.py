"""A fit together with its model, data and restriction."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from hawkes_study.checks import InputError, NoMaximumError
from hawkes_study.components import shipped
from hawkes_study.estimators import Estimator, estimate, needs_start
from hawkes_study.estimators.covariance import known_covariance
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.estimators.restrictions import Restriction, parse_restriction
from hawkes_study.estimators.scipy_methods import ScipyMethod
from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.models import contract, for_study
from hawkes_study.models.model import Data, Model


class Fitted:
    """What every test and interval starts from. Vectors follow the model's `parameters`."""

    def __init__(self, fit: Fit) -> None:
        if fit.origin is None:
            raise InputError("this fit has no model and data: it must come from model.fit(data)")
        self.origin, self.model, self.data = fit.origin, fit.origin.model, fit.origin.data
        self.fit = contract.checked_fit(self.model, fit)
        self.names = self.model.parameters
        self.point = np.array(list(self.fit.params.values()))

    @cached_property
    def restriction(self) -> Restriction:
        """The fit's restriction, or else one with no equalities."""
        return self.origin.restriction or parse_restriction([], self.model)

    @cached_property
    def likelihood(self) -> Likelihood:
        return self.model.likelihood(self.data)

    @cached_property
    def free_likelihood(self) -> Likelihood:
        """The likelihood of the free parameters, as the estimator saw it."""
        if self.origin.restriction is None:
            return self.likelihood
        return RestrictedLikelihood(self.likelihood, self.restriction)

    def flags(self, names: tuple[str, ...]) -> Flags:
        """A flag for each parameter that says whether it is among these names."""
        return np.array([name in names for name in self.names])

    def refit(self, data: Data) -> Fit:
        """The fit to other data, made in the same way."""
        origin = self.origin
        options = {"restrict": origin.restriction} if origin.restriction else {}
        return self.model.fit_with(origin.estimator, data, origin.start, **options)

    @cached_property
    def maximum(self) -> Fit:
        """The maximum of the likelihood. An estimator may stop short of it, or not aim at it."""
        estimator, restriction = self.origin.estimator, self.origin.restriction
        exact = for_study.exact_estimator(self.model, restriction)
        if exact and estimator == shipped("estimator", exact):
            return self.fit
        if not exact and isinstance(estimator, ScipyMethod) and self.fit.converged:
            return self.fit
        return maximise(self.model, self.data, self.likelihood, restriction, self.fit)

    def at_maximum(self) -> "Fitted":
        """The same model and data, with the maximum in place of the fit."""
        top = Fitted(replace(self.maximum, origin=self.origin))
        top.maximum, top.likelihood = top.fit, self.likelihood
        return top

    def maximum_under(self, restriction: Restriction) -> Fit:
        return maximise(self.model, self.data, self.likelihood, restriction, self.maximum)


def maximise(
    model: Model, data: Data, likelihood: Likelihood, restriction: Restriction | None, near: Fit
) -> Fit:
    """The maximum under the restriction, by the model's best method, from a fit that is `near`."""
    estimator: Estimator = shipped("estimator", model._general_estimator)
    if not needs_start(estimator):
        return estimate(estimator, likelihood, None, restriction)
    fits = []
    for start in _starts(model, data, likelihood, restriction, near):
        fits.append(estimate(estimator, likelihood, start, restriction))
        if fits[-1].converged:
            break
    none = Fit(near.params, {}, math.nan, converged=False)
    return max(fits, key=lambda fit: fit.log_likelihood, default=none)


def _starts(
    model: Model, data: Data, likelihood: Likelihood, restriction: Restriction | None, near: Fit
) -> Iterator[Floats]:
    """Starts for the maximum under a restriction, the most promising first.

    That is the restricted peak of the quadratic approximation around `near`. Then come `near`
    itself and the model's guess.
    """
    point = np.array([near.params[name] for name in model.parameters])
    if np.isfinite(point).all():
        if restriction:
            weights, targets = restriction.rows[:, :-1], restriction.rows[:, -1]
            pulls = np.nan_to_num(known_covariance(near, model.parameters)) @ weights.T
            moved = point + pulls @ np.linalg.lstsq(weights @ pulls, targets - weights @ point)[0]
            if likelihood.allows(moved):
                yield moved
        yield point
    with suppress(NoMaximumError):
        yield model.point(model.guess(data))
