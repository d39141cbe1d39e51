"""The bid-ask benchmarks compiled for AVX2, as on most laptops. Fits must not change a bit."""

import os
import platform
import subprocess
import sys

from benchmarks.release import AVX2

FITS = """
import hawkes_study as hs
from benchmarks.bid_ask import MODEL, SETS
path = MODEL.simulate(dict(zip(MODEL.parameters, SETS["set 2"])), 10_000, seed=1)
print([MODEL.fit(path, estimator=name).params for name in ("profile", "bfgs")])
"""


def main():
    if platform.machine() != "x86_64":
        return
    print("\n## Without AVX-512", flush=True)
    fits = [
        subprocess.check_output([sys.executable, "-c", FITS], env=os.environ | e)
        for e in ({}, AVX2)
    ]
    assert fits[0] == fits[1]
    subprocess.run(
        [sys.executable, "-m", "benchmarks", "bid_ask", "bfgs"], env=os.environ | AVX2, check=True
    )
