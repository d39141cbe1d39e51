"""The part of each day to fit, and the days that a run of times falls into."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from hawkes_study.checks import InputError

SECOND = 10**9  # times are whole nanoseconds
DAY = 86_400 * SECOND
EPOCH = datetime(1970, 1, 1)
CLOCK = r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?"

Range = tuple[int, int]


@dataclass(frozen=True)
class TradingDay:
    """One day's times: in UTC where the market's zone is known, and otherwise as written."""

    date: str  # on which the window opens
    span: Range  # of all the rows that belong to it
    ranges: tuple[Range, ...]  # of its window


def parse_window(text: str) -> tuple[Range, ...]:
    """A window such as "09:30-11:30,13:00-15:00", as ranges of nanoseconds since midnight.

    That is the midnight before the first range, so a later one may fall on the next day.
    """
    if text == "all":
        return ((0, DAY),)
    edges: list[int] = []
    matches = [re.fullmatch(rf" *{CLOCK} *- *{CLOCK} *", part) for part in str(text).split(",")]
    for match in filter(None, matches):
        parts = list(map(int, match.groups("0")))
        for hour, minute, second in (parts[:3], parts[3:]):
            edge = (3600 * hour + 60 * minute + second) * SECOND
            while edges and edge < edges[-1]:
                edge += DAY
            edges.append(edge)
    ranges = tuple(zip(edges[::2], edges[1::2], strict=True))
    if not all(matches) or edges[-1] - edges[0] > DAY or any(a == b for a, b in ranges):
        raise InputError(
            "the window must be 'all', or ranges in order within 24 hours such as 10:00-15:30, "
            f"23:00-01:00 or 09:30-11:30,13:00-15:00, not {text!r}"
        )
    return ranges


def trading_day(time: int, window: tuple[Range, ...], zone: str | None) -> TradingDay:
    """The day that holds this time. It ends at midnight, or with a window that crosses midnight."""
    overhang = max(window[-1][1] - DAY, 0)
    return next(day for day in days_near(time, window, overhang, zone) if time < day.span[1])


def days_near(
    time: int, window: tuple[Range, ...], overhang: int, zone: str | None
) -> Iterator[TradingDay]:
    for number in range(time // DAY - 2, time // DAY + 2):
        span, *ranges = (
            (instant(number * DAY + start, zone), instant(number * DAY + end, zone))
            for start, end in [(overhang, overhang + DAY), *window]
        )
        yield TradingDay(str((EPOCH + timedelta(number)).date()), span, tuple(ranges))


def instant(wall_time: int, zone: str | None) -> int:
    """The time in UTC at which the market's clocks show this whole second."""
    if zone is None:
        return wall_time
    shown = EPOCH + timedelta(seconds=wall_time // SECOND)
    return round(shown.replace(tzinfo=ZoneInfo(zone)).timestamp()) * SECOND


def undated_day(name: str, window: tuple[Range, ...]) -> TradingDay:
    """The one day of a source that has only times since midnight."""
    morning = [(start - DAY, end - DAY) for start, end in window if end > DAY]
    return TradingDay(name, (0, DAY), (*morning, *window))
