"""A process that outlives the driver, to cancel its batch jobs and delete their keys."""

import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Self

# The driver sends a line with the ids of its jobs whenever they change. The script's input ends
# when the driver does, even by SIGKILL, and it then cancels the jobs on the last line.
SCRIPT = """
trap '' HUP INT TERM
keys=$1; shift
while read -r line; do jobs=$line; done
[ -z "$jobs" ] || "$@" $jobs
rm -f -- "$keys/cert.pem" "$keys/key.pem"; rmdir -- "$keys"
"""


class Janitor:
    def __init__(self, cancel_command: str, keys: Path) -> None:
        self.process = subprocess.Popen(
            ["sh", "-c", SCRIPT, "hawkes-study-janitor", keys, *shlex.split(cancel_command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )

    def watch(self, jobs: Iterable[str]) -> None:
        """Make these the jobs to cancel when the driver ends."""
        print(*jobs, file=self.process.stdin, flush=True)

    def close(self) -> None:
        if self.process.returncode is None:
            self.process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
