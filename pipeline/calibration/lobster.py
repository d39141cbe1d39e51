"""LOBSTER's pair of files, whose rows align: messages with times, and the book after each."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute as pc

from hawkes_study.calibration.cells import array, floats, is_blank
from hawkes_study.calibration.tables import Column, Table, blamed, headerless_table
from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Integers

HALF = re.compile("message|orderbook", re.IGNORECASE)
OWN_NAME = re.compile(r"(.+)_(\d{4}-\d\d-\d\d)_\d+_\d+_(?:message|orderbook)_\d+", re.IGNORECASE)
PRICE_SCALE, NO_PRICE = 10_000, 9_999_999_999
HALT, RESUMED = 7, 1  # a message's type, and its price when trading starts again


def pair_of(file: Path, given: Sequence[Path]) -> tuple[Path, Path] | None:
    """The message and orderbook files, if this is one of them. The other may just lie beside it."""
    if not HALF.search(file.name):
        return None
    half, rest = parts(file)
    beside = sorted(file.parent.iterdir())
    for other in [*(f for f in given if f in beside), *given, *beside]:
        if HALF.search(other.name) and parts(other)[0] != half and parts(other)[1] == rest:
            return (file, other) if half == "message" else (other, file)
    if OWN_NAME.match(file.name):
        raise InputError(f"{file} is half of a LOBSTER pair: give the message and orderbook files")
    return None


def parts(file: Path) -> tuple[str, str]:
    name = re.sub(r"(\.[a-z]\w*)+$", "", file.name.lower())
    return HALF.findall(file.name)[0].lower(), HALF.sub("", name)


def lobster_table(message: Path, orderbook: Path, decimal: str | None) -> tuple[Table, Integers]:
    """The quotes, and the message file's line for each."""
    with blamed(message):
        events, lines = filled_rows(message, {"time": 0, "type": 1, "price": 4})
    with blamed(orderbook):
        book, book_lines = filled_rows(orderbook, {"ask": 0, "bid": 2})
    if len(lines) != len(book_lines):
        raise InputError(
            f"{message} has {len(lines):,} rows and {orderbook} has {len(book_lines):,}, "
            "but LOBSTER's files align row by row"
        )
    columns = {"time": events["time"]}
    with blamed(orderbook, book_lines.item):
        for side, column in book.items():
            prices = floats(column, side, decimal)
            columns[side] = pa.array(np.where(np.abs(prices) == NO_PRICE, np.nan, prices))
    with blamed(message, lines.item):
        notices = np.flatnonzero(floats(events["type"], "type", decimal) == HALT)
        stops = floats(events["price"], "price", decimal)[notices] != RESUMED
    spans = np.diff(notices, prepend=0, append=len(lines))
    columns["halted"] = pa.array(np.repeat(np.append(False, stops), spans))
    if named := OWN_NAME.match(message.name):
        columns["symbol"] = constant(named[1], len(lines))
        columns["date"] = constant(named[2], len(lines))
    return Table(columns, {}, 0), lines


def constant(label: str, rows: int) -> Column:
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [label])


def filled_rows(file: Path, places: dict[str, int]) -> tuple[dict[str, Column], Integers]:
    table = headerless_table(file, places)
    filled = ~np.all([array(is_blank(column)) for column in table.columns.values()], axis=0)
    columns = {role: pc.filter(column, filled) for role, column in table.columns.items()}
    return columns, np.flatnonzero(filled) + table.first_row
