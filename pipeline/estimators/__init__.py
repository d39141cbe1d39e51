"""Estimators. Each is called with a `Likelihood` and a start, and returns a `Fit`."""

from typing import Any, Protocol

from hawkes_study.checks import InputError
from hawkes_study.components import call_hook
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.own import Own
from hawkes_study.estimators.profile import Profile
from hawkes_study.kernels.arrays import Floats


class Estimator(Protocol):
    """One that sets `needs_start = False` is given None.

    One may also define `check(model)`, which raises `InputError` before any work, and `prepare()`
    for imports and compiling that should not count as fitting time.
    """

    def __call__(self, likelihood: Likelihood, start: Floats, /) -> Fit: ...


def needs_start(estimator: Estimator) -> bool:
    return getattr(estimator, "needs_start", True)


def check_estimator(estimator: object, model: Any) -> None:
    """Raise `InputError` unless the estimator can fit the model."""
    model.validate(estimator)
    if not (callable(estimator) or isinstance(estimator, Own)):
        name = type(estimator).__name__
        raise InputError(f"the estimator {name} must define __call__(likelihood, start)")
    call_hook(estimator, "check", model)
    if isinstance(estimator, Profile | Bfgs) and model.exact_estimator != "profile":
        raise InputError(
            f"the estimator {type(estimator).__name__.lower()} needs a Hawkes model, not "
            f"{type(model).__name__}: use {model.default_estimator}"
        )
