"""Simulated paths as a quote file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hawkes_study.calibration.settings import Settings
from hawkes_study.checks import InputError
from hawkes_study.models.quotes import QuotePath
from hawkes_study.quotes.window import DAY, SECOND, parse_window

OPENING, CLOSING = (bound / SECOND for bound in parse_window(Settings().window)[0])
FIRST_DAY = "2018-01-02"


def write_quotes(paths: Sequence[QuotePath], file: Path) -> list[str]:
    """A day for each path, in seconds after midnight. Returns the options that read it all back."""
    longest = max(path.duration for path in paths)
    if longest >= DAY / SECOND:
        raise InputError(
            f"a path lasts {longest / 3600:.1f} hours, and must fit into a day: "
            "give fewer --events or a shorter --duration"
        )
    fits_window = longest <= CLOSING - OPENING
    days = [path.to_quotes() for path in paths]
    for quotes, date in zip(days, pd.bdate_range(FIRST_DAY, periods=len(days)), strict=True):
        quotes["time"] = np.round(quotes["time"] + OPENING * fits_window, 9)
        if len(days) > 1:
            quotes.insert(0, "date", str(date.date()))
    table = pd.concat(days)
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix.lower() in (".parquet", ".pq"):
        table.to_parquet(file, index=False)
    else:
        table.to_csv(file, index=False)
    tick = [] if paths[0].tick == 0.01 else ["--tick", str(paths[0].tick)]
    return tick + ([] if fits_window else ["--window", "all"])
