"""Start strategies: where an estimator begins."""

from typing import Protocol, runtime_checkable

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.estimators.abilities import ChecksModel, Prepares
from hawkes_study.models.model import Data, Model, Params


class Start(Protocol):
    """Any callable ``start(model, path, truth, rng)`` that says where an estimator begins.

    It returns parameters by name, or a list of such points, of which the best fit is kept. `truth`
    is None where the fitted model is not the simulated one. Draw only from `rng`, a NumPy
    `Generator`, so that results can be repeated.

    It may also have any of these members:

    - `uses_truth`: True if it reads `truth`. Reports then mark it, since no real user could use it.
    - ``check(model)``: raises `InputError` if it does not suit the model. A study asks this first.
    - ``prepare()``: imports or compiles, so that this does not count as fitting time.
    """

    def __call__(
        self, model: Model, path: Data, truth: Params | None, rng: np.random.Generator, /
    ) -> Params | list[Params]: ...


@runtime_checkable
class DeclaresTruth(Protocol):
    """A start that says whether it reads the true parameters."""

    uses_truth: bool  # whether the start reads `truth`, which no real user has


def uses_truth(start: object) -> bool:
    return isinstance(start, DeclaresTruth) and bool(start.uses_truth)


def check_start(start: object, model: Model) -> None:
    """Raise `InputError` unless this is a start that suits the model."""
    if not callable(start):
        name = type(start).__name__
        raise InputError(f"the start {name} must define __call__(model, path, truth, rng)")
    if isinstance(start, ChecksModel):
        start.check(model)


def prepare_start(start: Start) -> None:
    if isinstance(start, Prepares):
        start.prepare()
