import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hawkes_study.runner.streams import Streams

words = st.integers(0, 2**32 - 1)


@given(st.integers(0, 2**128 - 1), st.integers(0, 3), st.integers(0, 2 * 10**9), st.lists(words))
def test_a_stream_is_the_one_that_numpy_seeds(entropy, purpose, replication, more):
    key, streams = (purpose, replication, *more), Streams(f"{entropy:032x}")
    streams.generator(*key).integers(9, dtype=np.uint32)  # leaves half of a draw behind
    expected = np.random.Generator(np.random.SFC64(np.random.SeedSequence(entropy, spawn_key=key)))
    np.testing.assert_equal(
        streams.generator(*key).bit_generator.state, expected.bit_generator.state
    )
