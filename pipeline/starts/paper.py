"""The paper's random start."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hawkes_study.checks import InputError, positive
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.model import Model, Params

MAX_BASE_RATE = 10.0


@dataclass(frozen=True)
class Paper:
    """beta = beta0, base rates uniform on (0, 10), and the rest uniform on (0, beta0)."""

    beta0: float = 100.0

    def __post_init__(self) -> None:
        positive("beta0", self.beta0)

    def check(self, model: Model) -> None:
        if not isinstance(model, HawkesModel):
            raise InputError(f"a start from beta0 needs a Hawkes model, not {type(model).__name__}")

    def __call__(self, model: Any, path: Any, truth: object, rng: np.random.Generator) -> Params:
        base_rates = {block[0] for block in model.blocks}
        highs = [MAX_BASE_RATE if name in base_rates else self.beta0 for name in model.parameters]
        start: dict[str, float] = model.named(rng.random(len(highs)) * highs)
        return start | {"beta": self.beta0}
