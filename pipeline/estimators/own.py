"""The estimator that stands for a model's own `fit`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from hawkes_study.estimators.fit import Fit


@dataclass(frozen=True)
class Own:
    """`Model.fit_with` hands the data to the model, which may have no likelihood."""

    needs_start: ClassVar[bool] = False

    def run(self, fit: Callable[..., Fit], data: object) -> Fit:
        return fit(data)


@dataclass(frozen=True)
class OwnWithOptions(Own):
    """A call of the model's `fit` with more than the data, which a bootstrap must repeat."""

    arguments: tuple[object, ...]
    options: Mapping[str, object] = field(hash=False)

    def run(self, fit: Callable[..., Fit], data: object) -> Fit:
        return fit(data, *self.arguments, **self.options)
