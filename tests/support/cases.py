"""Parameters and paths that several test files use."""

from pathlib import Path

import pandas as pd
from hypothesis import strategies as st
from oracles.definitions import NAMES

import hawkes_study as hs

REFERENCE = Path(__file__).parents[1] / "oracles" / "reference"
SET1 = dict(zip(NAMES, [0.08, 0.1, 4, 26, 5, 11, 7, 50, 2.7], strict=True))
SET2 = dict(zip(NAMES, [0.17, 0.14, 200, 250, 150, 300, 330, 1200, 50], strict=True))
SMALL_STUDY = [
    "replications=12",
    "grid.beta=[400]",
    "grid.sample_size=[300,500]",
    "grid.beta0=[20,900]",
    "cluster.workers=2",
]


def reference_path(name):
    quotes = pd.read_csv(REFERENCE / name)
    return hs.QuotePath.from_quotes(quotes["time"], quotes["bid"], quotes["ask"], tick=0.01)


def columns(path):
    return path.to_quotes().to_numpy().T


@st.composite
def stable_parameters(draw):
    beta = 10 ** draw(st.floats(0, 4.5))
    shares = {
        name: beta * draw(st.floats(0.01, 0.3))
        for name in NAMES
        if name.startswith(("alpha", "xi"))
    }
    rates = {name: draw(st.floats(0.02, 2)) for name in ("mu", "eta")}
    return rates | shares | {"beta": beta}


seeds = st.integers(0, 2**32)
