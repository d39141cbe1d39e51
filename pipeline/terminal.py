"""Messages for the person who runs a command."""

import os
import shlex
import subprocess
import sys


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
