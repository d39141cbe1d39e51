"""The extended models, and `calibrate`'s options, on a small and a large input."""

import contextlib
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import hawkes_study as hs
from benchmarks.timing import command, heading, race, row, timed

SIZES = (1000, 100_000)
PRICES = {"bid": 1000, "ask": 1000.02}
MODELS = {
    "Definition 1": {},
    **{f"extension {name}": {"extension": name} for name in ("I", "II", "III", "IV", "V")},
    "2 scales": {"scales": 2},
    "5 scales": {"scales": 5},
    "11 bins": {"bins": 11, "day_length": 1000},
    "5 paths": {"paths": 5},
}
CALIBRATIONS = [
    {},
    {"scales": 3},
    {"extended": True},
    {"rolling": "3min", "step": "1min"},
]


def main():
    columns = [f"{work}, {size:,}" for size in SIZES for work in ("simulate", "fit")]
    heading("Extended bid-ask models, in ns per event", "model", *columns)
    for name, options in MODELS.items():
        model = hs.BidAskHawkes(**PRICES, **options)
        row(name, *(s * 1e9 / size for size in SIZES for s in simulate_and_fit(model, size)))

    columns = [f"{way}, {size:,}" for size in SIZES for way in ("command", "Python")]
    heading("Calibrating one day, in seconds, with its residual test", "options", *columns)
    with tempfile.TemporaryDirectory() as folder:
        days = [simulated_day(Path(folder), size) for size in SIZES]
        calibrate_both_ways(days[0], {"extended": True, "scales": 2})  # to compile
        for options in CALIBRATIONS:
            seconds = [s for day in days for s in calibrate_both_ways(day, options)]
            row(" ".join(flags(options)) or "none", *seconds)


def simulate_and_fit(model, size):
    rng, params = np.random.default_rng(7), {}
    for scale, (rate, coefficients) in enumerate(model.coefficients_by_rate.items()):
        params[rate] = 3000 / 12**scale if model.scales > 1 else rng.uniform(300, 600)
        params |= {c: params[rate] * rng.uniform(0.08, 0.15) / model.scales for c in coefficients}
    for name in model.parameters:
        params.setdefault(name, 0.01 if name in ("eta_1", "eta_4") else rng.uniform(0.1, 0.3))

    def simulate():
        return model.simulate(params, size // model.paths, seed=1)

    data = simulate()
    assert model.fit(data).log_likelihood >= model.log_likelihood(params, data)

    def fit_afresh():
        data.likelihoods.clear()
        model.fit(data)

    return race(simulate, fit_afresh, budget=0.1)


def simulated_day(folder, events):
    """At about five events a second, so that the large day fills a session."""
    file = folder / f"{events}.csv"
    command(
        "simulate",
        "grid.mu=0.4",
        "model.bid=1000",
        "model.ask=1000.02",
        "--events",
        events,
        "-o",
        file,
    )
    return file


def calibrate_both_ways(file, options):
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stderr(io.StringIO()):
        folders = Path(name, "command"), Path(name, "python")
        seconds = [
            timed(command, "calibrate", file, "--output", folders[0], *flags(options)),
            timed(lambda: hs.calibrate(file, folders[1], **options)),
        ]
        first, second = (pd.read_csv(folder / "estimates.csv") for folder in folders)
        assert first.equals(second)
    return seconds


def flags(options):
    return [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]
