"""A start at the true parameters."""

from hawkes_study.models.model import Params


class Truth:
    """The start `truth`: the true parameters, which no real user has."""

    uses_truth = True

    def __call__(self, model: object, path: object, truth: Params, rng: object) -> Params:
        return truth
