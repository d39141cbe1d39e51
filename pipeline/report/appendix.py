"""What every study's page ends with: failures, precision, files and how to repeat it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import yaml

from hawkes_study.measures.convergence import FAILURES
from hawkes_study.measures.strategies import best_cell_positions
from hawkes_study.outputs import OutputFolder
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import MAX_ROWS, Section, capped_table
from hawkes_study.report.entries import entries_by_title
from hawkes_study.report.formats import TextTable
from hawkes_study.report.layout import listing
from hawkes_study.report.names import CSV_TABLES
from hawkes_study.report.topics import Need
from hawkes_study.store.read import commonest_causes
from hawkes_study.terminal import command_line, number_ranges
from hawkes_study.wording import counted

MANY_FAILURES = 0.05  # a share that can distort the measures of the others
FEW_REPLICATIONS = 30
MAX_RANGES = 60  # characters


def unfinished(analysis: Analysis) -> list[str]:
    """A list with a note if the study is unfinished, and else an empty one."""
    finished, planned = analysis.fits.finished.sum(), analysis.fits.status.size
    note = (
        f"The study is unfinished: {finished:,} of {planned:,} replications are done, and every "
        "measure is over those."
    )
    return [note] * bool(finished < planned)


def scope(analysis: Analysis) -> list[str]:
    """Notes that say what the outputs cover, if that is less than was asked for or is stored."""
    cells, replications = analysis.fits.status.shape
    stored, notes = (
        analysis.results.attrs.get("stored", [cells, replications]),
        unfinished(analysis),
    )
    if [cells, replications] != list(stored):
        ranges = number_ranges(analysis.cells.numbers)
        notes.append(
            f"This covers {counted(cells, 'cell')}{f' ({ranges})' * (len(ranges) < MAX_RANGES)} at "
            f"{counted(replications, 'replication')}. With earlier runs, the store holds "
            f"{counted(stored[0], 'cell')} of up to {stored[1]:,}."
        )
    return notes


def few_replications(analysis: Analysis) -> list[str]:
    """A list with a note if there are so few replications that agreement proves little."""
    most = analysis.fits.finished.sum(axis=1).max()
    note = (
        f"With {counted(most, 'replication')} a cell, Monte Carlo error hides all but large "
        "effects."
    )
    return [note] * bool(1 < most < FEW_REPLICATIONS)


def failures(analysis: Analysis) -> str:
    """A sentence that counts the failed replications, by kind."""
    table = analysis.convergence
    replications = counted(table["replications"].sum(), "replication")
    text = f"{table['failed'].sum():,} of {replications} failed"
    counts = [f"{k.replace('_', ' ')}: {table[k].sum():,}" for k in FAILURES if table[k].any()]
    return f"{text} ({'; '.join(counts)})." if counts else f"{text}."


def failure_alerts(analysis: Analysis) -> list[str]:
    """A list with a warning if many fits failed in the cells that the answer rests on."""
    best = analysis.convergence.iloc[best_cell_positions(analysis.fits)]
    if best["failed"].sum() > MANY_FAILURES * best["replications"].sum():
        return [f"{failures(analysis)} Bias, spread and coverage describe only the others."]
    return []


def failure_section(analysis: Analysis, folder: Path) -> Section | None:
    failed = analysis.without_repeats(analysis.convergence).query("failed > 0")
    causes = commonest_causes(analysis.results)
    if failed.empty:  # no fit failed, but a statistic may have
        return Section("Failures", messages=causes) if causes else None
    finding = (
        f"{failures(analysis)} A failure is never redrawn. It counts against a rate of success, "
        "and is left out of bias, spread and coverage."
    )
    table = failed.nlargest(MAX_ROWS, "failed")
    entries = entries_by_title(
        table, "replications", *(kind for kind in FAILURES if table[kind].any())
    )
    entries["Cell"] = list(map(str, table["cell"]))
    keys = analysis.label.keys(table, analysis.label.axes_that_differ(analysis.distinct_cells))
    frame = listing(analysis.label, keys, entries)
    cells = capped_table(frame, "Cells with failures", total=len(failed), kept="worst")
    cell, fits = table["cell"].iloc[0], analysis.fits
    first = (fits.finished & ~fits.converged)[analysis.cells.positions([cell])].argmax()
    replication = analysis.results["replication"].values[first]
    replay = command_line("replay", _study_folder(analysis, folder), cell, replication)
    commands = {"To repeat one failure, by its cell and replication": replay}
    return Section("Failures", [finding], causes, details=[cells], commands=commands)


def advice(analysis: Analysis, need: Need) -> str:
    """A sentence on a measure's Monte Carlo error, and the replications that its target takes."""
    text = f"{need.measure[0].upper()}{need.measure[1:]} are good to ± {need.error}"
    if need.replications <= analysis.fits.finished.sum(axis=1).min():
        return f"{text}, and need no more replications."
    return f"{text}; ± {need.target} takes about {need.replications:,} replications."


