"""Start strategies: where an estimator begins."""

from typing import Protocol, runtime_checkable

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.estimators.abilities import ChecksModel, Prepares
from hawkes_study.models.model import Data, Model, Params


class Start(Protocol):
    """It returns one point, or a list of them of which the best fit is kept.

    `truth` is None where the fitted model is not the simulated one. A start may also be any of
    `DeclaresTruth`, `ChecksModel` and `Prepares`.
    """

    def __call__(
        self, model: Model, path: Data, truth: Params | None, rng: np.random.Generator, /
    ) -> Params | list[Params]: ...


@runtime_checkable
class DeclaresTruth(Protocol):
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
