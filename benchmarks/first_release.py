"""Release 0.1.0, unpacked from the repository's history, as a baseline in the same run."""

import io
import os
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path

COMMIT = "02ff3c0"


@cache
def folder():
    home = Path("results/release-0.1.0").resolve()
    if not home.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(home, filter="data")
        package = (home / "pipeline").rename(home / "hawkes_study")
        for part in ("conf", "kernels"):
            (home / part).rename(package / part)
    return home


def python(*arguments):
    """Run Python with that release and its benchmarks, and return what it printed."""
    environment = os.environ | {"PYTHONPATH": str(folder())}
    line = [sys.executable, "-P", *map(str, arguments)]
    run = subprocess.run(line, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def command(*arguments):
    return python("-m", "hawkes_study", *arguments)
