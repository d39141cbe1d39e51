"""The estimator that stands for a model's own `fit`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from hawkes_study.estimators.fit import Fit


@dataclass(frozen=True)
class Own:
    """The estimator `own`: the model's own `fit` method, or a baseline's direct maximum.

    It ignores the start, and the model need have no likelihood.
    """

    needs_start: ClassVar[bool] = False

    def run(self, fit: Callable[..., Fit], data: object) -> Fit:
        """Call the model's `fit` on the data. `Model.fit_with` does this in place of a search."""
        return fit(data)


@dataclass(frozen=True)
class OwnWithOptions(Own):
    """A call of the model's `fit` with more than the data, which a bootstrap must repeat."""

    arguments: tuple[object, ...]
    options: Mapping[str, object] = field(hash=False)

    def run(self, fit: Callable[..., Fit], data: object) -> Fit:
        return fit(data, *self.arguments, **self.options)
