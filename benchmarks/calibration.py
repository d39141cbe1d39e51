"""Calibrating daily TAQ files, against just parsing them. Each size has a process of its own."""

import resource
import sys
import tempfile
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
TESTED_DAYS = 20
ROWS_A_DAY = 200_000
VENUES = np.array(list("ABJKMNPTVXYZ"))
# About 40,000 price changes a day. The other rows change a size, or a quote behind the best.
PARAMS = {"mu": 0.25, "eta": 0.25, "beta": 800, "xi": 50}
PARAMS |= {"alpha_s1": 100, "alpha_s2": 150, "alpha_m": 150, "alpha_w1": 200, "alpha_w2": 300}


def main(sizes=SIZES):
    columns = ("files", "pyarrow", "calibrate", "calibrate / pyarrow", "second run", "peak GB")
    heading("Calibration, CPU ms a file", *columns)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{day}.csv") for day in range(max(sizes))]
        events = alone(write_days, files)
        alone(measure, files[:1], events[:1])  # compiles the kernels
        for size in sizes:
            *seconds, peak = alone(measure, files[:size], events[:size])
            parsed, first, second = (1000 * s / size for s in seconds)
            row(size, parsed, first, first / parsed, second, peak)
        heading("The residual test of those days", "days", "draws a day", "CPU ms a draw")
        row(TESTED_DAYS, *alone(measure_residual_test, files[:TESTED_DAYS]))


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def usages():
    """Of this process, and of its workers once they have ended."""
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def cpu_time(function, *arguments, **options):
    """The CPU seconds of one call, over all threads and workers, and its result."""
    began = sum(usage.ru_utime + usage.ru_stime for usage in usages())
    result = function(*arguments, **options)
    return sum(usage.ru_utime + usage.ru_stime for usage in usages()) - began, result


def parse(files):
    for file in files:
        csv.read_csv(file)


def measure(files, events):
    """Seconds to parse, to calibrate into a folder and to do so again; and the largest process."""
    output = files[0].with_name(f"results{len(files)}")
    before, _ = cpu_time(parse, files)
    first, calibration = cpu_time(hs.calibrate, files, output, residual_draws=0)
    second, _ = cpu_time(hs.calibrate, files, output, residual_draws=0)
    after, _ = cpu_time(parse, files)
    estimates = calibration.estimates
    assert estimates["events"].tolist() == events
    assert (abs(estimates["beta"] - PARAMS["beta"]) < 5 * estimates["se_beta"]).all()
    peak = max(usage.ru_maxrss for usage in usages())
    return (before + after) / 2, first, second, peak / (1e9 if sys.platform == "darwin" else 1e6)


def measure_residual_test(files):
    """The mean number of draws, and the milliseconds that each adds."""
    without, _ = cpu_time(hs.calibrate, files, residual_draws=0)
    seconds, calibration = cpu_time(hs.calibrate, files)
    draws = calibration.estimates["residual_draws"]
    return float(draws.mean()), 1000 * (seconds - without) / float(draws.sum())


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
