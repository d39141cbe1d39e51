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
    """It replaces, moves or deletes a file only if it wrote that file, and nobody has edited it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.places: dict[str, Path] = {}  # where each name was written
        ledger = self.path / LEDGER
        self._written = set(ledger.read_bytes().splitlines() if ledger.exists() else ())

    def write(self, name: str, content: bytes) -> Path:
        """Write `name`, or `<stem>.new<suffix>` if the user has a file of that name."""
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
        """A scratch folder, whose files are written here at the end.

        Those of the names in `replacing` that were not written again are then removed.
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
        """Record that this content of the file is ours. Doing so first makes a kill harmless."""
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
    """Readers, and a run that is killed, see the old content or the new."""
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
