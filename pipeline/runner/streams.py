"""Random numbers that depend on nothing but the scenario, the replication and their purpose."""

import json
import random
import sys
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from hawkes_study import kernels
from hawkes_study.components import Spec
from hawkes_study.digests import digest
from hawkes_study.runner.seeds import first_states
from hawkes_study.study.fingerprints import Generator, fingerprint
from hawkes_study.study.targets import build_cached

PATH, START, ESTIMATOR, STATISTIC = range(4)
SEEDED_AT_ONCE = 250  # replications


class Streams:
    def __init__(self, scenario_stream: str, users: Sequence[tuple[str, Spec]] = ()) -> None:
        """`users` has the role and spec of each component that runs a user's code.

        Such code may draw from the global generators or from one that it keeps, or reseed them. So
        all of those are seeded before each step.
        """
        self.entropy, self.has_user_code = int(scenario_stream, 16), bool(users)
        self._kept = {
            generator: f"{role} {index}"
            for role, spec in users
            for index, generator in enumerate(_generators_in(role, json.dumps(spec)))
        }
        self._reused = np.random.Generator(np.random.SFC64(0))

    def generator(self, purpose: int, replication: int, *more: int) -> np.random.Generator:
        """`more` is whatever else tells its uses apart. It is valid until the next call."""
        if self.has_user_code:  # which may keep the generator, or spawn others from it
            self.seed_globals(*(key := (purpose, replication, *more)))
            seed = np.random.SeedSequence(self.entropy, spawn_key=key)
            return np.random.Generator(np.random.SFC64(seed))
        # NumPy takes as long to seed a new generator as we do to simulate a short path.
        batch, place = divmod(replication, SEEDED_AT_ONCE)
        self._reused.bit_generator.state = {
            "bit_generator": "SFC64",
            "state": {"state": _first_states(self.entropy, purpose, batch, *more)[place]},
            "has_uint32": 0,
            "uinteger": 0,
        }
        return self._reused

    def seed_globals(self, *key: int) -> None:
        if not self.has_user_code:
            return
        for generator, name in self._kept.items():
            _seed(generator, int(digest(self.entropy, key, name), 16))
        random.seed(f"{self.entropy} {key}")
        words = [random.getrandbits(32) for _ in range(5)]
        np.random.seed(words[1:])  # noqa: NPY002
        if "numba" in sys.modules:
            kernels.seeding.seed_numba(words[0])


@lru_cache(maxsize=256)
def _first_states(entropy: int, purpose: int, batch: int, *more: int) -> NDArray[np.uint64]:
    first = batch * SEEDED_AT_ONCE
    return first_states(entropy, purpose, range(first, first + SEEDED_AT_ONCE), *more)


@cache
def _generators_in(role: str, spec: str) -> list[Generator]:
    return fingerprint(build_cached(role, json.loads(spec)), only_data=True).generators


def _seed(generator: Generator, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(seed).state
    elif isinstance(generator, np.random.RandomState):
        generator.seed([seed % 2**32, (seed >> 32) % 2**32])
    else:
        generator.seed(seed)
