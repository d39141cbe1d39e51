"""The estimator that stands for a model's own `fit`."""

from dataclasses import dataclass
from typing import Any, ClassVar

from hawkes_study.checks import InputError


@dataclass(frozen=True)
class Own:
    """`Model.fit_with` hands the data to the model, which may have no likelihood."""

    needs_start: ClassVar[bool] = False

    def check(self, model: Any) -> None:
        if not model.defines("fit"):
            raise InputError(f"the estimator own needs {type(model).__name__} to define fit(data)")
