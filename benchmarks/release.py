"""The bid-ask model through the Python API, beside release 0.1.0.

Both releases run this file, in turns. So it uses only names that both have.
"""

import json
import os
import resource
import subprocess
import sys
import time

import numpy as np
import psutil

import hawkes_study as hs

# The prices stay far from 0 for ten million events, at the default model's level.
MODEL = hs.BidAskHawkes(bid=10_000, ask=10_000.02, level_scale=6250)
SETS = [
    [0.08, 0.1, 4, 26, 5, 11, 7, 50, 2.7],
    [0.17, 0.14, 200, 250, 150, 300, 330, 1200, 50],
    [0.5, 0.9, 0.4, 0.3, 0.9, 1.5, 0.2, 3, 0.1],  # slow, and unlike Table 1's two
]
PATHS = {200: 50, 10_000: 5, 1_000_000: 1}  # of each set, by their events
TURNS, REPEATS = 3, 3
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


def main():
    from benchmarks.timing import heading, row

    for title, settings in {"": {}, ", compiled for AVX2": AVX2}.items():
        turns = [in_both("seconds", settings) for _ in range(TURNS)]
        heading(f"Against release 0.1.0{title}", "ns per event", "now", "0.1.0", "ratio")
        for name in turns[0][0]["seconds"]:
            now, before = (min(turn[i]["seconds"][name] for turn in turns) * 1e9 for i in (0, 1))
            row(name, now, before, before / now)
        shortfall = np.subtract(turns[0][1]["maxima"], turns[0][0]["maxima"]).max()
        assert shortfall < 1e-5, shortfall
    heading("Peak memory at 10 million events", "MB", "now", "0.1.0", "ratio")
    now, before = in_both("megabytes", {})
    for name in now:
        row(name, now[name], before[name], before[name] / now[name])


def in_both(measure, settings):
    from benchmarks import first_release

    line, results = [sys.executable, "-P", __file__, measure], []
    for release in ({}, {"PYTHONPATH": str(first_release.folder())}):
        environment = os.environ | settings | release
        results.append(json.loads(subprocess.check_output(line, env=environment)))
    return results


def seconds():
    """For each event, and the maxima."""
    found, maxima = {}, []
    for events, count in PATHS.items():
        cases = [
            (params, MODEL.simulate(params, events, seed))
            for params in (dict(zip(MODEL.parameters, values, strict=True)) for values in SETS)
            for seed in range(count)
        ]
        maxima += [MODEL.fit(path).log_likelihood for _, path in cases]
        calls = {
            "simulation": lambda params, path: MODEL.simulate(params, len(path), 1),
            "log-likelihood": MODEL.log_likelihood,
            "gradient": MODEL.gradient,
            "`profile` fit": fit_afresh,
            "`bfgs` fit": lambda params, path: MODEL.fit(path, params, "bfgs"),
        }
        for name, call in calls.items():
            best = [min(timed(call, *case) for _ in range(REPEATS)) for case in cases]
            found[f"{name}, {events:,} events"] = np.mean(best) / events
    return {"seconds": found, "maxima": maxima}


def timed(call, params, path):
    began = time.perf_counter()
    call(params, path)
    return time.perf_counter() - began


def fit_afresh(_, path):
    path.likelihoods.clear()
    MODEL.fit(path)


def megabytes():
    params = dict(zip(MODEL.parameters, SETS[0], strict=True))
    MODEL.fit(MODEL.simulate(params, 100, 0))
    path = MODEL.simulate(params, 10_000_000, 0)
    before = psutil.Process().memory_info().rss
    MODEL.fit(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return {"the fit": (peak - before) / 1e6, "the whole process": peak / 1e6}


if __name__ == "__main__":
    print(json.dumps({"seconds": seconds, "megabytes": megabytes}[sys.argv[1]]()))
