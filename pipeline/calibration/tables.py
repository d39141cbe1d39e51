"""Files and data frames as columns by role. The cells of a text file stay text."""

import csv
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from hawkes_study.calibration.columns import LABELS, find_columns, roles_in
from hawkes_study.calibration.settings import Settings
from hawkes_study.checks import InputError

Column = Any  # a pyarrow array, chunked or not

DELIMITERS = ",;\t|"
HEAD_BYTES, HEAD_LINES = 1 << 16, 50  # where the header must be


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    names: dict[str, str]  # of the columns, as the user wrote them
    first_row: int  # the number by which the user knows the first row: in a text file, its line


class RowError(InputError):
    """A fault at one index of a column. `blamed` turns that into the user's row number."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = int(index)


@contextmanager
def blamed(source: object, row_of: Callable[[int], int] = int) -> Iterator[None]:
    """Errors name their source, and their row where they have one."""
    try:
        yield
    except RowError as error:
        raise InputError(f"{source}, row {row_of(error.index)}: {error}") from None
    except (InputError, pa.ArrowException, zipfile.BadZipFile, lzma.LZMAError, EOFError) as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None


def frame_table(frame: pd.DataFrame, settings: Settings) -> Table:
    """Named or dated levels of the index count as columns."""
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    header = [str(name) for name in frame.columns]
    places = find_columns(header, settings)
    columns = {role: pa.array(frame.iloc[:, place]) for role, place in places.items()}
    return Table(columns, {role: header[place] for role, place in places.items()}, 0)


def file_table(file: Path, settings: Settings) -> Table:
    if file.suffix.lower() in (".parquet", ".pq"):
        with parquet.ParquetFile(file) as source:
            header = source.schema_arrow.names
            names = {role: header[place] for role, place in find_columns(header, settings).items()}
            table = source.read(list(set(names.values())))
        return Table({role: table[name] for role, name in names.items()}, names, 1)

    def likeness(header: Sequence[str]) -> tuple[int, int]:
        return roles_in(header, settings), sum(name.strip()[:1].isalpha() for name in header)

    line, delimiter, header = max(splits(file), key=lambda split: likeness(split[2]))
    places = find_columns(header, settings)
    columns = read_cells(file, line + 1, delimiter, len(header), places)
    return Table(columns, {role: header[place].strip() for role, place in places.items()}, line + 2)


def headerless_table(file: Path, places: dict[str, int]) -> Table:
    """The rows from the first that is all numbers, as far as the last of `places`."""
    width = max(places.values()) + 1
    for line, delimiter, cells in splits(file):
        numeric = [re.fullmatch(r"\s*-?\d[\d\s.,'eE+]*", cell) for cell in cells[:width]]
        if len(cells) >= width and all(numeric):
            columns = read_cells(file, line, delimiter, len(cells), places)
            return Table(columns, {role: role for role in places}, line + 1)
    raise InputError(f"none of the first {HEAD_LINES} lines begins with {width} numbers")


def splits(file: Path) -> list[tuple[int, str, list[str]]]:
    """Each of the first lines, split at each delimiter."""
    with opened(file) as stream:
        head = stream.read(HEAD_BYTES)
    if b"\0" in head:
        raise InputError("this is not UTF-8 text: save it as CSV in UTF-8, or as .parquet")
    if not head.strip():
        raise InputError("the file is empty")
    lines = [line.decode("utf-8-sig", "replace") for line in head.splitlines()[:HEAD_LINES]]
    return [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter)))
        for number, line in enumerate(lines)
        for delimiter in DELIMITERS
    ]


def read_cells(
    file: Path, skipped: int, delimiter: str, width: int, places: dict[str, int]
) -> dict[str, Column]:
    category = pa.dictionary(pa.int32(), pa.string())
    types = {str(at): category if role in LABELS else pa.string() for role, at in places.items()}
    with opened(file) as stream:
        table = arrow_csv.read_csv(
            stream,
            arrow_csv.ReadOptions(
                skip_rows=skipped, column_names=list(map(str, range(width))), block_size=1 << 22
            ),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                ignore_empty_lines=False,  # so that rows keep their line numbers
                invalid_row_handler=lambda row: "error" if row.text.strip(" \t,;|") else "skip",
            ),
            arrow_csv.ConvertOptions(include_columns=list(types), column_types=types),
        )
    return {role: table[str(place)] for role, place in places.items()}


def opened(file: Path) -> Any:
    suffix = file.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.namelist() if not re.search("^__MACOSX/|/$", m)]
            if len(members) != 1:
                raise InputError(f"the archive holds {len(members)} files: unpack it first")
            return archive.open(members[0])
    if suffix == ".xz":
        return lzma.open(file)
    return pa.input_stream(file, {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(suffix))
