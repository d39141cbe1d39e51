"""Calibrating a TAQ file, against just reading it. Each run has a process of its own."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import hawkes_study as hs
from benchmarks.timing import heading, row, timed

SIZES = (1_000_000, 10_000_000)
ROWS_A_DAY = 500_000
VENUES = np.array(list("ABJKMNPTVXYZ"))
# About 40,000 price changes a day. The other rows change a size, or a quote behind the best.
PARAMS = {"mu": 0.25, "eta": 0.25, "beta": 800, "xi": 50}
PARAMS |= {"alpha_s1": 100, "alpha_s2": 150, "alpha_m": 150, "alpha_w1": 200, "alpha_w2": 300}


def main(sizes=SIZES):
    columns = ("rows", "events", "pyarrow, s", "pandas, s", "calibrate, s", "with figures, s")
    heading("Calibration", *columns, "/ pyarrow", "/ pandas", "peak GB")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "quotes.csv")
            events = alone(write_quotes, file, size // ROWS_A_DAY)
            arrow, pandas = (alone(best_time, read, file) for read in (csv.read_csv, pd.read_csv))
            fitted, written, peak = alone(calibration_times, file, events)
        times = (arrow, pandas, fitted, written)
        row(f"{size:,}", f"{events:,}", *times, written / arrow, written / pandas, peak)


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def best_time(function, *arguments):
    return min(timed(function, *arguments) for _ in range(2))


def calibration_times(file, events):
    """Without and with the result files, once libraries and kernels are loaded; and memory."""
    hs.calibrate(day_of_quotes(0)[0].head(20_000), file.with_name("warm"))
    began = time.perf_counter()
    calibration = hs.calibrate(file)
    fitted = time.perf_counter() - began
    calibration.write(file.with_name("results"))
    written = time.perf_counter() - began
    estimates = calibration.estimates
    assert estimates["events"].sum() == events
    assert (abs(estimates["beta"] - PARAMS["beta"]) < 5 * estimates["se_beta"]).all()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return fitted, written, peak / (1e9 if sys.platform == "darwin" else 1e6)


def write_quotes(file, days):
    events = 0
    with file.open("wb") as sink:
        for day in range(days):
            quotes, count = day_of_quotes(day)
            options = csv.WriteOptions(include_header=not day, quoting_style="none")
            csv.write_csv(pa.table(quotes), sink, options)
            events += count
    return events


def day_of_quotes(day):
    """Venue N quotes a simulated path. The others quote at random, outside its range."""
    rng = np.random.default_rng(day)
    best = hs.BidAskHawkes().simulate(PARAMS, seed=day, duration=19_800).to_quotes()
    seconds = np.sort(np.append(best["time"], rng.uniform(0, 19_800, ROWS_A_DAY - len(best))))
    latest = best.iloc[best["time"].searchsorted(seconds, "right") - 1]
    leads = seconds == latest["time"].to_numpy()
    venues = np.where(leads, "N", rng.choice(VENUES, ROWS_A_DAY))
    behind = rng.integers(1, 4, (2, ROWS_A_DAY)) / 100
    bids = np.where(venues == "N", latest["bid"], best["bid"].min() - behind[0]).round(2)
    asks = np.where(venues == "N", latest["ask"], best["ask"].max() + behind[1]).round(2)
    opening = pd.Timestamp("2018-01-02 10:00") + pd.offsets.BDay(day)
    sizes = rng.integers(1, 20, (2, ROWS_A_DAY))
    times = opening + pd.to_timedelta((seconds * 1e9).round().astype(int), "ns")
    columns = {"DT": times, "EX": venues, "BID": bids, "BIDSIZ": sizes[0], "OFR": asks}
    return pd.DataFrame(columns | {"OFRSIZ": sizes[1], "SYMBOL": "XYZ"}), len(best) - 2
