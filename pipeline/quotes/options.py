"""How quotes are read and cleaned: each option declared once, for Python and the command line."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hawkes_study.checks import InputError, one_of, positive, whole
from hawkes_study.quotes.window import SECOND, parse_window

TIME_UNITS = {"s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1}
COLUMN_ROLES = ("time", "bid", "ask", "date", "symbol", "exchange", "milliseconds", "nanoseconds")
EACH_EXCHANGE = "EACH"


def option(meaning: str, kind: type = str, default: object = None) -> Any:
    return field(default=default, metadata={"help": meaning, "type": kind})


@dataclass(frozen=True)
class QuoteOptions:
    symbol: str | Sequence[str] | None = option(
        "the stocks to fit, such as IBM,GE; by default each one"
    )
    exchange: str | Sequence[str] | None = option(
        "venues to fit separately, such as N,P or 'each'; by default the best quotes of all"
    )
    window: str = option("the parts of each day to fit, or 'all'", default="10:00-15:30")
    timezone: str | None = option("the market's zone, such as America/New_York")
    ties: str = option(
        "for quotes with one time: merge, or spread as in the paper", default="merge"
    )
    resolution: float | None = option(
        "the clock's step in seconds; by default the times' common step", float
    )
    tick: float | None = option("the price grid; by default the prices' common step", float)
    price_scale: float | None = option("the written price of one currency unit", float)
    seed: int = option("for the residual test, and to order the halves of a two-sided move", int, 0)
    columns: str | Sequence[str] | None = option(
        "what each column holds, in place of a header: time,bid,,ask"
    )
    time_column: str | None = option("the column of times")
    date_column: str | None = option("the column of dates, or 'none'")
    bid_column: str | None = option("the column of bid prices")
    ask_column: str | None = option("the column of ask prices")
    symbol_column: str | None = option("the column of symbols, or 'none'")
    exchange_column: str | None = option("the column of venues, or 'none'")
    time_format: str | None = option(
        "how times are written, such as %H%M%S.%f or '%Y%m%d %H%M%S%f'"
    )
    time_unit: str | None = option("the unit of times that are numbers: s, ms, us or ns")
    date_format: str | None = option("how dates are written, such as %d/%m/%Y")
    source_timezone: str | None = option("the zone of times that are written without one")
    decimal: str | None = option("the decimal mark: point or comma")
    encoding: str = option("the encoding of text files", default="utf-8")
    blank_side: str | None = option("what a blank or zero price means: empty or unchanged")
    sort: bool = option("put the rows in order of time", bool, False)

    def __post_init__(self) -> None:
        parse_window(self.window)
        whole("seed", self.seed, low=0)
        one_of("tie rule", self.ties, ["merge", "spread"])
        sizes = {"tick": self.tick, "price_scale": self.price_scale, "resolution": self.resolution}
        for name, size in sizes.items():
            if size is not None:
                positive(name, size)
        for kind, choice, valid in [
            ("time unit", self.time_unit, list(TIME_UNITS)),
            ("decimal mark", self.decimal, ["point", "comma"]),
            ("meaning of a blank side", self.blank_side, ["empty", "unchanged"]),
        ]:
            if choice is not None:
                one_of(kind, choice, valid)
        if self.time_format and self.time_unit:
            raise InputError("give --time-format or --time-unit, not both")
        for zone in filter(None, [self.timezone, self.source_timezone]):
            check_zone(zone)
        if self.columns is not None:
            check_columns(listed(self.columns))
        try:
            "".encode(self.encoding)
        except (LookupError, TypeError):
            raise InputError(
                f"unknown encoding {self.encoding!r}: give a name such as utf-16, cp1252 or gbk"
            ) from None

    @property
    def named_columns(self) -> dict[str, str]:
        """By role, the columns that the user has named."""
        named = {
            "time": self.time_column,
            "date": self.date_column,
            "bid": self.bid_column,
            "ask": self.ask_column,
            "symbol": self.symbol_column,
            "exchange": self.exchange_column,
        }
        return {role: name for role, name in named.items() if name}

    @property
    def chosen(self) -> dict[str, list[str]]:
        """The symbols and exchanges to keep, in capitals. A role with no entry keeps all."""
        given = {"symbol": self.symbol, "exchange": self.exchange}
        return {
            role: [name.upper() for name in listed(names)]
            for role, names in given.items()
            if names is not None and (role, str(names).upper()) != ("exchange", EACH_EXCHANGE)
        }


def listed(names: str | Sequence[str]) -> list[str]:
    """The names as a list, from a list or from a text with commas between them."""
    parts = names if isinstance(names, list | tuple) else str(names).split(",")
    return [str(part).strip() for part in parts]


def check_zone(zone: str) -> None:
    try:
        ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"unknown time zone {zone!r}: give a name such as America/New_York"
        ) from None


def check_columns(names: list[str]) -> None:
    roles = [one_of("name in --columns", name, COLUMN_ROLES) for name in names if name]
    if len(set(roles)) < len(roles) or not {"time", "bid", "ask"} <= set(roles):
        raise InputError(f"--columns must name time, bid and ask, and nothing twice, not {names}")
