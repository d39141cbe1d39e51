"""Timing and printing, shared by the benchmarks."""

import time

BUDGET = 0.4  # seconds for each measurement


def race(*contenders):
    """Each one's best time in seconds. They take turns, so a busy spell slows all alike."""
    for contender in contenders:
        contender()
    best = [float("inf")] * len(contenders)
    stop, rounds = time.perf_counter() + BUDGET * len(contenders), 0
    while rounds < 3 or time.perf_counter() < stop:
        rounds += 1
        for i, contender in enumerate(contenders):
            began = time.perf_counter()
            contender()
            best[i] = min(best[i], time.perf_counter() - began)
    return best


def heading(title, *columns):
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def row(*cells):
    texts = (f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in cells)
    print("|", " | ".join(texts), "|", flush=True)
