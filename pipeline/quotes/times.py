"""Times in any usual form, as whole nanoseconds with their zone."""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute as pc

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.quotes.options import TIME_UNITS, QuoteOptions
from hawkes_study.quotes.tables import QuoteTable
from hawkes_study.quotes.values import (
    Column,
    RowError,
    first_true,
    floats,
    is_text,
    labels,
    to_numpy,
    with_decimal_point,
)
from hawkes_study.quotes.window import DAY, SECOND

# Nanoseconds since 1970 or since midnight. With a zone they are in UTC, and else as written.
Stamps = tuple[Integers, str | None]

UTC_NAMES = ("UTC", "Etc/UTC", "GMT", "+00:00")
PACKED_CLOCKS = ("%H%M%S", "%H%M%S.%f", "%H%M%S%f")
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


def read_times(table: QuoteTable, options: QuoteOptions) -> Stamps:
    """Each row's time, and the market's zone if the times are in UTC."""
    columns = table.columns
    times, zone = nanoseconds(columns["time"], options, table.layout.time_format)
    for role, unit in [("milliseconds", TIME_UNITS["ms"]), ("nanoseconds", 1)]:
        if role in columns and not (unit > 1 and (times % SECOND).any()):  # not counted twice
            extra = np.nan_to_num(floats(columns[role], role, options.decimal))
            times = times + np.rint(extra * unit).astype(np.int64)
    if times[0] < DAY:
        if (late := times >= DAY).any():
            raise RowError(int(late.argmax()), "the time is 24 hours or more after midnight")
        if "date" in columns:
            times = times + midnights(columns["date"], options.date_format)
    if zone is None:
        zone = zone_of_written_times(table, options)
        if zone is None:
            return times, None
        times = to_utc(times, zone)
    if not options.timezone and zone in UTC_NAMES:
        raise InputError(
            "the times are in UTC or have an offset, and the window is in the market's time: "
            "give its zone, such as --timezone America/New_York"
        )
    return times, options.timezone or zone


def zone_of_written_times(table: QuoteTable, options: QuoteOptions) -> str | None:
    """The zone of times that are written without one, or None if it is the market's own."""
    says_utc = re.search(r"(?i)(?<![a-z])(utc|gmt)(?![a-z+-])", table.names["time"])
    zone = options.source_timezone or ("UTC" if says_utc else None)
    if not zone and options.timezone not in (None, table.layout.zone):
        raise InputError(
            "the times have no zone, so --timezone cannot convert them: give --source-timezone, "
            "or leave --timezone out if they are the market's own"
        )
    is_market_time = (
        not zone or zone == options.timezone or not (options.timezone or zone in UTC_NAMES)
    )
    return None if is_market_time else zone


def to_utc(times: Integers, zone: str) -> Integers:
    if times[0] < DAY:
        raise InputError(f"times in {zone} need dates to be converted: give --date-column")
    local = pd.DatetimeIndex(times.view("M8[ns]")).tz_localize(zone, "NaT", "NaT")
    if local.hasnans:
        index = int(local.isna().argmax())
        raise RowError(index, f"clocks in {zone} skip or repeat {time_text(times[index])}")
    return local.tz_convert(None).to_numpy().view(np.int64)


def nanoseconds(column: Column, options: QuoteOptions, vendor_format: str | None = None) -> Stamps:
    """A column of times of any type or form, as nanoseconds."""
    if pa.types.is_timestamp(column.type):
        zone = column.type.tz
        stamps = to_numpy(column.cast(pa.timestamp("ns", zone)).cast(pa.int64()))
        return stamps, "UTC" if zone and zone[0] in "+-" else zone
    if pa.types.is_time(column.type) or pa.types.is_duration(column.type):
        unit = pa.time64("ns") if pa.types.is_time(column.type) else pa.duration("ns")
        return to_numpy(column.cast(unit).cast(pa.int64())), None
    if pa.types.is_date(column.type):
        raise InputError("the times are dates alone: name the time of day with --time-column")
    if options.time_format:
        return from_format(column, options.time_format, options.decimal)
    if is_text(column) and ":" in column[0].as_py():
        return from_text(column, options)
    if vendor_format and not options.time_unit:
        return from_format(column, vendor_format, options.decimal)
    return from_numbers(column, options)


