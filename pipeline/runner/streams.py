"""Random numbers that depend on nothing but the scenario, the replication and their purpose."""

import random
import sys

import numpy as np

from hawkes_study import kernels

PATH, START, FIT, STATISTIC = range(4)


class Streams:
    def __init__(self, scenario_stream: str, has_user_code: bool) -> None:
        """A user's code may draw from the global generators, or reseed them, so they are seeded."""
        self.entropy, self.has_user_code = int(scenario_stream, 16), has_user_code
        self._reused = np.random.Generator(np.random.SFC64(0))

    def generator(self, *key: int) -> np.random.Generator:
        """`key` is a purpose, a replication, and whatever else tells its uses apart.

        The generator is valid until the next call.
        """
        bits = np.random.SFC64(np.random.SeedSequence(self.entropy, spawn_key=key))
        if self.has_user_code:  # which may keep the generator, or spawn others from it
            self.seed_globals(*key)
            return np.random.Generator(bits)
        # numba takes as long to wrap a new generator as to simulate a short path.
        self._reused.bit_generator.state = bits.state
        return self._reused

    def seed_globals(self, *key: int) -> None:
        if not self.has_user_code:
            return
        random.seed(f"{self.entropy} {key}")
        words = [random.getrandbits(32) for _ in range(5)]
        np.random.seed(words[1:])  # noqa: NPY002
        if "numba" in sys.modules:
            kernels.seeding.seed_numba(words[0])
