"""LOBSTER's pair of files, whose rows align: messages with times, and the book after each."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from hawkes_study.checks import InputError
from hawkes_study.quotes.layouts import LOBSTER
from hawkes_study.quotes.options import QuoteOptions
from hawkes_study.quotes.tables import QuoteTable, headerless_table, locate_errors
from hawkes_study.quotes.values import Column, floats, is_blank, to_numpy

LOBSTER_FILE_NAME = re.compile(
    r"(.+)_(\d{4}-\d\d-\d\d)_\d+_\d+_(?:message|orderbook)_\d+", re.IGNORECASE
)
HALT, RESUMED = 7, 1  # a message's type, and its price when trading starts again


def lobster_table(message: Path, orderbook: Path, options: QuoteOptions) -> QuoteTable:
    """The quotes, with the message file's line for each."""
    events = filled_rows(message, {"time": 0, "type": 1, "price": 4}, options)
    book = filled_rows(orderbook, {"ask": 0, "bid": 2}, options)
    rows = len(events.lines)
    if rows != len(book.lines):
        raise InputError(
            f"{message} has {rows:,} rows and {orderbook} has {len(book.lines):,}, "
            "but LOBSTER's files align row by row"
        )
    columns = {"time": events.columns["time"]}
    with locate_errors(orderbook, book.lines):
        for side, column in book.columns.items():
            columns[side] = pa.array(floats(column, side, options.decimal))
    with locate_errors(message, events.lines):
        notices = np.flatnonzero(floats(events.columns["type"], "type", options.decimal) == HALT)
        stops = floats(events.columns["price"], "price", options.decimal)[notices] != RESUMED
    spans = np.diff(notices, prepend=0, append=rows)
    columns["halted"] = pa.array(np.repeat(np.append(False, stops), spans))
    if named := LOBSTER_FILE_NAME.match(message.name):
        columns |= {"symbol": constant(named[1], rows), "date": constant(named[2], rows)}
    return replace(events, columns=columns, layout=LOBSTER)


def constant(label: str, rows: int) -> Column:
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [label])


def filled_rows(file: Path, places: dict[str, int], options: QuoteOptions) -> QuoteTable:
    with locate_errors(file):
        table = headerless_table(file, places, options)
    return table.where(~np.all([to_numpy(is_blank(c)) for c in table.columns.values()], axis=0))
