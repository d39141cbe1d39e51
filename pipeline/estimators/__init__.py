"""Estimators. Each is called with a `Likelihood` and a start, and returns a `Fit`."""

from typing import Protocol

from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats


class Estimator(Protocol):
    """One that sets `needs_start = False` is given None. One may also define `check(model)`."""

    def __call__(self, likelihood: Likelihood, start: Floats, /) -> Fit: ...


def needs_start(estimator: Estimator) -> bool:
    return getattr(estimator, "needs_start", True)
