"""The parts of a page, and the one offline HTML file that is made of them."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from hawkes_study.outputs import OutputFolder
from hawkes_study.report.entries import FLAG
from hawkes_study.report.formats import TextTable
from hawkes_study.report.names import PAGE
from hawkes_study.report.typeset import html

MAX_ROWS = 2000  # of a table on the page. The CSV files have the rest
MAX_OPEN_ROWS = 70  # of a table that shows without a click


class Picture(NamedTuple):
    name: str  # of its files, without the suffix
    caption: str
    labels: Sequence[str] = ()  # the texts inside it, whose terms may need a definition


class Term(NamedTuple):
    """A definition, which is shown under each part of the page that uses it."""

    name: str
    meaning: str
    pattern: str = ""  # a regular expression that finds a use; by default its name, in any case

    def is_in(self, text: str) -> bool:
        return bool(re.search(self.pattern or rf"(?i)(?<!\w){re.escape(self.name)}", text))


@dataclass(frozen=True, eq=False)
class Section:
    """A titled part of the page. Its fields stand there in this order."""

    title: str
    findings: Sequence[str] = ()
    messages: Sequence[str] = ()  # texts that are shown without typesetting
    pictures: Sequence[Picture] = ()
    tables: Sequence[TextTable] = ()
    details: Sequence[TextTable] = ()  # tables for look-up, which are folded away
    is_folded: bool = False  # whether `tables` are folded away too
    commands: Mapping[str, str] = field(default_factory=dict)  # each command, by its purpose
    downloads: Mapping[str, str] = field(default_factory=dict)  # what each file holds
    sources: Sequence[str] = ()  # the files that have its numbers
    listings: Mapping[str, str] = field(default_factory=dict)  # folded text, by title

    @property
    def anchor(self) -> str:
        return re.sub(r"\W+", "-", self.title.lower())

    @property
    def text(self) -> str:
        """All the section's text, in which terms that need a definition are looked for."""
        words = [*self.findings, *(t for p in self.pictures for t in (p.caption, *p.labels))]
        for table in [*self.tables, *self.details]:
            labels = {label for key in table.entries.index.to_flat_index() for label in key}
            first_row = table.entries.head(1).values.ravel()
            words += [table.caption, table.note, *table.flat_header, *labels, *first_row]
        return "\n".join(words)


@dataclass(frozen=True)
class Page:
    title: str
    introduction: str  # what was run
    alerts: Sequence[str]
    answer: Section
    sections: Sequence[Section]
    terms: Sequence[Term]


def write_page(page: Page, outputs: OutputFolder) -> Path:
    """Write the page. Do this last: it links to the other files by the names that they got."""
    with outputs.drafts(replacing=[PAGE]) as drafts:
        (drafts / PAGE).write_text(as_html(page, outputs.places), encoding="utf-8")
    return outputs.places[PAGE]


def as_html(page: Page, places: Mapping[str, Path]) -> str:
    def link(name: str, text: str = "") -> Markup:
        written = places[name].name
        return Markup('<a href="{}">{}</a>').format(quote(written), text or written)

    def picture(name: str) -> str:
        return b64encode(places[f"{name}.png"].read_bytes()).decode()

    defined: set[Term] = set()

    def terms_in(*texts: str) -> tuple[list[Term], list[Term]]:
        """The terms in these texts: those that the page has not defined yet, and the others."""
        used = [term for term in page.terms if any(map(term.is_in, texts))]
        new, known = [t for t in used if t not in defined], [t for t in used if t in defined]
        defined.update(used)
        return new, known

    script = _asset("page.js")
    return _template().render(
        page=page,
        places=places,
        link=link,
        picture=picture,
        terms_in=terms_in,
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def capped_table(
    entries: pd.DataFrame, caption: str, note: str = "", total: int = 0, kept: str = "first"
) -> TextTable:
    """A table of at most `MAX_ROWS` rows, whose caption says so if it leaves others out.

    `total` is the full number of rows, if the caller has already left some out. `kept` is the
    caption's word for those that remain.
    """
    if (total := max(total, len(entries))) > MAX_ROWS:
        caption += f": only the {kept} {MAX_ROWS:,} of {total:,} rows"
    return TextTable(entries.head(MAX_ROWS), caption, note)


def _row(labels: Iterable[str], entries: Iterable[str]) -> Markup:
    """One row of a table as HTML. The template would be slow at tens of thousands of entries."""
    cells = [f"<th>{html(label)}</th>" for label in labels]
    for entry in entries:
        value, sign, error = str(escape(entry.removesuffix(FLAG))).partition(" ±")
        opening, flag = ('<td class="flag">', FLAG) if entry.endswith(FLAG) else ("<td>", "")
        small = sign and f"<small>{sign}{error}</small>"
        cells.append(f"{opening}{value}{flag}{small}</td>")
    return Markup("".join(cells))


def _asset(name: str) -> Markup:
    return Markup((files("hawkes_study.report") / name).read_text(encoding="utf-8"))


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("hawkes_study.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["typeset"] = html
    shared = {"row": _row, "max_rows": MAX_ROWS, "max_open_rows": MAX_OPEN_ROWS}
    return environment.get_template("page.html", globals=shared)
