"""Models as users really write them."""

# ruff: noqa: NPY002
import ctypes
import sys
import time

import numpy as np

import hawkes_study as hs

KEPT = []


class Mean(hs.Model):
    parameters = ("mean",)

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["mean"], 1, size)

    def fit(self, data):
        return {"mean": data.mean()}


class GlobalGenerator(Mean):
    def simulate(self, params, size, seed=None):
        return np.random.normal(params["mean"], 1, size)


class Reseeds(GlobalGenerator):
    def fit(self, data):
        np.random.seed(0)
        return super().fit(data)


class KeepsGenerator(Mean):
    generator = np.random.default_rng(1)

    def simulate(self, params, size, seed=None):
        return self.generator.normal(params["mean"], 1, size)


class AlwaysTheSame(GlobalGenerator):
    def simulate(self, params, size, seed=None):
        np.random.seed(0)
        return super().simulate(params, size)


class Misbehaves(Mean):
    """On about one data set in 700, always the same ones; or it leaks on all."""

    def __init__(self, mode="crash"):
        self.mode = mode

    def fit(self, data):
        if self.mode == "leak":
            KEPT.append(np.ones(25_000))
        elif data[0] > 4:
            if self.mode == "crash":
                ctypes.string_at(0)
            if self.mode == "exit":
                sys.exit(3)
            if self.mode == "hang":
                time.sleep(10**6)
            if self.mode == "hang_with_gil":
                print("hanging", file=sys.stderr, flush=True)
                ctypes.PyDLL(None).sleep(900)
        return super().fit(data)


def first(data, fit, rng):
    return data[0]