def from_format(column: Column, form: str, decimal: str | None) -> Stamps:
    """Read times by a format in the codes of `strptime`."""
    if form in PACKED_CLOCKS:
        values = floats(column, "time", decimal)
        if form == "%H%M%S%f":  # leading zeros may be lost, but decimals come in threes
            scale = next((10**n for n in (0, 3, 6) if values.max() < 240_000 * 10**n), SECOND)
            values = values / scale
        bad, zone = ~is_packed_clock(values), None
        times = from_packed_clock(np.where(bad, 0, values))
    else:
        text = pc.utf8_trim_whitespace(column.cast(pa.string())).to_pandas()
        zone = "UTC" if "%z" in form else None
        try:
            parsed = pd.DatetimeIndex(pd.to_datetime(text, format=form, errors="coerce", utc=True))
        except (ValueError, re.error) as error:
            raise InputError(f"--time-format {form} cannot be used: {error}") from None
        stamps = parsed.tz_convert(None).as_unit("ns").to_numpy()
        times, bad = stamps.view(np.int64), np.isnat(stamps)
        if not re.search("%[yY]", form):
            if re.search("%[dj]", form):
                raise InputError(f"--time-format {form} has a day, and so needs a year")
            times = times % DAY
    if bad.any():
        index = int(bad.argmax())
        raise RowError(
            index, f"the time {column[index].as_py()!r} is not like {form}: check --time-format"
        )
    return times, zone


def is_packed_clock(values: Floats) -> Flags:
    """Whether each number could be HHMMSS, with any decimals."""
    clock = np.clip(values, -1, 240_000)
    return (clock >= 0) & (clock < 240_000) & (clock % 10_000 < 6000) & (clock % 100 < 60)


def from_packed_clock(values: Floats) -> Integers:
    clock, fraction = np.divmod(np.rint(values * SECOND).astype(np.int64), SECOND)
    seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
    return np.asarray(seconds * SECOND + fraction)


