"""The options of a calibration, declared once for Python and the command line."""

import re
from dataclasses import dataclass, field, fields
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hawkes_study.checks import InputError, one_of, positive, whole

SECOND = 10**9  # times are whole nanoseconds
DAY = 86_400 * SECOND
TIME_UNITS = {"s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1}
CLOCK = r"(\d{1,2}):([0-5]\d)(?::([0-5]\d))?"


def option(meaning: str, kind: type = str, default: object = None) -> Any:
    return field(default=default, metadata={"help": meaning, "type": kind})


@dataclass(frozen=True)
class Settings:
    symbol: str | None = option("the stock to fit, where there are several")
    exchange: str | None = option("one venue, in place of the best quotes across all")
    window: str = option("the part of each day to fit, or 'all'", default="10:00-15:30")
    tick: float | None = option("the price grid; 0.01 where the prices bear that out", float)
    price_scale: float | None = option("the written price of one currency unit", float)
    timezone: str | None = option("the market's zone for UTC times, such as America/New_York")
    time_unit: str | None = option("of times that are numbers: s, ms, us or ns")
    date_format: str | None = option("such as %d/%m/%Y")
    decimal: str | None = option("the decimal mark: point or comma")
    resolution: float | None = option("the clock's step in seconds, which ties share", float)
    time_column: str | None = option("the column of times")
    date_column: str | None = option("the column of dates, or 'none'")
    bid_column: str | None = option("the column of bid prices")
    ask_column: str | None = option("the column of ask prices")
    symbol_column: str | None = option("the column of symbols, or 'none'")
    exchange_column: str | None = option("the column of venues, or 'none'")
    level_scale: float = option("the model's level_scale", float, 100.0)
    seed: int = option("orders the halves of a move of both sides", int, 0)
    workers: int | None = option("days to fit at once; by default one a core", int)

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Settings":
        for name in options:
            one_of("option", name, [entry.name for entry in fields(cls)])
        return cls(**options)

    def __post_init__(self) -> None:
        for name in ("tick", "price_scale", "resolution", "level_scale"):
            if getattr(self, name) is not None:
                positive(name, getattr(self, name))
        whole("seed", self.seed, low=0)
        if self.workers is not None:
            whole("workers", self.workers)
        if self.time_unit is not None:
            one_of("time unit", self.time_unit, TIME_UNITS)
        if self.decimal is not None:
            one_of("decimal mark", self.decimal, ["point", "comma"])
        if self.timezone is not None:
            try:
                ZoneInfo(self.timezone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise InputError(
                    f"unknown time zone {self.timezone!r}: give a name such as America/New_York"
                ) from None
        _ = self.bounds

    @property
    def bounds(self) -> tuple[int, int]:
        """The window, as times after midnight."""
        if self.window == "all":
            return 0, DAY
        if match := re.fullmatch(rf"{CLOCK} *- *{CLOCK}", str(self.window)):
            h1, m1, s1, h2, m2, s2 = map(int, match.groups("0"))
            start, end = (3600 * h1 + 60 * m1 + s1) * SECOND, (3600 * h2 + 60 * m2 + s2) * SECOND
            if start < end <= DAY:
                return start, end
        raise InputError(
            f"the window must be 'all' or two rising times such as 10:00-15:30, not {self.window!r}"
        )
