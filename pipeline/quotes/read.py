"""From one source to the rows of each book and day."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.quotes import layouts
from hawkes_study.quotes.columns import normalised_name
from hawkes_study.quotes.lobster import LOBSTER_FILE_NAME, lobster_table
from hawkes_study.quotes.options import QuoteOptions
from hawkes_study.quotes.rows import DayKey, Rows
from hawkes_study.quotes.sources import Source
from hawkes_study.quotes.tables import QuoteTable, file_table, frame_table, locate_errors
from hawkes_study.quotes.times import nanoseconds, read_times, time_text
from hawkes_study.quotes.values import Column, RowError, floats, is_blank, is_text, labels, to_numpy
from hawkes_study.quotes.window import DAY, SECOND, parse_window, trading_day, undated_day

RARE_BLANKS = 0.01  # a share of blank prices so small that their meaning hardly affects the fit


def read_days(
    source: Source, options: QuoteOptions
) -> tuple[dict[DayKey, Rows], dict[str, list[str]]]:
    """The rows of each chosen book and day, and all the symbols and exchanges that were met."""
    table = table_of(source, options)
    with locate_errors(source, table.lines):
        table = table.where(holds_quote(table))
        refuse_sampled_feeds(table)
    with locate_errors(source, table.lines):
        symbols, symbol_names = book_labels(table, "symbol", options)
        venues, venue_names = book_labels(table, "exchange", options)
    names_seen = {"symbol": symbol_names, "exchange": venue_names}
    wanted = np.ones(len(symbols), bool)
    for role, names in options.chosen.items():
        wanted &= np.isin(names_seen[role], names).take(symbols if role == "symbol" else venues)
    if not wanted.any():
        return {}, names_seen
    table, symbols, venues = table.where(wanted), symbols[wanted], venues[wanted]
    with locate_errors(source, table.lines):
        times, zone = read_times(table, options)
        bids, asks = (prices(table, side, options) for side in ("bid", "ask"))
        halted = np.zeros(len(times), bool)
        if "halted" in table.columns:
            halted = to_numpy(table.columns["halted"])
        columns = times, bids, asks, venues, withdrawn(table), halted
    rows = Rows(str(source), *columns, tuple(venue_names), zone)

    days = {}
    apart = options.exchange is not None
    for places in groups(symbols * len(venue_names) + venues if apart else symbols):
        with locate_errors(source, table.lines[places]):
            book = in_order(rows.take(places), table.layout, options)
        symbol = symbol_names[symbols[places][0]]
        exchange = venue_names[book.venues[0]] if apart else ""
        for date, day in by_day(book, source.name, options):
            days[DayKey(symbol, exchange, date)] = day
    return days, names_seen


def table_of(source: Source, options: QuoteOptions) -> QuoteTable:
    content = source.content
    if isinstance(content, pd.DataFrame):
        with locate_errors(source):
            return frame_table(content, options)
    if source.orderbook:
        return lobster_table(content, source.orderbook, options)
    if LOBSTER_FILE_NAME.match(content.name):
        raise InputError(f"{source} is half of a LOBSTER pair: give message and orderbook files")
    with locate_errors(source):
        return file_table(content, options)


def holds_quote(table: QuoteTable) -> Flags:
    """Which rows hold a quote. Blank rows do not, and nor does the last line of NYSE's files."""
    time, bid, ask = (table.columns[role] for role in ("time", "bid", "ask"))
    timed = ~to_numpy(is_blank(time))
    if not timed.all():
        priced = ~(to_numpy(is_blank(bid)) & to_numpy(is_blank(ask)))
        if (untimed := priced & ~timed).any():
            raise RowError(int(untimed.argmax()), "the time is missing")
    if timed.any() and is_text(time):
        last = len(timed) - 1 - int(timed[::-1].argmax())
        timed[last] = time[last].as_py() != "END"
    if not timed.any():
        raise InputError("there are no quote rows to read")
    return timed


def refuse_sampled_feeds(table: QuoteTable) -> None:
    """Raise `InputError` for a feed that shows the book only now and then, and hides moves."""
    sampled = []
    if "record_type" in table.columns:
        names_seen = labels(table.columns["record_type"])[1]
        sampled += [
            name for code, name in layouts.SAMPLED_RECORDS.items() if str(code) in names_seen
        ]
    if "action" in table.columns and labels(table.columns["action"])[1] == [layouts.TRADE]:
        sampled.append("tbbo")
    if "received" in table.columns and are_whole_seconds(table.columns["received"]):
        sampled.append("bbo, whose ts_recv are whole seconds as here,")
    if sampled:
        raise InputError(
            f"Databento's {sampled[0]} is sampled, and the model needs every change of the "
            "quotes: use the schema mbp-1 or cmbp-1"
        )


def are_whole_seconds(times: Column) -> bool:
    """Whether the first times are all whole seconds. False if they cannot be read as times."""
    try:
        return not (nanoseconds(times.drop_null()[:100], QuoteOptions())[0] % SECOND).any()
    except (InputError, IndexError, pa.ArrowException):
        return False