def from_text(text: Column, options: QuoteOptions) -> Stamps:
    """Read times that are written with colons: quickly if they are ISO 8601, and else slowly."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            text[:1].cast(pa.timestamp("ns", zone))  # to fail early
            return nanoseconds(text.cast(pa.timestamp("ns", zone)), options)
    with suppress(pa.ArrowInvalid):
        text = text.cast(pa.string())
        day = pc.if_else(pc.equal(pc.find_substring(text, ":"), 1), f"{EPOCH} 0", f"{EPOCH} ")
        stamps = pc.binary_join_element_wise(day, text, "").cast(pa.timestamp("ns"))
        return nanoseconds(stamps, options)
    return from_spelled(text, options)


def from_spelled(text: Column, options: QuoteOptions) -> Stamps:
    """Read times that are not ISO 8601, such as "1/2/2018 2:30:05 PM"."""
    parts = pc.extract_regex(text, DATE_TIME)
    if (index := first_true(pc.is_null(parts))) is not None:
        raise RowError(
            index, f"the time {text[index].as_py()!r} is not like 14:30:05.123: give --time-format"
        )

    def digits(name: str, pad: Column = pc.utf8_lpad, width: int = 2) -> Integers:
        return to_numpy(pad(pc.struct_field(parts, name), width, "0").cast(pa.int64()))

    half = to_numpy(pc.utf8_upper(pc.struct_field(parts, "half")))
    hour = np.where(half == "", digits("hour"), digits("hour") % 12 + 12 * (half == "PM"))
    times: Integers = (3600 * hour + 60 * digits("minute") + digits("second")) * SECOND
    times += digits("fraction", pc.utf8_rpad, 9)
    dates = pc.struct_field(parts, "date")
    if first_true(pc.not_equal(dates, "")) is not None:
        times += midnights(dates, options.date_format)
    places, zones = labels(pc.struct_field(parts, "zone"))
    if zones == [""]:
        return times, None
    if "" in zones or times[0] < DAY:
        index = int((places != places[0]).argmax())
        raise RowError(index, "a time zone must be on every row or none, and needs a date with it")
    offsets = np.array([-pd.Timestamp(f"{EPOCH} 00:00 {zone.upper()}").value for zone in zones])
    return times - offsets[places], "UTC"


def from_numbers(column: Column, options: QuoteOptions) -> Stamps:
    """Read times that are counts of some unit since midnight or since 1970."""
    try:
        values = floats(column, "time", options.decimal)
    except RowError as error:
        hint = "" if "--" in str(error) else ": mend it, or give --time-format"
        raise RowError(error.index, f"{error}{hint}") from None
    if (bad := ~((values >= 0) & (values < 2.0**62))).any():
        index = int(bad.argmax())
        raise RowError(
            index, f"the time {column[index].as_py()!r} is no time since midnight or 1970"
        )
    low, high = values.min(), values.max()
    if not options.time_unit and 1e14 <= high < 2.4e14:  # NYSE's HHMMSS and nine decimals
        return from_format(column, "%H%M%S%f", options.decimal)
    unit = TIME_UNITS[options.time_unit] if options.time_unit else evident_unit(values)
    if high * unit < DAY:
        return np.rint(values * unit).astype(np.int64), None
    if not is_epoch(low, high, unit):
        raise InputError(
            f"with --time-unit {options.time_unit}, the times {low:.15g} to {high:.15g} are "
            "neither within a day nor dates since 1970"
        )
    return exact_nanoseconds(column, unit, options.decimal), "UTC"


def evident_unit(values: Floats) -> int:
    """The nanoseconds in the unit of these times. Raises `InputError` if that is in doubt."""
    low, high = values.min(), values.max()
    if are_day_numbers(values[:: len(values) // 1000 + 1]):
        raise InputError(
            f"times such as {low} look like a spreadsheet's day numbers: save them as dates "
            "and times, or give --time-unit s if they are seconds after midnight"
        )
    if are_packed_clocks(values[:: len(values) // 1000 + 1]):
        raise InputError(
            f"times such as {low:.15g} look like hours, minutes and seconds run together: give "
            "--time-format %H%M%S.%f, or --time-unit s if they are seconds after midnight"
        )
    if high * SECOND < DAY:
        return SECOND
    for unit in TIME_UNITS.values():
        if is_epoch(low, high, unit):
            return unit
    raise InputError(
        f"the times run from {low:.15g} to {high:.15g}, which is neither seconds after midnight "
        "nor a date since 1970: give --time-unit, or --time-format such as %H%M%S%f"
    )


def are_day_numbers(values: Floats) -> bool:
    """Whether the times look like a spreadsheet's days since 1900.

    Those pass for seconds after midnight, but their fractions avoid the night.
    """
    daytime = (np.abs(values % 1 - 0.5) < 0.35) & (values > 30_000) & (values < 60_000)
    return len(values) >= 30 and bool(daytime.all())


def are_packed_clocks(values: Floats) -> bool:
    """Whether the times look like HHMMSS.

    That passes for seconds after midnight, but its last two digits avoid 60 to 99.
    """
    seconds = np.unique(values // 1)
    return bool(len(seconds) >= 30 and np.ptp(seconds) > 60 and is_packed_clock(seconds).all())


def is_epoch(low: float, high: float, unit: int) -> bool:
    return PLAUSIBLE[0] < low * unit / SECOND <= high * unit / SECOND < PLAUSIBLE[1]


def exact_nanoseconds(column: Column, unit: int, decimal: str | None) -> Integers:
    """The times in nanoseconds, without going through floats, which cannot hold them since 1970."""
    with suppress(pa.ArrowInvalid):
        return np.asarray(to_numpy(column.cast(pa.int64())) * unit)
    text = with_decimal_point(
        column.cast(pa.string()), "time", decimal if is_text(column) else None
    )
    scaled = pc.multiply(text.cast(pa.decimal256(40, 20)), pa.scalar(unit, pa.decimal256(10, 0)))
    return to_numpy(pc.round(scaled).cast(pa.int64()))


def midnights(column: Column, date_format: str | None) -> Integers:
    """Each date's midnight, in nanoseconds since 1970.

    Raises `InputError` if two formats both read all the dates, but disagree.
    """
    places, written = labels(
        column.cast(pa.date32()) if pa.types.is_temporal(column.type) else column
    )
    written = [re.sub(r"[ T]0?0:00(:00(\.0+)?)?$|(?<=^\d{8})\.0$", "", text) for text in written]
    forms = [date_format] if date_format else DATE_FORMATS
    readings = {form: [day_number(text, form) for text in written] for form in forms}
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


def wall_times(times: Integers, zone: str | None) -> NDArray[np.datetime64]:
    """What the market's clocks show at these times."""
    stamps = pd.DatetimeIndex(times.view("M8[ns]"), tz="UTC").tz_convert(zone or "UTC")
    return stamps.tz_localize(None).to_numpy()


def time_text(time: int, zone: str | None = None) -> str:
    text = np.datetime_as_string(wall_times(np.array([time], np.int64), zone)[0])
    return str(text).removeprefix(f"{EPOCH}T").replace("T", " ").rstrip("0").rstrip(".")
