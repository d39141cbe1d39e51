"""Messages for the person who runs a command."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable


def say(message: str) -> None:
    """Print a note on standard error, which keeps standard output for results."""
    print(message, file=sys.stderr, flush=True)


def command_line(*arguments: str | int | os.PathLike[str]) -> str:
    """A `hawkes-study` command that can be pasted into this system's shell."""
    words = ["hawkes-study"]
    for argument in arguments:
        looks_like_option = isinstance(argument, os.PathLike) and str(argument).startswith("-")
        words.append(f".{os.sep}{argument}" if looks_like_option else str(argument))
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def exit_at_once(signal_number: int, _: object) -> None:
    """A handler for Ctrl-C that raises no exception, which an import could print or swallow."""
    os.write(2, b"interrupted\n")
    os._exit(128 + signal_number)


def number_ranges(numbers: Iterable[int]) -> str:
    """Whole numbers as text, with runs joined: "0-3, 8"."""
    present = set(numbers)
    firsts, lasts = ([n for n in sorted(present) if n + step not in present] for step in (-1, 1))
    return ", ".join(f"{a}-{b}" if a < b else f"{a}" for a, b in zip(firsts, lasts, strict=True))