def book_labels(table: QuoteTable, role: str, options: QuoteOptions) -> tuple[Integers, list[str]]:
    """Each row's place in a list of the symbols, or of the exchanges."""
    if role not in table.columns:
        if (options.symbol if role == "symbol" else options.exchange) is not None:
            raise InputError(f"--{role} needs a column of them: give --{role}-column")
        return np.zeros(len(table.lines), np.int32), [""]
    column = table.columns[role]
    if role == "symbol" and "suffix" in table.columns and any(labels(table.columns["suffix"])[1]):
        parts = [pc.fill_null(c.cast("string"), "") for c in (column, table.columns["suffix"])]
        joined = pc.binary_join_element_wise(*map(pc.utf8_trim_whitespace, parts), ".")
        column = pc.utf8_rtrim(joined, ".")
    places, names = labels(column, capitals=True)
    if len(names) > 1 and "" in names and role not in options.chosen:
        raise RowError(int((places == names.index("")).argmax()), f"the {role} is missing")
    bid = table.names.get("bid", "")
    may_be_consolidated = (
        normalised_name(bid).startswith(("best", "nbb")) and not options.exchange_column
    )
    if role == "exchange" and len(names) > 1 and may_be_consolidated:
        raise InputError(
            f"{bid!r} may be the best of all exchanges or of one: give --exchange-column none "
            f"if it is of all, or --exchange-column {table.names[role]}"
        )
    return places, names


def prices(table: QuoteTable, side: str, options: QuoteOptions) -> Floats:
    """One side's prices in currency units: NaN where blank, and 0 where the size is 0."""
    layout, values = table.layout, floats(table.columns[side], side, options.decimal)
    values = np.where(np.abs(values) >= layout.no_price, np.nan, values)
    if not (options.blank_side or layout.blank_side):
        blank = np.isnan(values) | (values == 0)
        if blank.mean() > RARE_BLANKS:
            raise RowError(
                int(blank.argmax()),
                f"the {side} is blank or 0, as on {blank.mean():.0%} of the rows: give "
                "--blank-side unchanged if the last price stands, or --blank-side empty",
            )
    if (sizes := table.columns.get(f"{side}_size")) is not None:
        places, written = labels(sizes)
        is_positive = [bool(re.match(r"\+?[0.,]*[1-9]", size)) for size in written]
        values = np.where(np.take(is_positive, places), values, 0)
    scale = options.price_scale or layout.price_scale
    # Databento can also write decimals. Its whole numbers for prices from 0.001 up are far larger.
    if not options.price_scale and scale > 1e6 and not (values >= 1e6).any():
        scale = 1
    return values if scale == 1 else values / scale


def withdrawn(table: QuoteTable) -> Flags:
    """Which of TAQ's rows take their venue's quote away."""
    flags = np.zeros(len(table.lines), bool)
    if "condition" in table.columns:
        places, names = labels(table.columns["condition"], capitals=True)
        flags |= ~np.isin(names, layouts.FIRM_CONDITIONS).take(places)
    if "cancel" in table.columns:
        places, names = labels(table.columns["cancel"], capitals=True)
        flags |= np.isin(names, [layouts.CANCELLED]).take(places)
    if "mode" in table.columns:
        flags |= np.isin(floats(table.columns["mode"], "mode", None), layouts.MODES_NOT_FIRM)
    return flags


def groups(codes: Integers) -> list[slice] | list[Integers]:
    """The places of the rows that share each code."""
    if (codes == codes[0]).all():
        return [slice(None)]
    order = codes.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def in_order(rows: Rows, layout: layouts.Layout, options: QuoteOptions) -> Rows:
    """The rows, if their times are in order or the option `sort` allows sorting them."""
    times = rows.times
    if not (backwards := times[1:] < times[:-1]).any():
        return rows
    if options.sort:
        newest_first = (times[1:] <= times[:-1]).all()  # then the rows of one stamp are, too
        return rows.take(slice(None, None, -1) if newest_first else times.argsort(kind="stable"))
    index = int(backwards.argmax()) + 1
    later, earlier = (time_text(times[i], rows.zone) for i in (index, index - 1))
    raise RowError(
        index, f"times must be in order, but {later} follows {earlier}: {layout.if_unsorted}"
    )


def by_day(rows: Rows, name: str, options: QuoteOptions) -> Iterator[tuple[str, Rows]]:
    """Each trading day's date and rows. Times without dates are one day, called `name`."""
    window, first = parse_window(options.window), 0
    while first < len(rows.times):
        time = int(rows.times[first])
        day = undated_day(name, window) if time < DAY else trading_day(time, window, rows.zone)
        stop = int(rows.times.searchsorted(day.span[1]))
        yield day.date, replace(rows.take(slice(first, stop)), window=day.ranges)
        first = stop
