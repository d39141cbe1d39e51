"""Run the named benchmarks, or all of them. Each checks its answers and prints Markdown."""

import argparse
import importlib
import pkgutil

import benchmarks

MODULES = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
SUITES = [
    name for name in MODULES if name not in ("__main__", "baseline", "first_release", "timing")
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
for suite in parser.parse_args().suites or SUITES:
    if suite not in SUITES:
        parser.error(f"unknown suite {suite!r}: choose from {', '.join(SUITES)}")
    importlib.import_module(f"benchmarks.{suite}").main()
