"""Run a study again and again, each time killed just before a random change to its folder.

usage: kill_while_writing.py SEED KILLS OVERRIDE...
"""

import os
import random
import signal
import sys
from pathlib import Path

import dask.array  # noqa: F401 (imported here once, and not in each run)
import numpy as np
import without_report  # noqa: F401
import xarray as xr

import hawkes_study.completion
import hawkes_study.store.read  # noqa: F401
from hawkes_study import run_study


def die_at(step):
    def count(event, arguments):
        nonlocal step
        if event in ("os.rename", "os.mkdir") and "estimates.zarr" in str(arguments[0]):
            step -= 1
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)


seed, kills, *overrides = sys.argv[1:]
rng = random.Random(seed)
for attempt in range(int(kills)):
    step = rng.randrange(15 * attempt, 15 * (attempt + 1))
    if not (child := os.fork()):
        die_at(step)
        run_study("conf/toy.yaml", overrides)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(status, flush=True)
    if Path("out/estimates.zarr").exists():
        results = xr.open_zarr("out/estimates.zarr", chunks=None).load()
        assert np.isfinite(results["estimate"].values[results["status"].values == 1]).all()
    if status != -signal.SIGKILL:
        break
