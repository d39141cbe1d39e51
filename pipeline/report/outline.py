"""What a study's report says, and in which order: the answer first, and then each topic."""

import re
import shutil
import textwrap
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from hawkes_study.report import appendix
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.design import component_terms, design_section, introduction
from hawkes_study.report.document import Page, Picture, Section
from hawkes_study.report.formats import TextTable
from hawkes_study.report.glossary import study_terms
from hawkes_study.report.labels import DAGGER_NOTE
from hawkes_study.report.topics import (
    Topic,
    accuracy,
    clock,
    intervals,
    models,
    optimisers,
    reproduction,
    sample_size,
    statistics,
    tests,
)
from hawkes_study.report.typeset import DAGGER
from hawkes_study.store.read import study_of

# In order of importance: the tests and intervals that a study names, and then what its axes imply.
QUESTIONS = (
    tests.topic,
    intervals.topic,
    models.topic,
    clock.topic,
    optimisers.topic,
    sample_size.topic,
    statistics.topic,
)
SCREEN_WIDTH, WIDEST = 80, 100
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
SCREEN_LINES = 20  # a terminal's 24, less two blank lines, the folder's name and the prompt
MIN_ANSWER_LINES = 8
TOO_FEW = "Too few fits have converged for any conclusion."
NOTHING_TO_COMPARE = "The estimates have no true values or rivals to be compared with."
MAX_PAPER_ROWS = 160  # of a table in table.tex and table.md


class Outline:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.name = analysis, study_of(analysis.results)["name"]
        self.topics = _topics(analysis)
        self.introduction = introduction(analysis)
        asked = [topic for topic in self.topics if topic.headlines] or self.topics
        self.needs = [need for topic in asked for need in topic.needs]
        self.caveats = appendix.scope(analysis) + appendix.few_replications(analysis)
        self.notes = [*self.caveats, appendix.failures(analysis)]
        self.notes += [appendix.advice(analysis, need) for need in self.needs[:1]]
        self.notes += ["± is one Monte Carlo standard error."] * bool(self.needs)
        taken = sum(len(_wrapped(text, SCREEN_WIDTH)) for text in [self.introduction, *self.notes])
        self.answer = _answer(self.topics, max(MIN_ANSWER_LINES, SCREEN_LINES - taken))
        if not self.answer:
            self.answer = [NOTHING_TO_COMPARE if len(analysis.best_cells) else TOO_FEW]

    @property
    def pictures(self) -> list[Picture]:
        """All the report's figures, with the main one first."""
        return [picture for topic in self.topics for picture in topic.section.pictures]

    @property
    def tables(self) -> list[TextTable]:
        """The tables for table.tex and table.md, with the layout of Table 1 first."""
        sections = sorted((t.section for t in self.topics), key=lambda s: s.title != accuracy.TITLE)
        return [_shortened(table) for section in sections for table in section.tables]

    def page(self, folder: Path) -> Page:
        analysis, main = self.analysis, self.pictures[:1]
        sections = [
            replace(
                section,
                findings=[text for text in section.findings if text not in self.answer],
                pictures=[picture for picture in section.pictures if picture not in main],
            )
            for section, _, _ in self.topics
        ]
        endings = [
            appendix.failure_section(analysis, folder),
            appendix.precision_section(analysis, self.needs, folder),
            design_section(analysis),
            appendix.files_section(),
            appendix.repeat_section(analysis, folder),
        ]
        return Page(
            f"Monte Carlo study: {self.name}",
            self.introduction,
            self.caveats + appendix.failure_alerts(analysis),
            Section("Answer", self.answer, pictures=main),
            [*sections, *filter(None, endings)],
            [*component_terms(analysis), *study_terms(analysis.fits)],
        )

    def summary(self) -> str:
        """The page's opening, for a terminal."""
        width = max(SCREEN_WIDTH, min(WIDEST, shutil.get_terminal_size().columns))
        has_dagger = DAGGER in "".join([self.introduction, *self.answer])
        notes = self.notes + [DAGGER_NOTE] * has_dagger
        blocks = [
            _wrapped(self.introduction, width),
            [line for text in self.answer for line in _wrapped(text, width, "- ")],
            [line for note in notes for line in _wrapped(note, width)],
        ]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _topics(analysis: Analysis) -> list[Topic]:
    """The topics in order: those with headlines, then accuracy, and then the others."""
    asked = [topic for question in QUESTIONS if (topic := question(analysis))]
    asks_by_name = len(analysis.tests) + len(analysis.intervals) + len(analysis.selection) > 0
    is_about_accuracy = not (asks_by_name or any(topic.section.pictures for topic in asked))
    if paper := reproduction.topic(analysis, may_lead=not asks_by_name):
        asked.insert(0, paper)
    leading = [topic for topic in asked if topic.headlines]
    has_picture = any(topic.section.pictures for topic in leading)
    estimates = accuracy.topic(analysis, is_about_accuracy, needs_picture=not has_picture)
    return [*leading, *filter(None, [estimates]), *(t for t in asked if not t.headlines)]


def _answer(topics: list[Topic], room: int) -> list[str]:
    """The headlines that fit in `room` lines. Every topic's first comes before any second."""
    headlines = [topic.section.findings[: topic.headlines] for topic in topics]
    kept = set()
    for text in filter(None, (text for turn in zip_longest(*headlines) for text in turn)):
        if (lines := len(_wrapped(text, SCREEN_WIDTH, "- "))) <= room:
            kept.add(text)
            room -= lines
    return [text for own in headlines for text in own if text in kept]


def _wrapped(text: str, width: int, bullet: str = "") -> list[str]:
    """The text in lines, none of which ends within "n = 500" or "1.2 ± 0.3"."""
    glued = re.sub(" ?[=±] ", lambda sign: sign[0].replace(" ", NO_BREAK_SPACE), text)
    wrapper = textwrap.TextWrapper(width, bullet, " " * len(bullet), break_on_hyphens=False)
    return [line.replace(NO_BREAK_SPACE, " ") for line in wrapper.wrap(glued)]


def _shortened(table: TextTable) -> TextTable:
    if len(table.entries) <= MAX_PAPER_ROWS:
        return table
    note = f"Only the first {MAX_PAPER_ROWS} rows are here: hawkes-study table gives others."
    return TextTable(table.entries.head(MAX_PAPER_ROWS), table.caption, f"{note} {table.note}")
