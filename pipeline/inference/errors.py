"""The covariances behind Wald tests and intervals: the inverse information, and the sandwich."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hawkes_study.estimators import Own
from hawkes_study.estimators.covariance import (
    known_covariance,
    standard_errors,
    transformed,
)
from hawkes_study.estimators.fit import by_name
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.models import contract
from hawkes_study.models.model import Model


class Estimates(NamedTuple):
    """Values and standard errors, of the model's parameters and then its derived quantities."""

    values: Floats
    errors: Floats


def require_scores(model: Model) -> None:
    if not model._has_scores:
        raise contract.lacks(model, "log_likelihood_terms(params, data) for robust errors")


def wald_covariance(fitted: Fitted, robust: bool) -> Floats:
    """The covariance of all parameters, with those on a boundary treated as free.

    A parameter that the restriction fixes has the variance 0.
    """
    if robust:
        require_scores(fitted.model)
    fit, restriction = fitted.fit, fitted.restriction
    given = known_covariance(fit, fitted.names)
    has_likelihood = fitted.model.has_likelihood and math.isfinite(fit.log_likelihood)
    if not has_likelihood or not np.isfinite(fitted.point).all():
        return np.full_like(given, np.nan) if robust else given
    if not (robust or fit.on_boundary) or not len(restriction.free):
        return given
    covariance = given[restriction.free[:, None], restriction.free]
    is_users = isinstance(fitted.origin.estimator, Own) and overrides(fitted.model, "fit")
    if fit.on_boundary or fit.unidentified or fit.covariance is None or is_users:
        covariance = _inverse_full_information(fitted, covariance)
    if robust:
        covariance = _sandwich(fitted, covariance)
    idle = fitted.flags(fit.unidentified)[restriction.free]
    covariance[idle] = covariance[:, idle] = np.nan
    return transformed(covariance, restriction.basis)


def wald_estimates(fitted: Fitted, robust: bool) -> Estimates:
    """The estimates with the standard errors of Wald intervals."""
    fit, model = fitted.fit, fitted.model
    if robust or fit.on_boundary:
        covariance = wald_covariance(fitted, robust)
        errors = by_name(fitted.names, standard_errors(covariance))
        fit = replace(fit, std_errors=errors, covariance=covariance, on_boundary=())
    derived, derived_errors = (
        model.derived_estimates(fit) if np.isfinite(fitted.point).all() else ({}, {})
    )
    return Estimates(
        np.append(fitted.point, [derived.get(name, np.nan) for name in model.quantities]),
        np.array(
            [*fit.std_errors.values(), *(derived_errors.get(q, np.nan) for q in model.quantities)]
        ),
    )


def _inverse_full_information(fitted: Fitted, given: Floats) -> Floats:
    """The inverse information of the free parameters, with none held fixed on a boundary.

    At a bound the log-likelihood still slopes, and need not curve down. If it does not, a
    parameter there gets the variance 1 / (curvature + slope^2), and the others keep theirs.
    """
    free, likelihood = fitted.restriction.free, fitted.free_likelihood
    point, idle = fitted.point[free], fitted.flags(fitted.fit.unidentified)[free]
    held: Flags = fitted.flags(fitted.fit.on_boundary)[free]
    hessian = likelihood.hessian(point)
    covariance = likelihood.covariance_despite(hessian, idle)[0]
    if np.isfinite(covariance.diagonal()[~idle]).all() or not held.any():
        return covariance
    slopes = likelihood.value_and_gradient(point)[1][held]
    covariance = np.where(held | held[:, None], 0, given)
    with np.errstate(divide="ignore"):
        covariance[held, held] = 1 / (np.maximum(-hessian.diagonal()[held], 0) + slopes**2)
    return covariance


def _sandwich(fitted: Fitted, inverse: Floats) -> Floats:
    """V S'S V, where V is the inverse information and the rows of S are the scores."""
    restriction = fitted.restriction
    moving = ~restriction.is_fixed
    scores = fitted.model._scores(fitted.fit, fitted.data)[:, moving] @ restriction.basis[moving]
    known = np.isfinite(inverse.diagonal())
    influences = scores[:, known] @ inverse[np.ix_(known, known)]
    covariance = np.full_like(inverse, np.nan)
    with np.errstate(over="ignore"):  # a tiny path may leave a variance infinite
        covariance[np.ix_(known, known)] = influences.T @ influences
    return covariance
