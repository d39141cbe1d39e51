"""Timing and printing, shared by the benchmarks."""

import subprocess
import sys
import time


def timed(function, *arguments):
    """The seconds of one call."""
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def command(*arguments, status=0):
    """Run hawkes-study, and return what it printed."""
    line = [sys.executable, "-m", "hawkes_study", *map(str, arguments)]
    run = subprocess.run(line, capture_output=True, text=True)
    assert run.returncode == status, run.stderr
    return run.stdout


def race(*contenders, budget=0.4):
    """Each one's best time in seconds. They take turns, so a busy spell slows all alike."""
    for contender in contenders:
        contender()
    best = [float("inf")] * len(contenders)
    stop, rounds = time.perf_counter() + budget * len(contenders), 0
    while rounds < 3 or time.perf_counter() < stop:
        rounds += 1
        for i, contender in enumerate(contenders):
            best[i] = min(best[i], timed(contender))
    return best


def heading(title, *columns):
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def row(*cells):
    texts = (f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in cells)
    print("|", " | ".join(texts), "|", flush=True)
