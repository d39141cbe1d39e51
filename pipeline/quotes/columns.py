"""Which column of a table plays which role, such as time, bid or symbol."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hawkes_study.checks import InputError
from hawkes_study.quotes.layouts import BY_HEADER, GENERAL, USUAL_NAMES, Layout
from hawkes_study.quotes.options import QuoteOptions, listed

REQUIRED = ("time", "bid", "ask")
OPTIONAL = ("date", "symbol", "exchange")  # these too can be named by an option


def find_columns(header: Sequence[str], options: QuoteOptions) -> tuple[Layout, dict[str, int]]:
    """The header's layout, and the place of each role that it has."""
    if options.columns is not None:
        roles = listed(options.columns)
        if len(roles) > len(header):
            raise InputError(f"--columns lists {len(roles)} columns, but there are {len(header)}")
        return GENERAL, {role: place for place, role in enumerate(roles) if role}
    layout, named = layout_of(header, options), options.named_columns
    places = {}
    for role, found in candidates(header, layout, named).items():
        if len(found) > 1:
            rivals = " and ".join(repr(header[place]) for place in found)
            remedy = f"--{role}-column" if role in (*REQUIRED, *OPTIONAL) else "--columns"
            raise InputError(f"{rivals} could each be the {role}: choose with {remedy}")
        places[role] = found[0]
    if "time" not in places and "date" in places and "time" not in named:
        places["time"] = places.pop("date")
    for role in (*REQUIRED, *OPTIONAL):
        if role not in places and (role in REQUIRED or named.get(role, "none") != "none"):
            raise missing_column(role, header, options)
    return layout, places


def layout_of(header: Sequence[str], options: QuoteOptions) -> Layout:
    """The vendor's layout that the header matches, unless the user names another bid column."""
    names = set(map(normalised_name, header))
    for layout in BY_HEADER:
        bid = normalised_name(options.bid_column or layout.names["bid"])
        if names.issuperset(layout.signature.split()) and bid == layout.names["bid"]:
            return layout
    return GENERAL


def candidates(
    header: Sequence[str], layout: Layout, named: dict[str, str]
) -> dict[str, list[int]]:
    """For each role that the header has, the places of the columns that could play it."""
    found = {}
    for role in USUAL_NAMES | layout.names:
        if named.get(role) in header:
            found[role] = [place for place, name in enumerate(header) if name == named[role]]
            continue
        ranks = (
            [normalised_name(named[role])] if role in named else layout.names_of(role).split("|")
        )
        for names in map(str.split, ranks):
            if places := [
                place for place, name in enumerate(header) if normalised_name(name) in names
            ]:
                found.setdefault(role, places)
    return found


def missing_column(role: str, header: Sequence[str], options: QuoteOptions) -> InputError:
    if "\ufffd" in "".join(header):
        return InputError(
            f"the header is not {options.encoding} text: give --encoding, such as cp1252 or gbk"
        )
    if not any(
        name.strip()[:1].isalpha() and len(name) > 1 for name in map(normalised_name, header)
    ):
        return InputError("there is no header: list the columns, as in --columns time,bid,,ask")
    name = options.named_columns.get(role)
    wanted = f"column {name!r}" if name else f"{role} column"
    shown = ", ".join(repr(name[:30]) for name in header[:40])
    return InputError(
        f"there is no {wanted} among {shown}: name it with --{role}-column, or give --columns"
    )


@lru_cache(maxsize=4096)
def normalised_name(name: str) -> str:
    """A column's name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name).casefold()
