"""The states in which NumPy's SFC64 generators begin, for many replications at once.

NumPy seeds one generator at a time, which takes almost as long as to simulate a short path. These
are the steps of its `SeedSequence` and `SFC64`, on arrays. NumPy promises never to change them.
"""

import numpy as np
from numpy.typing import NDArray

POOL_SIZE = 4  # words of 32 bits
HASHES_FOR_FIRST_KEY = 20  # that `SeedSequence` makes of 128 bits of entropy and one key


def first_states(entropy: int, purpose: int, replications: range, *more: int) -> NDArray[np.uint64]:
    """For each replication, the state of `SFC64(SeedSequence(entropy, spawn_key=key))`.

    The key is `(purpose, replication, *more)`. Its parts have up to 32 bits, and `entropy` 128.
    """
    pool = np.random.SeedSequence(entropy, spawn_key=[purpose]).pool[:, None]
    for index, part in enumerate([replications, *more]):
        first = HASHES_FOR_FIRST_KEY + POOL_SIZE * index
        turns = range(first, first + POOL_SIZE)
        hashed = _hashed(np.array(part, np.uint32), 0x43B0D7E5, 0x931E8875, turns)
        pool = _folded(pool * np.uint32(0xCA01F9DD) - hashed * np.uint32(0x4973F715))
    words = _hashed(pool[[0, 1, 2, 3, 0, 1]], 0x8B51F9DD, 0x58F38DED, range(6)).astype(np.uint64)
    a, b, c = words[0::2] | (words[1::2] << 32)
    for counter in range(1, 13):  # SFC64 discards its first twelve draws
        a, b, c = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + a + b + counter
    return np.stack([a, b, c, np.full_like(a, 13)], axis=1)


def _hashed(words: NDArray[np.uint32], start: int, factor: int, turns: range) -> NDArray[np.uint32]:
    """A row for each turn. The hash's constant is multiplied by `factor` in every turn."""
    constants = np.array([[start * factor**turn % 2**32] for turn in turns], np.uint32)
    return _folded((words ^ constants) * (constants * np.uint32(factor)))


def _folded(words: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return np.asarray(words ^ (words >> 16))
