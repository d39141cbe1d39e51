"""A start from the path alone."""

from typing import Any

from hawkes_study.models.model import Model, Params


class Data:
    def __call__(self, model: Model, path: Any, truth: object, rng: object) -> Params:
        return model.guess(path)
