"""Which column of a table holds what."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hawkes_study.calibration.settings import Settings
from hawkes_study.checks import InputError

# By role, the names that TAQ, WRDS, Databento and people use, as `plain` writes them.
# Names after a bar count only where none before it is present.
NAMES = {
    "time": "time timem timestamp datetime dt ts tsevent quotetime seconds | tsrecv t",
    "date": "date tradedate quotedate | day",
    "bid": "bid bidprice bidpx bidpx00 bidprice1 bestbid bestbidprice nbb",
    "ask": "ask askprice askpx askpx00 askprice1 ofr offer offerprice "
    "bestask bestaskprice bestofr bestoffer bestofferprice nbo",
    "symbol": "symbol symroot sym ticker ric | stock instrument instrumentid permno",
    "exchange": "ex exchange exch venue | publisherid",
    "suffix": "symsuffix",
    "nanoseconds": "timemnano",
    "condition": "qucond quotecondition",
}
REQUIRED = ("time", "bid", "ask")
LABELS = ("date", "symbol", "suffix", "exchange", "condition")  # these have few distinct values


def find_columns(header: Sequence[str], settings: Settings) -> dict[str, int]:
    """The place of each role that the header has."""
    places = {}
    for role in NAMES:
        found = candidates(role, header, settings)
        if len(found) > 1:
            listed = " and ".join(repr(header[place]) for place in found)
            raise InputError(f"{listed} could each be the {role}: choose with --{role}-column")
        if found:
            places[role] = found[0]
    if "time" not in places and "date" in places and not settings.time_column:
        places["time"] = places.pop("date")
    for role in NAMES:
        named = chosen(role, settings)
        if role not in places and (role in REQUIRED or named not in (None, "none")):
            wanted = f"column {named!r}" if named else f"{role} column"
            listed = ", ".join(repr(name[:30]) for name in header[:40])
            raise InputError(f"there is no {wanted} among {listed}: name it with --{role}-column")
    return places


def roles_in(header: Sequence[str], settings: Settings) -> int:
    return sum(bool(candidates(role, header, settings)) for role in NAMES)


def candidates(role: str, header: Sequence[str], settings: Settings) -> list[int]:
    named = chosen(role, settings)
    if named in header:
        return [place for place, name in enumerate(header) if name == named]
    ranks = [[plain(named)]] if named else [rank.split() for rank in NAMES[role].split("|")]
    found = ([place for place, name in enumerate(header) if plain(name) in rank] for rank in ranks)
    return next(filter(None, found), [])


def chosen(role: str, settings: Settings) -> str | None:
    return getattr(settings, f"{role}_column", None)


@lru_cache
def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
