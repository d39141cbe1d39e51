"""The exact maximum-likelihood estimator of the Hawkes models."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from hawkes_study import kernels
from hawkes_study.estimators.compiled import HawkesLikelihood, compiled
from hawkes_study.estimators.equalities import involves
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.peak import NEGLIGIBLE
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.kernels.arrays import Floats, Integers

TOLERANCE = 1e-9  # to which the kernel meets a tie, relative to its terms
NO_EXCITATION = 1e-4  # events


@dataclass(frozen=True)
class Profile:
    """The global maximum over non-negative parameters. It ignores the start."""

    needs_start: ClassVar[bool] = False

    def __call__(self, likelihood: Likelihood, start: Floats | None = None) -> Fit:
        hawkes = compiled(likelihood, "profile")
        if isinstance(likelihood, RestrictedLikelihood):
            return _restricted_maximum(likelihood, hawkes)
        point, value, hessian, on_boundary, unidentified, converged, *counts = (
            kernels.profile.maximise(hawkes.design, hawkes.buffer(2), None)
        )
        return hawkes.fit_at(
            point[hawkes.to_model],
            value,
            converged,
            *counts,
            hessian=hawkes.in_model_order(hessian),
            on_boundary=on_boundary[hawkes.to_model],
            unidentified=unidentified[hawkes.to_model],
        )


def _restricted_maximum(likelihood: RestrictedLikelihood, hawkes: HawkesLikelihood) -> Fit:
    """The kernel works in all parameters. The fit is of the free ones, as any estimator's is."""
    restriction, equalities = likelihood.restriction, _equalities(likelihood.restriction, hawkes)
    point, value, hessian, on_boundary, unidentified, converged, *counts = kernels.profile.maximise(
        hawkes.design, hawkes.buffer(2), equalities
    )
    if value == -math.inf:  # the restriction rules the path out
        point = restriction.reduced(np.ones(len(point)))
        return likelihood.fit_at(point, value, False, *counts, hessian=np.zeros((len(point),) * 2))
    # Forced excitation that the path does not bear out drives beta to infinity.
    unidentified[-1] |= 0 < equalities.search.forced < NO_EXCITATION * point[-1]
    point = point[hawkes.to_model]
    free = _onto_bounds(likelihood, point[restriction.free])
    if (abs(restriction.expanded(free) - point) > TOLERANCE * point).any():
        reached, value = value, likelihood.value(free)
        converged = converged and value > reached - NEGLIGIBLE
    idle = ~involves(restriction.basis[~unidentified[hawkes.to_model]].T)
    held = on_boundary[hawkes.to_model][restriction.free]
    return likelihood.fit_at(
        free,
        value,
        converged,
        *counts,
        hessian=likelihood.reduced_hessian(hawkes.in_model_order(hessian)),
        on_boundary=(held | (free == likelihood.lower) | (free == likelihood.upper)) & ~idle,
        unidentified=idle,
    )


def _onto_bounds(likelihood: RestrictedLikelihood, free: Floats) -> Floats:
    """A bound that comes from a tie is reached only to the kernel's tolerance."""
    for limit in (likelihood.lower, likelihood.upper):
        free = np.where(abs(free - limit) < TOLERANCE * abs(free), limit, free)
    return free


def _equalities(
    restriction: Restriction, hawkes: HawkesLikelihood
) -> kernels.restricted.Equalities:
    """The restriction as the kernel takes it for this path."""
    order, design = hawkes.to_kernel, hawkes.design
    width = len(design.rules.regressors)
    fixed, ties, members, edges, rows = _layout(restriction, tuple(order.tolist()), width)
    slowest, fastest = restriction.ranges[:, order[-1]].tolist()
    forced = _forced_excitation(rows, design) if slowest < fastest else 0.0
    floor = kernels.regressors.FLOOR if fixed[::width].all() else 0.0
    search = kernels.restricted.Search(slowest, fastest, forced, floor)
    return kernels.restricted.Equalities(fixed, ties, members, edges, search)


@lru_cache(maxsize=64)
def _layout(
    restriction: Restriction, order: tuple[int, ...], width: int
) -> tuple[Floats, Floats, Integers, Integers, Floats]:
    """The arrays of `Equalities`, and then all rows, in the kernels' order, where beta is last."""
    fixed = np.where(restriction.is_fixed, restriction.offset, np.nan).take(order[:-1])
    rows = restriction.rows.take([*order, len(order)], axis=1)
    ties = rows[(rows[:, :-1] != 0).sum(axis=1) > 1]

    (members,) = np.isnan(fixed).nonzero()
    is_tied, blocks = involves(ties[:, :-2].T), len(fixed) // width
    groups = np.where(involves(is_tied.reshape(blocks, width)), 0, np.arange(blocks) + 1)
    groups = groups[members // width]
    # With tied coefficients last, eliminating one block does not fill in the others.
    members = members[np.lexsort((is_tied[members], groups))]
    return fixed, ties, members, np.sort(groups).searchsorted(np.arange(blocks + 2)), rows


def _forced_excitation(rows: Floats, design: kernels.design.Design) -> float:
    """A generous estimate of beta times the events that the equalities force to be excited.

    It is 0 if they still hold when beta and all coefficients of excitation are scaled together.
    """
    width, events, forced = len(design.rules.regressors), len(design.kinds), 0.0
    for *weights, of_beta, target in abs(rows).tolist():
        scaling = [weight for j, weight in enumerate(weights) if weight and j % width]
        if scaling or of_beta:
            size = target + sum(weights[::width]) * events / design.duration
            forced += size / min(scaling, default=of_beta)
    return forced and forced * max(events, float(design.marks.sum()))
