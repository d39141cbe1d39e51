"""A quick model for the tests of runs. Files in the folder TOY_CONTROL make it misbehave."""

import os
import time
from pathlib import Path

import numpy as np
from toy_shift import SHIFT

import hawkes_study as hs


class Mean(hs.Model):
    parameters = ("mean",)

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["mean"], 1, size)

    def fit(self, data):
        if "TOY_CONTROL" in os.environ:
            obey(Path(os.environ["TOY_CONTROL"]), data)
        return hs.Fit({"mean": data.mean() + SHIFT}, {"mean": len(data) ** -0.5}, 0.0, True)


def obey(control, data):
    while (control / "hold").exists() and len((control / "fits").read_text().split()) >= 500:
        (control / "holding" / str(os.getpid())).touch()
        time.sleep(0.05)
    if (control / "raise").exists() and len(data) == 10:
        raise ZeroDivisionError("as asked")
    with (control / "fits").open("a") as fits:
        print(os.getpid(), file=fits)
