"""Estimators. Each is called with a `Likelihood` and a start, and returns a `Fit`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

# With the Protocol of Python 3.11, `isinstance` takes a tenth as long as a short fit.
from typing_extensions import Protocol, runtime_checkable

from hawkes_study.checks import InputError
from hawkes_study.estimators.abilities import ChecksModel, Prepares
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.fit import Fit, Origin
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.own import Own as Own
from hawkes_study.estimators.profile import Profile
from hawkes_study.estimators.restricted import RestrictedLikelihood
from hawkes_study.estimators.restrictions import Hypotheses, Restriction, as_restriction
from hawkes_study.inheritance import is_newer, overrides
from hawkes_study.kernels.arrays import Floats

if TYPE_CHECKING:
    from hawkes_study.models.model import Model, Params


class Estimator(Protocol):
    """Any callable that takes a `Likelihood` and a start vector, and returns a `Fit`.

    It may also have any of these members:

    - `needs_start`: False if it ignores the start. It is then given None.
    - ``fit_many(likelihood, starts)``: the fits from a matrix with a start in each row, where that
      is faster than one call for each.
    - ``check(model)``: raises `InputError` if it cannot fit the model. A study asks this first.
    - ``prepare()``: imports or compiles, so that this does not count as fitting time.
    """

    def __call__(self, likelihood: Likelihood, start: Floats, /) -> Fit: ...


@runtime_checkable
class DeclaresStart(Protocol):
    """An estimator that says whether it needs a start."""

    needs_start: bool  # if False, the estimator is given None for a start


@runtime_checkable
class FitsMany(Protocol):
    """An estimator that can fit one likelihood from several starts at once."""

    def fit_many(self, likelihood: Likelihood, starts: Floats, /) -> list[Fit]:
        """The fit from each row of `starts`, as separate calls would give it but in less time."""


def needs_start(estimator: object) -> bool:
    return bool(estimator.needs_start) if isinstance(estimator, DeclaresStart) else True


def fits_many_at_once(estimator: object) -> bool:
    """Whether the estimator has a `fit_many` that no subclass's `__call__` has outdated."""
    return isinstance(estimator, FitsMany) and not is_newer(type(estimator), "__call__", "fit_many")


def check_estimator(estimator: object, model: Model, restriction: Hypotheses | None = None) -> None:
    """Raise `InputError` unless this estimator can fit the model under the restriction."""
    name = type(estimator).__name__
    if not (isinstance(estimator, Own) or callable(estimator)):
        raise InputError(f"the estimator {name} must define __call__(likelihood, start)")
    model.validate(estimator)
    if as_restriction(restriction, model):
        model._under_restriction(estimator)
    if isinstance(estimator, ChecksModel):
        estimator.check(model)
    if isinstance(estimator, Profile | Bfgs) and model.exact_estimator != "profile":
        raise InputError(
            f"the estimator {name.lower()} needs a Hawkes model with its shipped likelihood and "
            f"bounds, not {type(model).__name__}: use {model.default_estimator}"
        )


def prepare_estimator(estimator: Estimator | Own) -> None:
    if isinstance(estimator, Prepares):
        estimator.prepare()


def estimate(
    estimator: Estimator,
    likelihood: Likelihood,
    start: Floats | None,
    restriction: Restriction | None,
) -> Fit:
    """Run the estimator on the parameters that the restriction leaves free.

    The start and the fit have all parameters. Only an estimator that needs no start gets None.
    """
    if restriction is None:
        return likelihood.relabelled(estimator(likelihood, start), None)  # type: ignore[arg-type]
    restricted = RestrictedLikelihood(likelihood, restriction)
    if restricted.parameters:
        free = None if start is None else restriction.reduced(start)
        fit = estimator(restricted, free)  # type: ignore[arg-type]
    else:
        value = likelihood.value(restriction.offset)
        fit = Fit({}, {}, value, math.isfinite(value), evaluations=1)
    return likelihood.relabelled(restricted.expanded_fit(fit), restriction)


def fit_from_each(
    model: Model,
    estimator: Estimator | Own,
    data: object,
    starts: Sequence[Params],
    restrict: Restriction | None = None,
) -> list[Fit]:
    """The model's fit to the data from each of the starts, in their order."""
    if any(start is None for start in starts):  # which would pass for the model's guess
        raise InputError("a start must return parameters by name, not None")
    has_work = starts and (restrict is None or len(restrict.free))
    if not (has_work and fits_many_at_once(estimator)) or overrides(model, "fit_with"):
        options = {"restrict": restrict} if restrict else {}  # an override need not take it
        return [model.fit_with(estimator, data, start, **options) for start in starts]
    assert isinstance(estimator, FitsMany)
    likelihood, points = model.likelihood(data), [model.point(start) for start in starts]
    if restrict is None:
        fits = estimator.fit_many(likelihood, np.array(points))
    else:
        restricted = RestrictedLikelihood(likelihood, restrict)
        fits = estimator.fit_many(restricted, np.array([restrict.reduced(x) for x in points]))
        fits = [restricted.expanded_fit(fit) for fit in fits]
    return [
        Origin(model, data, estimator, start, restrict).claim(likelihood.relabelled(fit, restrict))
        for start, fit in zip(starts, fits, strict=True)
    ]
