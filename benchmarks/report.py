"""The report, a table and an export, on a finished Figure 4 and on very large grids."""

import resource
import tempfile
from pathlib import Path

import pandas as pd

import hawkes_study as hs
from benchmarks.timing import command, heading, row, timed

# Short paths, since the report's work does not depend on their length.
SHORT = ["study=figure4", "grid.sample_size=[100,200]"]
WIDE = [*SHORT, "replications=10", "grid.beta0={from:20,to:2000,count:50}"]
STUDIES = {
    "Figure 4's grid: 176 cells x 500": SHORT,
    "5,000 cells x 10": [*WIDE, "grid.beta={from:400,to:1600,count:25}"],
    "20,000 cells x 10": [*WIDE, "grid.beta={from:400,to:1600,count:100}"],
}


def main():
    columns = "`report`, s", "Its CPU, s", "Page, MB", "`table`, s", "`export` to CSV, s"
    columns += "`make_table`, s", "`estimates_table`, s"
    heading("Reports, as whole commands", "Study", *columns)
    for name, overrides in STUDIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            command("run", *overrides, f"output={folder}")
            before = cpu_of_children()
            seconds = timed(command, "report", folder)
            cpu = cpu_of_children() - before
            table = timed(command, "table", folder, "--where", "beta0=20", "-o", folder / "my.tex")
            export = timed(command, "export", folder, folder / "my.csv")
            fits = pd.read_csv(folder / "convergence.csv")["replications"].sum()
            assert len(pd.read_csv(folder / "my.csv", usecols=["cell"])) == 9 * fits
            page, results = (folder / "report.html").stat().st_size / 1e6, hs.open_results(folder)
            in_python = (
                timed(hs.make_table, results.sel(beta0=20)),
                timed(hs.estimates_table, results),
            )
            row(name, seconds, cpu, page, table, export, *in_python)


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
