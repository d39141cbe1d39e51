"""Fits to windows within a day."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hawkes_study.calibration.choice import ModelChoice
from hawkes_study.calibration.estimates import MIN_EVENTS, reported_estimates
from hawkes_study.calibration.settings import Settings, nanoseconds_in
from hawkes_study.quotes.prepare import CleanQuotes
from hawkes_study.quotes.rows import Rows
from hawkes_study.quotes.times import time_text, wall_times
from hawkes_study.wording import counted, significant, span

PRICE_POINTS = 2000  # for the figure


@dataclass(frozen=True)
class Rolling:
    estimates: pd.DataFrame  # a row for each window, indexed by the market's time at its middle
    mid_prices: "pd.Series[float]"  # by the market's time; NaN where no quote stands


def fit_windows(
    quotes: CleanQuotes, rows: Rows, choice: ModelChoice, settings: Settings
) -> Rolling | None:
    """Fit each window that lies within one range of the day's. None if there is no such window."""
    if settings.rolling is None:
        return None
    length = nanoseconds_in("rolling", settings.rolling)
    step = nanoseconds_in("step", settings.step or settings.rolling)
    first, last = int(quotes.starts[0]), int(quotes.ends[-1])
    starts = [
        start
        for opening, close in rows.window
        for start in range(opening, close - length + 1, step)
        if first < start + length and start < last
    ]
    if not starts:
        return None
    table = [
        {"start": time_text(start, rows.zone), "end": time_text(start + length, rows.zone)}
        | fit_window(quotes.between(start, start + length), choice)
        for start in starts
    ]
    middles = wall_times(np.array(starts) + length // 2, rows.zone)
    times = first + np.linspace(0, last - first - 1, PRICE_POINTS).astype(np.int64)
    standing = quotes.starts.searchsorted(times, "right") - 1
    mids = (quotes.bids + quotes.asks)[standing] * quotes.tick / 2
    mids = np.where(times <= quotes.ends[standing], mids, np.nan)
    return Rolling(pd.DataFrame(table, middles), pd.Series(mids, wall_times(times, rows.zone)))


def fit_window(quotes: CleanQuotes, choice: ModelChoice) -> dict[str, object]:
    path, model = quotes.path(), choice.main
    if path is None or model.count_observations(path) < MIN_EVENTS:
        return {"events": len(path or ())}
    fit = choice.fit(choice.name, path)
    return {
        "events": len(path),
        "duration": path.duration,
        **reported_estimates(model, fit, fit.robust_std_errors, quotes.rule.resolution),
        "branching_ratio": model.branching_ratio(fit.params),
        "converged": fit.converged,
    }


def describe_windows(table: pd.DataFrame, settings: Settings) -> Iterator[str]:
    """Lines for a summary, on the windows in this table of their estimates."""
    windows, step = counted(len(table), "window"), settings.step or settings.rolling
    yield f"Rolling fits (rolling.csv): {windows} of {settings.rolling}, one every {step}."
    fitted = table.dropna(subset="converged") if "converged" in table else table[:0]
    if too_short := len(table) - len(fitted):
        yield f"  Not fitted, with under {MIN_EVENTS} events: {counted(too_short, 'window')}."
    if fitted.empty:
        return
    ratios = fitted.loc[fitted["converged"].eq(True), "branching_ratio"]
    if failed := len(fitted) - len(ratios):
        yield f"  Not converged: {counted(failed, 'window')}."
    if len(ratios):
        lowest, highest = significant(ratios.min()), significant(ratios.max())
        yield f"  Their branching ratio is {span(lowest, highest)}."
