"""The paper's start, from a beta0 that is drawn for each path."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hawkes_study.checks import number, positive
from hawkes_study.models.model import Model, Params
from hawkes_study.starts.paper import Paper


@dataclass(frozen=True)
class Uniform:
    beta0_low: float = 1.0
    beta0_high: float = 100_000.0

    def __post_init__(self) -> None:
        number("beta0_high", self.beta0_high, low=positive("beta0_low", self.beta0_low))

    def check(self, model: Model) -> None:
        Paper().check(model)

    def __call__(self, model: Model, path: Any, truth: object, rng: np.random.Generator) -> Params:
        return Paper(self.quantile(rng.random()))(model, path, truth, rng)

    def quantile(self, share: float) -> float:
        return self.beta0_low + share * (self.beta0_high - self.beta0_low)


class LogUniform(Uniform):
    def quantile(self, share: float) -> float:
        return float(self.beta0_low ** (1 - share) * self.beta0_high**share)
