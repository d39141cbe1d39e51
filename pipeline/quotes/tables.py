"""Files and data frames as columns by role. The cells of a text file stay text."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Integers
from hawkes_study.quotes.columns import candidates, find_columns, layout_of
from hawkes_study.quotes.layouts import GENERAL, Layout
from hawkes_study.quotes.options import QuoteOptions, listed
from hawkes_study.quotes.values import Column, RowError, decoded

DELIMITERS = "\t|;,"  # the comma comes last, since it may also mark decimals
DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
HEAD_CHARACTERS, HEAD_LINES = 1 << 16, 50  # where the header must be
# These roles have few distinct values, and are read as categories.
LABELS = {"date", "symbol", "suffix", "exchange", "condition", "cancel", "record_type", "action"}
LABELS |= {"bid_size", "ask_size"}
NUMERIC = re.compile(r"\s*[-+]?\d")
THOUSANDS_OR_DECIMALS = r"^\s*([1-9]\d{0,2}\.\d{3})?\s*$"


@dataclass(frozen=True)
class QuoteTable:
    columns: dict[str, Column]  # by role
    names: dict[str, str]  # of the columns, as the user wrote them
    lines: Integers  # the number by which the user knows each row: in a text file, its line
    layout: Layout

    @classmethod
    def of(
        cls, columns: dict[str, Column], names: dict[str, str], first_line: int, layout: Layout
    ) -> "QuoteTable":
        columns = {role: c if role in LABELS else decoded(c) for role, c in columns.items()}
        rows = len(next(iter(columns.values())))
        return cls(columns, names, np.arange(first_line, first_line + rows), layout)

    def where(self, wanted: Flags) -> "QuoteTable":
        if wanted.all():
            return self
        columns = {role: pc.filter(column, wanted) for role, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[wanted])


@contextmanager
def locate_errors(source: object, lines: Integers | None = None) -> Iterator[None]:
    """Turn an error in reading into an `InputError` that names the source, and the row if known."""
    try:
        yield
    except RowError as error:
        row = error.index if lines is None else lines[error.index]
        raise InputError(f"{source}, row {row}: {error}") from None
    except UnicodeError as error:
        raise InputError(f"{source}: {error}: give the right --encoding") from None
    except (InputError, pa.ArrowException, *DAMAGED_ARCHIVE) as error:
        hint = ": give --encoding" if "invalid UTF8" in str(error) else ""
        raise InputError(f"{source}: {error}{hint}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None


def frame_table(frame: pd.DataFrame, options: QuoteOptions) -> QuoteTable:
    """A data frame's columns by role. Named or dated levels of its index count as columns."""
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    header = [str(name) for name in frame.columns]
    layout, places = find_columns(header, options)
    columns = {role: pa.array(frame.iloc[:, place]) for role, place in places.items()}
    return QuoteTable.of(
        columns, {role: header[place] for role, place in places.items()}, 0, layout
    )


def file_table(file: Path, options: QuoteOptions) -> QuoteTable:
    """A CSV or Parquet file's columns by role. The header is the line that looks most like one."""
    if file.suffix.lower() in (".parquet", ".pq"):
        with parquet.ParquetFile(file) as source:
            header = source.schema_arrow.names
            layout, places = find_columns(header, options)
            names = {role: header[place] for role, place in places.items()}
            table = source.read(list(set(names.values())))
        return QuoteTable.of({role: table[name] for role, name in names.items()}, names, 1, layout)
    if options.columns is not None:
        _, places = find_columns(listed(options.columns), options)
        return headerless_table(file, places, options)

    def likeness(header: Sequence[str]) -> tuple[int, int]:
        if len(header) == 1:  # as nearly every line is at a wrong delimiter
            return 0, 0
        roles = candidates(header, layout_of(header, options), options.named_columns)
        return len(roles), sum(name.strip()[:1].isalpha() for name in header)

    line, delimiter, header = max(
        split_first_lines(file, options.encoding), key=lambda s: likeness(s[2])
    )
    layout, places = find_columns(header, options)
    columns = read_columns(file, options, line + 1, delimiter, len(header), places)
    names = {role: header[place].strip() for role, place in places.items()}
    return QuoteTable.of(columns, names, line + 2, layout)