def precision_section(analysis: Analysis, needs: Sequence[Need], folder: Path) -> Section | None:
    """The section on how many replications are needed. Each measure's first need counts."""
    needs = [
        need for i, need in enumerate(needs) if need.measure not in [n.measure for n in needs[:i]]
    ]
    if not needs:
        return None
    entries = {
        "Largest error now": [f"± {need.error}" for need in needs],
        "Target": [f"± {need.target}" for need in needs],
        "Replications needed": [f"{need.replications:,}" for need in needs],
    }
    frame = pd.DataFrame(
        entries, pd.MultiIndex.from_arrays([[n.measure for n in needs]], names=[""])
    )
    note = (
        "Four times the replications halve an error. That of a standard deviation or an RMSE is a "
        "share of its own value."
    )
    commands = {}
    if needs[0].replications > analysis.fits.status.shape[1]:
        more = command_line(
            "run", _config_file(analysis, folder), f"replications={needs[0].replications}"
        )
        commands["To add replications, and keep those that are done"] = more
    table = TextTable(frame, "Replications for a given Monte Carlo error", note)
    return Section(
        "How many replications?", [advice(analysis, needs[0])], tables=[table], commands=commands
    )


def files_section() -> Section:
    downloads = {
        "table.tex": "This page's main tables for a paper, in LaTeX",
        "table.md": "The same in Markdown",
    }
    downloads |= {f"{name}.csv": f"A row for each {row}" for name, row in CSV_TABLES.items()}
    return Section("Files", downloads=downloads)


def repeat_section(analysis: Analysis, folder: Path) -> Section:
    study, config = _study_folder(analysis, folder), _config_file(analysis, folder)
    commands = {
        "To run the whole study again": command_line("run", config, "output=again"),
        "To make a table for a paper (see its --help)": command_line(
            "table", study, "-o", "my.tex"
        ),
        "To write every estimate, for R or Stata": command_line("export", study, "estimates.csv"),
    }
    runs = [
        f"Run {number} started at {run['started']} on {run['system']}, {run['cpu']}, with seed "
        f"{run['config']['seed']} and numerics {run['numerics'][:12]}.\n"
        + "".join(f"  {package} {version}\n" for package, version in run["versions"].items())
        for number, run in enumerate(analysis.runs, 1)
    ]
    settings = yaml.safe_dump(analysis.runs[-1]["config"], sort_keys=False, allow_unicode=True)
    listings = {"The latest run's config": settings, "Machines and versions": "".join(runs)}
    return Section("Repeat it", commands=commands, listings=listings)


def _study_folder(analysis: Analysis, folder: Path) -> Path:
    """The study's folder, as a command that runs in the page's `folder` must name it."""
    study = Path(analysis.results.encoding.get("source", folder / "store")).parent.resolve()
    return Path() if study == folder.resolve() else study


def _config_file(analysis: Analysis, folder: Path) -> Path:
    """The config that the run saved. It has another name if config.yaml is the user's own."""
    study = _study_folder(analysis, folder)
    ours = OutputFolder(folder / study).ours(["config.yaml"])
    return study / (ours[-1].name if ours else "config.yaml")
