"""Random numbers that depend on nothing but the scenario, the replication and their purpose."""

import random
import sys

import numpy as np

from hawkes_study import kernels

PATH, START, FIT, STATISTIC = range(4)


class Streams:
    def __init__(self, scenario_stream: str, seeds_globals: bool) -> None:
        """A user's code may draw from the global generators, or reseed them, so they are seeded."""
        self.entropy, self.seeds_globals = int(scenario_stream, 16), seeds_globals

    def generator(self, *key: int) -> np.random.Generator:
        """`key` is a purpose, a replication, and whatever else tells its uses apart."""
        self.seed_globals(*key)
        seed = np.random.SeedSequence(self.entropy, spawn_key=key)
        return np.random.Generator(np.random.SFC64(seed))

    def seed_globals(self, *key: int) -> None:
        if not self.seeds_globals:
            return
        random.seed(f"{self.entropy} {key}")
        words = [random.getrandbits(32) for _ in range(5)]
        np.random.seed(words[1:])  # noqa: NPY002
        if "numba" in sys.modules:
            kernels.seeding.seed_numba(words[0])
