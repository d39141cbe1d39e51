"""A small model that is no Hawkes model, for the tests of starts and estimators."""

import math

import numpy as np

import hawkes_study as hs


class Gated(hs.Model):
    """Normal draws, and coin tosses beside them: a parameter with no bound, one and two."""

    parameters = ("mean", "variance", "chance")
    bounds = {"variance": (0, None), "chance": (0, 1)}  # noqa: RUF012

    def simulate(self, params, size, seed=None):
        rng = np.random.default_rng(seed)
        draws = rng.normal(params["mean"], math.sqrt(params["variance"]), size)
        return draws, rng.binomial(size, params["chance"])

    def log_likelihood(self, params, data):
        (draws, heads), (mean, variance, chance) = data, params.values()
        tosses = heads and heads * math.log(chance)
        tosses += len(draws) - heads and (len(draws) - heads) * math.log1p(-chance)
        return tosses - (((draws - mean) ** 2).sum() / variance + len(draws) * np.log(variance)) / 2

    def fit(self, data):
        draws, heads = data
        return self.fit_at(
            self.named(np.array([draws.mean(), draws.var(), heads / len(draws)])), data
        )
