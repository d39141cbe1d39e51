"""report.html: one page that needs no other file."""

import json
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from hawkes_study.report import tables
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.findings import failures, findings, scope
from hawkes_study.report.labels import DAGGER_NOTE, counted, level
from hawkes_study.report.typeset import html, spaced
from hawkes_study.store.read import commonest_causes, study_of

MAX_ROWS = 400  # of a table; the CSV files have the rest
MAX_OPEN = 4  # cells whose tables show without a click


def page(analysis: Analysis, images: Mapping[str, Path]) -> str:
    environment = Environment(
        loader=PackageLoader("hawkes_study.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"typeset": html, "spaced": spaced, "counted": counted}
    numbers = analysis.cells.numbers
    leading = numbers[analysis.leading][:MAX_OPEN] if len(numbers) > MAX_OPEN else numbers
    others = [cell for cell in numbers[:MAX_ROWS] if cell not in leading]
    runs = json.loads(analysis.results.attrs["provenance"])
    listings = {
        "convergence": tables.convergence_panel,
        "strategies": tables.strategy_panel,
        "paired": tables.paired_panel,
        "selection": tables.selection_panel,
        "tests": tables.rejection_panel,
        "statistics": tables.statistic_panel,
    }
    return environment.get_template("page.html").render(
        name=study_of(analysis.results)["name"],
        analysis=analysis,
        level=level(analysis.fits.confidence),
        scope=scope(analysis),
        failures=failures(analysis),
        failed=tables.failure_panel(analysis, MAX_ROWS),
        causes=commonest_causes(analysis.results),
        findings=findings(analysis),
        dagger_note=DAGGER_NOTE,
        listings={
            k: f(analysis, MAX_ROWS) for k, f in listings.items() if len(getattr(analysis, k))
        },
        leading=list(tables.accuracy_panels(analysis, leading, tables.FULL)),
        others=list(tables.accuracy_panels(analysis, others, tables.FULL)),
        slopes=list(tables.slope_panels(analysis, MAX_ROWS // 10)) if len(analysis.slopes) else [],
        intervals=list(tables.interval_panels(analysis, MAX_ROWS // 10))
        if len(analysis.intervals)
        else [],
        max_rows=MAX_ROWS,
        images={name: b64encode(file.read_bytes()).decode() for name, file in images.items()},
        runs=runs,
        config=yaml.safe_dump(runs[-1]["config"], sort_keys=False, allow_unicode=True),
    )