def headerless_table(file: Path, places: dict[str, int], options: QuoteOptions) -> QuoteTable:
    """A file's columns by position, from the first line with two numbers, which no title has."""
    width = max(places.values()) + 1
    for line, delimiter, cells in split_first_lines(file, options.encoding):
        numbers = sum(bool(NUMERIC.match(cell)) for cell in cells[:width])
        numbered_header = cells == list(map(str, range(len(cells))))  # as pandas writes one
        if len(cells) >= width and numbers >= 2 and not numbered_header:
            columns = read_columns(file, options, line, delimiter, len(cells), places)
            return QuoteTable.of(columns, {role: role for role in places}, line + 1, GENERAL)
    raise InputError(
        f"none of the first {HEAD_LINES} lines has {width} columns with numbers among them"
    )


def split_first_lines(file: Path, encoding: str) -> list[tuple[int, str, list[str]]]:
    """Each of the first lines, split at each delimiter."""
    with io.TextIOWrapper(opened(file), encoding, errors="replace") as text:
        head = text.read(HEAD_CHARACTERS).removeprefix("\ufeff")
    if "\0" in head:
        raise InputError(f"this is not {encoding} text: give --encoding, or save it as CSV")
    if not head.strip():
        raise InputError("the file is empty")
    return [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter)))
        for number, line in enumerate(head.split("\n")[:HEAD_LINES])
        for delimiter in DELIMITERS
    ]


def read_columns(
    file: Path,
    options: QuoteOptions,
    skipped: int,
    delimiter: str,
    width: int,
    places: dict[str, int],
) -> dict[str, Column]:
    def on_ragged_row(row: arrow_csv.InvalidRow) -> str:
        is_trailer = row.text.startswith(f"END{delimiter}")  # of NYSE's files
        return "skip" if is_trailer or not row.text.strip(f" {DELIMITERS}") else "error"

    category = pa.dictionary(pa.int32(), pa.string())
    types = {str(at): category if role in LABELS else pa.string() for role, at in places.items()}
    names = list(map(str, range(width)))
    with opened(file) as stream:
        table = arrow_csv.read_csv(
            stream,
            arrow_csv.ReadOptions(
                skip_rows=skipped, column_names=names, block_size=1 << 22, encoding=options.encoding
            ),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                ignore_empty_lines=False,  # so that rows keep their line numbers
                invalid_row_handler=on_ragged_row,
            ),
            arrow_csv.ConvertOptions(include_columns=list(types), column_types=types),
        )
    columns = {role: table[str(place)] for role, place in places.items()}
    if delimiter == ";" and "bid" in columns and not options.decimal:
        refuse_doubtful_points(columns["bid"])
    return columns


def refuse_doubtful_points(prices: Column) -> None:
    """Raise `InputError` if every price's point could be a thousands separator.

    Spreadsheets that part columns by semicolons also write 80,000 as 80.000.
    """
    doubtful = pc.all(pc.match_substring_regex(prices, THOUSANDS_OR_DECIMALS)).as_py()
    if doubtful and (example := pc.max(prices).as_py().strip()):
        raise InputError(
            f"prices such as {example!r} may have decimals or thousands: "
            "give --decimal point or --decimal comma"
        )


def opened(file: Path) -> Any:
    """A binary stream of the file's content, decompressed if its ending says so."""
    suffix = file.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.namelist() if not re.search("^__MACOSX/|/$", m)]
            if len(members) != 1:
                raise InputError(f"the archive holds {len(members)} files: unpack it first")
            try:
                return archive.open(members[0])
            except RuntimeError as error:  # it is encrypted, or compressed in a rare way
                raise InputError(f"{error}: unpack the archive first") from None
    if suffix == ".xz":
        return lzma.open(file)
    return pa.input_stream(file, {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(suffix))
