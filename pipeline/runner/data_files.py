"""The data files that a user's code reads as it runs, so that a change to one is noticed.

A sandbox notes which files Python opens, and the driver keeps their digests with the cells. A file
that the code writes, or that is newer than the run, is the code's own work and not its data.
"""

import hashlib
import json
import os
import sys
import sysconfig
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from hawkes_study.outputs import write_whole
from hawkes_study.study.modules import INSTALLED

CODE = (".py", ".pyc", ".nbc", ".nbi")  # with numba's compiled code
SYSTEM = ("/dev", "/etc", "/proc", "/sys", sysconfig.get_path("stdlib"))


@dataclass
class FilesUsed:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)


_noting: list[FilesUsed] = []


@contextmanager
def noting_files() -> Iterator[FilesUsed]:
    """The files that are used inside this context. They are complete when it ends."""
    _start_listening()
    _noting.append(used := FilesUsed())
    try:
        yield used
    finally:
        _noting.pop()
        used.read, used.written = _data_among(used.read), _data_among(used.written)


@cache  # since a hook cannot be removed
def _start_listening() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _noting and event == "os.rename":
            _noting[-1].written.add(os.fsdecode(arguments[1]))
        elif _noting and event == "open" and not isinstance(arguments[0], int):
            file, _, flags = arguments
            used = _noting[-1].written if flags & (os.O_WRONLY | os.O_RDWR) else _noting[-1].read
            used.add(os.fsdecode(file))

    sys.addaudithook(note)


def _data_among(names: Iterable[str]) -> set[str]:
    return {
        str(file)
        for file in (Path(name).absolute() for name in names)
        if file.suffix not in CODE
        and INSTALLED.isdisjoint(file.parts)
        and not any(map(file.is_relative_to, SYSTEM))
        and os.access(file, os.R_OK)
    }


class DataFiles:
    """A record for each run: its cells with a user's code, and a digest of each file they read."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._began = folder.resolve(), time.time()
        self._record = folder / f"{uuid.uuid4().hex}.json"
        self._digests: dict[str, str] = {}  # of this run's files
        self._written: set[str] = set()
        self.cell_ids: Sequence[str] = ()  # of this run

    def cells_of_earlier_runs(self) -> tuple[set[str], set[str]]:
        """The ids of those with a file that has changed, and of those with one that is gone."""
        changed: set[str] = set()
        gone: set[str] = set()
        digest_now = cache(_digest)
        for record in self._records():
            for file, digest in record["files"].items():
                found = set(map(digest_now, self._places(file, record["folder"]))) - {None}
                if found != {digest}:
                    (changed if found else gone).update(record["cells"])
        return changed, gone

    def add(self, used: FilesUsed) -> None:
        """Call this before the results that rest on these files are stored."""
        if not (used.read or used.written):
            return
        self._written |= used.written
        new = filter(self._is_older_than_run, used.read - self._digests.keys() - self._written)
        digests = self._digests | {file: digest for file in new if (digest := _digest(file))}
        self._save({file: digest for file, digest in digests.items() if file not in self._written})

    def changed_during_run(self) -> list[str]:
        """The cells then hold a mix, so no version of these files will match their record."""
        changed = [file for file, old in self._digests.items() if _digest(file) not in (None, old)]
        self._save(self._digests | dict.fromkeys(changed, "mixed"))
        return changed

    def _records(self) -> Iterator[dict[str, Any]]:
        for file in self._folder.glob("*.json"):
            with suppress(ValueError):  # a damaged record is as a lost one
                yield json.loads(file.read_bytes())

    def _save(self, digests: dict[str, str]) -> None:
        if digests != self._digests:
            self._digests = digests
            record = {"folder": str(self._folder), "cells": self.cell_ids, "files": digests}
            write_whole(self._record, json.dumps(record).encode(), durable=True)

    def _places(self, file: str, folder_then: str) -> Iterator[str]:
        """The file may have been moved or copied together with the results."""
        yield file
        with suppress(ValueError):  # it is on another drive
            yield os.path.normpath(self._folder / os.path.relpath(file, folder_then))

    def _is_older_than_run(self, file: str) -> bool:
        with suppress(OSError):
            return Path(file).stat().st_mtime <= self._began
        return False


def _digest(file: str) -> str | None:
    """None unless it is a plain file that the driver can read."""
    with suppress(OSError):
        if Path(file).is_file():
            with Path(file).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
