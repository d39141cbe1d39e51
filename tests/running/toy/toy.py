"""A quick model for the tests of runs. Files in the folder TOY_CONTROL make it misbehave."""

import os
import signal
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
    if len(data) == 10:  # the smallest size, which is computed last
        while (control / "hold").exists():
            (control / "holding" / str(os.getpid())).touch()
            time.sleep(0.05)
        if (control / "raise").exists():
            raise ZeroDivisionError("as asked")
        if (control / "crash").exists():
            os.kill(os.getpid(), signal.SIGKILL)
    with (control / "fits").open("a") as fits:
        print(os.getpid(), file=fits)
