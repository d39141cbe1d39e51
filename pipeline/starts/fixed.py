"""The same start for every path."""

from collections.abc import Mapping
from dataclasses import dataclass

from hawkes_study.checks import InputError
from hawkes_study.models.model import Model, Params


@dataclass(frozen=True)
class Fixed:
    """The start `fixed`: the same point for every path.

    Args:
        point: Each parameter by name, or one number for them all.
    """

    point: Params | float = 1.0

    def check(self, model: Model) -> None:
        """Raise `InputError` unless the point gives each of the model's parameters."""
        try:
            self(model, None, None, None)
        except InputError as error:
            raise InputError(f"{error} (in the point of the fixed start)") from error

    def __call__(self, model: Model, path: object, truth: object, rng: object) -> Params:
        point = self.point
        given = point if isinstance(point, Mapping) else dict.fromkeys(model.parameters, point)
        return model.named(model.point(given))
