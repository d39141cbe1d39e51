"""The rows of one book on one day, as they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.quotes.window import Range


class DayKey(NamedTuple):
    """A book and a day, which get one fit. The exchange is "" for the best quotes of all venues."""

    symbol: str
    exchange: str
    date: str  # or the source's name, where it has no dates

    @property
    def book(self) -> str:
        return f"{self.symbol} {self.exchange}".strip()

    def __str__(self) -> str:
        return " ".join(filter(None, self))


@dataclass(frozen=True)
class Rows:
    """Rows of quotes. A price is NaN where it was blank, and 0 where its size was 0."""

    source: str
    times: Integers  # nanoseconds: in UTC if there is a `zone`, and otherwise as written
    bids: Floats
    asks: Floats
    venues: Integers  # places in `venue_names`
    withdrawn: Flags  # the venue's quote is not firm
    halted: Flags
    venue_names: tuple[str, ...] = ("",)
    zone: str | None = None  # the market's
    window: tuple[Range, ...] = ()

    def take(self, rows: slice | Integers) -> "Rows":
        return replace(self, **{name: vars(self)[name][rows] for name in COLUMNS})


COLUMNS = ("times", "bids", "asks", "venues", "withdrawn", "halted")


def joined(pieces: Sequence[Rows]) -> Rows:
    """The rows of a day that runs on from one source to the next."""
    if len(pieces) == 1:
        return pieces[0]
    pieces = sorted(pieces, key=lambda piece: (piece.times[0], piece.times[-1]))
    for earlier, later in pairwise(pieces):
        alike = earlier.zone == later.zone and any(earlier.venue_names) == any(later.venue_names)
        if later.times[0] < earlier.times[-1] or not alike:
            raise InputError(
                f"{earlier.source} and {later.source} both hold this day, and overlap or differ in "
                "their columns: calibrate them apart, or add a symbol or exchange column"
            )
    names = sorted({name for piece in pieces for name in piece.venue_names})
    pieces = [
        replace(
            piece, venues=np.searchsorted(names, piece.venue_names).astype(np.int32)[piece.venues]
        )
        for piece in pieces
    ]
    whole: dict[str, Any] = {
        name: np.concatenate([vars(piece)[name] for piece in pieces]) for name in COLUMNS
    }
    return replace(pieces[0], venue_names=tuple(names), **whole)
