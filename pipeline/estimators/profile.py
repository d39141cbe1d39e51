"""The maximum-likelihood estimator of the Hawkes models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from hawkes_study.estimators.compiled import HawkesLikelihood, compiled
from hawkes_study.estimators.equalities import involves
from hawkes_study.estimators.fit import Fit, by_name
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.peak import NEGLIGIBLE
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.estimators.search.constraints import (
    constraints_of,
    is_restricted,
    ties_in,
    unconstrained,
)
from hawkes_study.estimators.search.several_rates import maximum_of_several_rates
from hawkes_study.estimators.search.terrain import Effort, Peak, Terrain
from hawkes_study.kernels.arrays import Floats
from hawkes_study.structure.rules import parts_of

TOLERANCE = 1e-9  # to which the kernel meets a tie, relative to its terms
CLEAR_LEAD = 1.96  # standard errors


@dataclass(frozen=True)
class Profile:
    """The estimator `profile`: a Hawkes model's maximum likelihood over non-negative parameters.

    At fixed decay rates the log-likelihood is concave in the other parameters, so Newton's method
    finds their maximum. That leaves a search of this profile likelihood over the log rates, which
    needs no start.

    With one decay rate it finds the global maximum. With several it finds a local maximum. Without
    a restriction, that is at least as high as the maxima with fewer scales and with one rate for
    all. If it meets another peak that fits about as well, the fit reports it as its `rival`.
    """

    needs_start: ClassVar[bool] = False

    def __call__(self, likelihood: Likelihood, start: Floats | None = None) -> Fit:
        hawkes, effort = compiled(likelihood, "profile"), Effort()
        if isinstance(likelihood, RestrictedLikelihood):
            peak = _maximum(hawkes, likelihood.restriction, effort)
            return _with_rival(_restricted_fit(likelihood, peak, effort), peak, hawkes)
        peak = _maximum(hawkes, None, effort)
        fit = hawkes.fit_at(
            peak.point,
            peak.value,
            peak.converged,
            effort.evaluations,
            effort.gradient_evaluations,
            hessian=-peak.information,
            on_boundary=peak.on_boundary,
            unidentified=peak.unidentified,
        )
        return _with_rival(fit, peak, hawkes)


def _with_rival(fit: Fit, peak: Peak, hawkes: HawkesLikelihood) -> Fit:
    """Add the second-best peak to the fit, if Vuong's test cannot tell it from the maximum.

    Not where a rate is unidentified, since any other value of that rate would be a rival.
    """
    rates = hawkes.structure.rate_names
    if peak.rival is None or not set(rates).isdisjoint(fit.unidentified):
        return fit
    own, gap = peak.rival
    point = peak.point.copy()
    for part in parts_of(hawkes.structure):  # the others stay at their maximum
        if own[part.rates].any():
            point[part.parameters] = own[part.parameters]
    leads = hawkes.by_stretch(peak.point)[0] - hawkes.by_stretch(point)[0]
    if not gap < CLEAR_LEAD * leads.std() * math.sqrt(len(leads)):
        return fit
    params = by_name(hawkes.parameters, point[hawkes.structure.fastest_first(point)])
    rival = {name: params[name] for name in rates}
    return replace(fit, rival=rival | {"log_likelihood": fit.log_likelihood - gap})


def _maximum(hawkes: HawkesLikelihood, restriction: Restriction | None, effort: Effort) -> Peak:
    """Each independent part of the model has a maximum of its own."""
    peaks = []
    for part in parts_of(hawkes.structure, ties_in(restriction) if restriction else ()):
        own = restriction if restriction and is_restricted(part, restriction) else None
        if part.rates.size > 1:
            peaks.append(maximum_of_several_rates(part, hawkes.design, own, effort))
            continue
        size, rates = len(hawkes.parameters), (part.rates.item(),)
        constraints = constraints_of(part, own) if own else unconstrained(size, rates)
        best, *others = Terrain(part.rules, hawkes.design, constraints, effort).peaks_of_one_rate()
        peaks.append(best.with_rival(others, part.rates))
    return peaks[0] if len(peaks) == 1 else _together(peaks)


def _together(peaks: Sequence[Peak]) -> Peak:
    """The peak of the whole model, from those of its independent parts."""
    return Peak(
        np.sum([peak.point for peak in peaks], axis=0),
        np.sum([peak.shares for peak in peaks], axis=0),
        sum(peak.value for peak in peaks),
        sum((peak.information for peak in peaks[1:]), peaks[0].information),
        np.any([peak.on_boundary for peak in peaks], axis=0),
        np.any([peak.unidentified for peak in peaks], axis=0),
        all(peak.converged for peak in peaks),
        min((peak.rival for peak in peaks if peak.rival), key=lambda rival: rival[1], default=None),
    )


def _restricted_fit(likelihood: RestrictedLikelihood, peak: Peak, effort: Effort) -> Fit:
    """The search works in all parameters. The fit is of the free ones, as any estimator's is."""
    restriction, value, converged = likelihood.restriction, peak.value, peak.converged
    counts = effort.evaluations, effort.gradient_evaluations
    if value == -math.inf:  # the restriction rules the path out
        point = restriction.reduced(np.ones(len(peak.point)))
        return likelihood.fit_at(point, value, False, *counts, hessian=np.zeros((len(point),) * 2))
    free = _onto_bounds(likelihood, peak.point[restriction.free])
    if (abs(restriction.expanded(free) - peak.point) > TOLERANCE * peak.point).any():
        value = likelihood.value(free)
        converged = converged and value > peak.value - NEGLIGIBLE
    idle = ~involves(restriction.basis[~peak.unidentified].T)
    held = peak.on_boundary[restriction.free]
    return likelihood.fit_at(
        free,
        value,
        converged,
        *counts,
        hessian=likelihood.reduced_hessian(-peak.information),
        on_boundary=(held | (free == likelihood.lower) | (free == likelihood.upper)) & ~idle,
        unidentified=idle,
    )


def _onto_bounds(likelihood: RestrictedLikelihood, free: Floats) -> Floats:
    """A bound that comes from a tie is reached only to the kernel's tolerance."""
    for limit in (likelihood.lower, likelihood.upper):
        free = np.where(abs(free - limit) < TOLERANCE * abs(free), limit, free)
    return free
