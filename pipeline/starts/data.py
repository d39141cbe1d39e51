"""A start from the path alone."""

from hawkes_study.models.model import Model, Params


class Data:
    """The start `data`: the model's `guess`, which uses the path alone."""

    def __call__(self, model: Model, path: object, truth: object, rng: object) -> Params:
        return model.guess(path)
