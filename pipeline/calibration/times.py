"""Times in any usual form, as whole nanoseconds on the market's own clock."""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from hawkes_study.calibration.cells import (
    array,
    first,
    floats,
    is_text,
    labels,
    occurring,
    with_decimal_point,
)
from hawkes_study.calibration.settings import DAY, SECOND, TIME_UNITS, Settings
from hawkes_study.calibration.tables import Column, RowError
from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Floats, Integers

EPOCH = date(1970, 1, 1)
PLAUSIBLE = (6e8, 4e9)  # seconds since the epoch: from 1989 to 2096
DATE_FORMATS = [
    *("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%m-%d-%Y", "%d-%m-%Y"),
    *("%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d%b%Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
DATE_TIME = (
    r"(?i)^\s*(?:(?P<date>.*?\d),?[ T:D-]\s*)??(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)?\s*(?P<half>[AP]M)?"
    r"\s*(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?\s*$"
)


def local_times(columns: dict[str, Column], settings: Settings) -> Integers:
    """Since 1970 where there are dates, and else since midnight."""
    times = nanoseconds(columns["time"], settings)
    if "nanoseconds" in columns:
        extra = np.nan_to_num(floats(columns["nanoseconds"], "nanoseconds", None))
        times = times + extra.astype(np.int64)
    if "date" in columns and times[0] < DAY:
        if (late := times >= DAY).any():
            raise RowError(int(late.argmax()), "the time is 24 hours or more after midnight")
        times = times + midnights(columns["date"], settings.date_format)
    return times


def nanoseconds(column: Column, settings: Settings) -> Integers:
    if pa.types.is_timestamp(column.type):
        zone = column.type.tz
        stamps = array(column.cast(pa.timestamp("ns", zone)).cast(pa.int64()))
        market = None if zone in ("UTC", "Etc/UTC", "+00:00") else zone
        return from_utc(stamps, settings.timezone or market) if zone else stamps
    if pa.types.is_time(column.type) or pa.types.is_duration(column.type):
        unit = pa.time64("ns") if pa.types.is_time(column.type) else pa.duration("ns")
        return array(column.cast(unit).cast(pa.int64()))
    if pa.types.is_date(column.type):
        raise InputError("the times are dates alone: name the time of day with --time-column")
    if is_text(column) and ":" in column[0].as_py():
        return from_text(column, settings)
    return from_numbers(column, settings)


def from_text(text: Column, settings: Settings) -> Integers:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            text[:1].cast(pa.timestamp("ns", zone))  # to fail early
            return nanoseconds(text.cast(pa.timestamp("ns", zone)), settings)
    with suppress(pa.ArrowInvalid):
        text = text.cast(pa.string())
        day = pc.if_else(pc.equal(pc.find_substring(text, ":"), 1), f"{EPOCH} 0", f"{EPOCH} ")
        stamps = pc.binary_join_element_wise(day, text, "").cast(pa.timestamp("ns"))
        return nanoseconds(stamps, settings)
    return from_spelled(text, settings)


def from_spelled(text: Column, settings: Settings) -> Integers:
    """The slow way, for what is not ISO 8601."""
    parts = pc.extract_regex(text, DATE_TIME)
    if (index := first(pc.is_null(parts))) is not None:
        raise RowError(index, f"the time {text[index].as_py()!r} is not like 14:30:05.123")

    def digits(name: str, pad: Column = pc.utf8_lpad, width: int = 2) -> Integers:
        return array(pad(pc.struct_field(parts, name), width, "0").cast(pa.int64()))

    half = array(pc.utf8_upper(pc.struct_field(parts, "half")))
    hour = np.where(half == "", digits("hour"), digits("hour") % 12 + 12 * (half == "PM"))
    times: Integers = (3600 * hour + 60 * digits("minute") + digits("second")) * SECOND
    times += digits("fraction", pc.utf8_rpad, 9)
    dates = pc.struct_field(parts, "date")
    if first(pc.not_equal(dates, "")) is not None:
        times += midnights(dates, settings.date_format)
    places, zones = labels(pc.struct_field(parts, "zone"))
    if zones == [""]:
        return times
    if "" in zones or times[0] < DAY:
        index = int((places != places[0]).argmax())
        raise RowError(index, "a time zone must be on every row or none, and needs a date with it")
    offsets = np.array([-pd.Timestamp(f"{EPOCH} 00:00 {zone.upper()}").value for zone in zones])
    return from_utc(times - offsets[places], settings.timezone)


def from_numbers(column: Column, settings: Settings) -> Integers:
    values = floats(column, "time", settings.decimal)
    if (bad := ~((values >= 0) & (values < 2.0**62))).any():
        index = int(bad.argmax())
        raise RowError(
            index, f"the time {column[index].as_py()!r} is no time since midnight or 1970"
        )
    low, high = values.min(), values.max()
    if not settings.time_unit and 1e14 <= high < 2.4e14:  # NYSE's HHMMSS and nine decimals
        clock, fraction = np.divmod(values.astype(np.int64), SECOND)
        seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
        return np.asarray(seconds * SECOND + fraction)
    unit = TIME_UNITS[settings.time_unit] if settings.time_unit else evident_unit(values)
    if high * unit < DAY:
        return np.rint(values * unit).astype(np.int64)
    if not is_epoch(low, high, unit):
        raise InputError(
            f"with --time-unit {settings.time_unit}, the times {low:.15g} to {high:.15g} are "
            "neither within a day nor dates since 1970"
        )
    return from_utc(exactly(column, unit, settings.decimal), settings.timezone)


def evident_unit(values: Floats) -> int:
    low, high = values.min(), values.max()
    if are_day_numbers(values[:: len(values) // 1000 + 1]):
        raise InputError(
            f"times such as {low} look like a spreadsheet's day numbers: save them as dates "
            "and times, or give --time-unit s if they are seconds after midnight"
        )
    if high * SECOND < DAY:
        return SECOND
    for unit in TIME_UNITS.values():
        if is_epoch(low, high, unit):
            return unit
    raise InputError(
        f"the times run from {low:.15g} to {high:.15g}, which is neither seconds after midnight "
        "nor a date since 1970: give --time-unit"
    )


def are_day_numbers(values: Floats) -> bool:
    """Days since 1900 pass for seconds after midnight, but their fractions avoid the night."""
    daytime = (np.abs(values % 1 - 0.5) < 0.35) & (values > 30_000) & (values < 60_000)
    return len(values) >= 30 and bool(daytime.all())


def is_epoch(low: float, high: float, unit: int) -> bool:
    return PLAUSIBLE[0] < low * unit / SECOND <= high * unit / SECOND < PLAUSIBLE[1]


def exactly(column: Column, unit: int, decimal: str | None) -> Integers:
    """A float cannot hold the nanoseconds since 1970."""
    with suppress(pa.ArrowInvalid):
        return np.asarray(array(column.cast(pa.int64())) * unit)
    text = with_decimal_point(
        column.cast(pa.string()), "time", decimal if is_text(column) else None
    )
    scaled = pc.multiply(text.cast(pa.decimal256(40, 20)), pa.scalar(unit, pa.decimal256(10, 0)))
    return array(pc.round(scaled).cast(pa.int64()))


def from_utc(times: Integers, zone: str | None) -> Integers:
    if zone is None:
        raise InputError(
            "the times are in UTC or have an offset, and the window is in the market's time: "
            "give its zone, such as --timezone America/New_York"
        )
    local = pd.DatetimeIndex(times.view("M8[ns]"), tz="UTC").tz_convert(zone).tz_localize(None)
    return local.to_numpy().view(np.int64)


def midnights(column: Column, date_format: str | None) -> Integers:
    """Every format that reads all the dates must read them alike."""
    places, written = labels(
        column.cast(pa.date32()) if pa.types.is_temporal(column.type) else column
    )
    written = [re.sub(r"[ T]0?0:00(:00(\.0+)?)?$", "", text) for text in written]
    present = occurring(places, len(written))  # not the dates of other symbols or blank rows
    readings = {
        form: [day_number(t, form) if used else 0 for t, used in zip(written, present, strict=True)]
        for form in ([date_format] if date_format else DATE_FORMATS)
    }
    best = min(readings, key=lambda form: readings[form].count(None))
    days = readings[best]
    if None in days:
        place = days.index(None)
        raise RowError(
            int((places == place).argmax()),
            f"the date {written[place]!r} is not in the form {best}: give --date-format",
        )
    for form, other in readings.items():
        if None not in other and other != days:
            raise InputError(
                f"dates such as {written[places[0]]!r} can be read in two ways: "
                f"give --date-format {best} or --date-format {form}"
            )
    return (np.array(days, np.int64) * DAY).take(places)


def day_number(text: str, form: str) -> int | None:
    with suppress(ValueError):
        day = datetime.strptime(text, form).date()
        if EPOCH.year < day.year < 2200 and (form != "%Y%m%d" or len(text) == 8):
            return (day - EPOCH).days
    return None


def time_text(time: int) -> str:
    text = np.datetime_as_string(np.datetime64(int(time), "ns"))
    return str(text).removeprefix(f"{EPOCH}T").replace("T", " ").rstrip("0").rstrip(".")
