"""Calibrating daily TAQ files, against just parsing them. Each size has a process of its own."""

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
from benchmarks.timing import heading, row

SIZES = (25, 250)  # files
ROWS_A_DAY = 200_000
VENUES = np.array(list("ABJKMNPTVXYZ"))
# About 40,000 price changes a day. The other rows change a size, or a quote behind the best.
PARAMS = {"mu": 0.25, "eta": 0.25, "beta": 800, "xi": 50}
PARAMS |= {"alpha_s1": 100, "alpha_s2": 150, "alpha_m": 150, "alpha_w1": 200, "alpha_w2": 300}


def main(sizes=SIZES):
    columns = ("files", "pyarrow", "calibrate", "of it, residual test", "tables and figures")
    heading("Calibration, CPU ms a file", *columns, "all / pyarrow", "peak GB")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{day}.csv") for day in range(max(sizes))]
        events = alone(write_days, files)
        for size in sizes:
            *seconds, peak = alone(measure, files[:size], events[:size])
            parsed, fitted, _, written = seconds
            row(size, *(1000 * s / size for s in seconds), (fitted + written) / parsed, peak)


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def cpu_time(function, *arguments):
    """The CPU seconds of one call, over all threads, and its result."""
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result


def parse(files):
    for file in files:
        csv.read_csv(file)


def measure(files, events):
    """Seconds to parse, fit, test residuals and write, once all code is loaded; and memory."""
    output = files[0].with_name(f"results{len(files)}")
    warm = hs.calibrate(files[0], output).days[0]
    before, _ = cpu_time(parse, files)
    fitted, calibration = cpu_time(hs.calibrate, files)
    written, _ = cpu_time(calibration.write, output)
    after, _ = cpu_time(parse, files)
    tested, _ = cpu_time(hs.BidAskHawkes().residual_p_value, warm.fit.params, warm.path)
    estimates = calibration.estimates
    assert estimates["events"].tolist() == events
    assert (abs(estimates["beta"] - PARAMS["beta"]) < 5 * estimates["se_beta"]).all()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    return (before + after) / 2, fitted, tested * len(files), written, gigabytes


def write_days(files):
    """Returns each day's number of events."""
    events = []
    for day, file in enumerate(files):
        quotes, count = day_of_quotes(day)
        csv.write_csv(pa.table(quotes), file, csv.WriteOptions(quoting_style="none"))
        events.append(count)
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
    # Now and then two moves fall into one nanosecond, and only the last quote counts.
    counted = best.groupby((best["time"] * 1e9).round())[["bid", "ask"]].last()
    events = np.count_nonzero(np.diff(counted, axis=0))
    return pd.DataFrame(columns | {"OFRSIZ": sizes[1], "SYMBOL": "XYZ"}), events
