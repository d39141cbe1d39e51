"""The estimator that stands for a model's own `fit`."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Own:
    """`Model.fit_with` hands the data to the model, which may have no likelihood."""

    needs_start: ClassVar[bool] = False
