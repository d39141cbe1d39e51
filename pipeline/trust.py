"""Code that came inside a result folder runs only for the account that made it, or on request.

Owning the files proves little, since whoever unpacks an archive owns them. So an account also
keeps a note of each piece of code that it has run, and of each folder that it has run a study in.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hawkes_study.checks import InputError
from hawkes_study.digests import digest


@dataclass(frozen=True)
class Code:
    """A piece of code that a result folder would make us run."""

    name: str  # as a message calls it
    text: str
    file: Path
    may_be_edited: bool = False  # whether any text will do in a folder that this account has used


def require_trust(folder: Path, code: Iterable[Code]) -> None:
    """Raise `InputError` unless this account owns each piece of code, and may run it unasked."""
    is_home = _marker_file(_identity(folder)).exists()
    foreign = [
        piece.name
        for piece in code
        if not (
            _is_mine(piece.file)
            and (_marker_file(piece.text).exists() or (is_home and piece.may_be_edited))
        )
    ]
    if foreign:
        listed = "".join(f"\n  {name}" for name in foreign)
        raise InputError(
            f"{folder} holds code that this account has not run before, and it would run as you:"
            f"{listed}\nIf you trust it, add --trust (in Python, trust=True)"
        )


def remember(folder: Path, texts: Iterable[str]) -> None:
    """Note that this account has run this code, in this folder."""
    with suppress(OSError):  # with a read-only home, the user is asked again
        for note in map(_marker_file, [_identity(folder), *texts]):
            note.parent.mkdir(0o700, parents=True, exist_ok=True)
            note.touch()


def _identity(folder: Path) -> str:
    return f"folder {folder.resolve()} {folder.stat().st_ino}"


def _is_mine(file: Path) -> bool:
    return os.name == "nt" or file.stat().st_uid == os.getuid()


def _marker_file(text: str) -> Path:
    """The empty file whose existence records that this account trusts the text."""
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    return state / "hawkes-study" / "trusted" / digest(text)
