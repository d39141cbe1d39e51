"""Write into a folder that may also hold the user's own files."""

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hawkes_study.terminal import say

LEDGER = ".hawkes-study-files"  # a line for each file that was written: its SHA-256 and its name


class OutputFolder:
    """A folder in which we replace, move or delete only our own files.

    A file is *ours* if we wrote it and nobody has edited it since. A ledger in the folder records
    each file that we write.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.places: dict[str, Path] = {}  # the file that each name was written to
        ledger = self.path / LEDGER
        self._written = set(ledger.read_bytes().splitlines() if ledger.exists() else ())

    def write(self, name: str, content: bytes) -> Path:
        """Write the file `name`, or `<stem>.new<suffix>` if that one is the user's. Returns it."""
        for file in self._candidates(name):
            if self._holds(file, content):
                break
            if not os.path.lexists(file) or self._is_ours(file):
                self.claim(file, content)
                write_whole(file, content)
                break
        if file != self.path / name:
            say(f"{self.path / name} is yours and stays as it is: ours is {file.name}")
        self.places[name] = file
        return file

    @contextmanager
    def drafts(self, replacing: Iterable[str] = ()) -> Iterator[Path]:
        """Give a scratch folder, and at the end write each of its files into this folder.

        Our old files with the names in `replacing` are then removed, unless written again.
        """
        with TemporaryDirectory() as scratch:
            yield Path(scratch)
            files = sorted(Path(scratch).iterdir())
            written = {self.write(file.name, file.read_bytes()) for file in files}
        for stale in set(self.ours(replacing)) - written:
            stale.unlink()

    def ours(self, names: Iterable[str]) -> list[Path]:
        """The unedited files that were written under any of these names."""
        places = (file for name in names for file in itertools.islice(self._candidates(name), 10))
        return list(filter(self._is_ours, places))

    def claim(self, file: Path, content: bytes) -> None:
        """Record in the ledger that the file is ours while it has this content.

        This comes before the writing, so that a run that is killed leaves no file unrecorded.
        """
        if (entry := self._entry(file, content)) not in self._written:
            self.path.mkdir(parents=True, exist_ok=True)
            with (self.path / LEDGER).open("ab") as ledger:
                ledger.write(entry + b"\n")
            self._written.add(entry)

    def _candidates(self, name: str) -> Iterator[Path]:
        yield (file := self.path / name)
        for number in itertools.chain([""], itertools.count(2)):
            yield file.with_suffix(f".new{number}{file.suffix}")

    def _holds(self, file: Path, content: bytes) -> bool:
        return file.is_file() and file.read_bytes() == content

    def _is_ours(self, file: Path) -> bool:
        is_plain_file = file.is_file() and not file.is_symlink()
        return is_plain_file and self._entry(file, file.read_bytes()) in self._written

    def _entry(self, file: Path, content: bytes) -> bytes:
        name = file.relative_to(self.path).as_posix()
        return os.fsencode(f"{hashlib.sha256(content).hexdigest()}  {name}")


def write_whole(file: str | Path, content: bytes, durable: bool = False) -> None:
    """Write a file atomically: a reader, even after a kill, sees the old content or the new.

    With `durable`, the content reaches the disk before it replaces the old.
    """
    folder = os.path.dirname(file) or os.curdir
    draft = f"{folder}/.{os.urandom(16).hex()}.draft"
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    try:
        with open(draft, "xb") as stream:
            stream.write(content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, file)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise
