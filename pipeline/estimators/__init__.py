"""Estimators. Each is called with a `Likelihood` and a start, and returns a `Fit`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.estimators.abilities import ChecksModel, Prepares
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.own import Own as Own
from hawkes_study.estimators.profile import Profile
from hawkes_study.inheritance import is_newer, overrides
from hawkes_study.kernels.arrays import Floats

if TYPE_CHECKING:
    from hawkes_study.models.model import Model, Params


class Estimator(Protocol):
    """It may also be any of `DeclaresStart`, `FitsMany`, `ChecksModel` and `Prepares`."""

    def __call__(self, likelihood: Likelihood, start: Floats, /) -> Fit: ...


@runtime_checkable
class DeclaresStart(Protocol):
    needs_start: bool  # if False, the estimator is given None for a start


@runtime_checkable
class FitsMany(Protocol):
    def fit_many(self, likelihood: Likelihood, starts: Floats, /) -> list[Fit]:
        """The fits that calls would give from starts[start, parameter], in less time."""


def needs_start(estimator: object) -> bool:
    return bool(estimator.needs_start) if isinstance(estimator, DeclaresStart) else True


def fits_many_at_once(estimator: object) -> bool:
    """Whether it has a `fit_many`, and no subclass has changed `__call__` since."""
    return isinstance(estimator, FitsMany) and not is_newer(type(estimator), "__call__", "fit_many")


def claims_maximum(estimator: Estimator | Own, model: Model) -> bool:
    """Whether its fits aim at the maximum of a likelihood, unlike a moment estimator's."""
    return model.has_likelihood or not isinstance(estimator, Own)


def check_estimator(estimator: object, model: Model) -> None:
    """Raise `InputError` unless this is an estimator that can fit the model."""
    name = type(estimator).__name__
    if not (isinstance(estimator, Own) or callable(estimator)):
        raise InputError(f"the estimator {name} must define __call__(likelihood, start)")
    model.validate(estimator)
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


def fit_from_each(
    model: Model, estimator: Estimator | Own, data: object, starts: Sequence[Params]
) -> list[Fit]:
    """The model's fit to the data from each of the starts, in their order."""
    if any(start is None for start in starts):  # which would pass for the model's guess
        raise InputError("a start must return parameters by name, not None")
    if starts and fits_many_at_once(estimator) and not overrides(model, "fit_with"):
        assert isinstance(estimator, FitsMany)
        points = np.array([model.point(start) for start in starts])
        return estimator.fit_many(model.likelihood(data), points)
    return [model.fit_with(estimator, data, start) for start in starts]
