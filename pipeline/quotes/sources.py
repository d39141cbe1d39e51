"""What is read in one go: a file, a LOBSTER pair or a data frame."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from hawkes_study.checks import InputError

Quotes = str | os.PathLike[str] | pd.DataFrame

LOBSTER_HALF = re.compile("message|orderbook", re.IGNORECASE)


@dataclass(eq=False)
class Source:
    """One source of quotes. Its files' paths are absolute, so that any process can read it."""

    name: str  # unique in a run. It labels the day of a source that has no dates
    shown: str  # in messages: a file as the user wrote it
    content: Path | pd.DataFrame
    orderbook: Path | None = None  # if `content` is LOBSTER's message file

    def __post_init__(self) -> None:
        self._states = [file.stat() for file in self.files]

    def __str__(self) -> str:
        return self.shown

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.content, self.orderbook) if isinstance(file, Path)]

    @property
    def size(self) -> int:
        """The bytes of its files."""
        return sum(state.st_size for state in self._states)

    @cached_property
    def stamp(self) -> object:
        """Plain data that changes whenever the content does. It costs no reading of a file."""
        if isinstance(self.content, Path):
            # A program can set the time of modification back, but not that of the last change.
            return [(state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in self._states]
        content = hashlib.sha256()
        for name, column in self.content.reset_index(allow_duplicates=True).items():
            values = column.map(str) if column.dtype == object else column  # lists have no hash
            content.update(f"{name} {column.dtype}".encode())
            content.update(pd.util.hash_pandas_object(values).to_numpy().tobytes())
        return content.hexdigest()

    def is_on_this_machine(self) -> bool:
        """Whether this machine has the files, at the size that they had when they were given."""
        return sum(file.stat().st_size for file in self.files if file.is_file()) == self.size


def sources_of(quotes: Quotes | Iterable[Quotes]) -> list[Source]:
    """A source for each data frame and file. A LOBSTER file's other half may just lie beside it."""
    given = [quotes] if isinstance(quotes, str | os.PathLike | pd.DataFrame) else list(quotes)
    files = [Path(item) for item in given if not isinstance(item, pd.DataFrame)]
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} is not a file")
    pairs = lobster_pairs(files)
    contents = dict(pairs.get(file, (file, None)) for file in files)
    names = Counter(file.name for file in contents)
    return [
        Source(
            file.name if names[file.name] == 1 else str(file),
            str(file),
            file.absolute(),
            orderbook and orderbook.absolute(),
        )
        for file, orderbook in contents.items()
    ] + [
        Source(f"DataFrame {place}", f"DataFrame {place}", item)
        for place, item in enumerate(given, 1)
        if isinstance(item, pd.DataFrame)
    ]


def lobster_pairs(files: list[Path]) -> dict[Path, tuple[Path, Path | None]]:
    """For each file that is half of a pair, the message file and the orderbook file."""
    halves = [file for file in files if LOBSTER_HALF.search(file.name)]
    beside = [file for folder in {f.parent for f in halves} for file in sorted(folder.iterdir())]
    by_name: dict[tuple[str, str], list[Path]] = {}
    for file in halves + beside:
        if LOBSTER_HALF.search(file.name):
            by_name.setdefault(half_and_rest(file), []).append(file)
    pairs: dict[Path, tuple[Path, Path | None]] = {}
    for file in halves:
        half, rest = half_and_rest(file)
        others = by_name.get(("orderbook" if half == "message" else "message", rest), [])
        nearest = [other for other in others if other.parent == file.parent]
        for other in (nearest or [other for other in others if other in halves])[:1]:
            pairs[file] = (file, other) if half == "message" else (other, file)
    return pairs


def half_and_rest(file: Path) -> tuple[str, str]:
    """Whether the file is a "message" or an "orderbook" file, and the rest of its name."""
    name = re.sub(r"(\.[a-z]\w*)+$", "", file.name.lower())
    return LOBSTER_HALF.findall(file.name)[0].lower(), LOBSTER_HALF.sub("", name)
