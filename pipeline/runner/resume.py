"""Find a study's cells in a store, so that finished work is kept and nothing unlike is mixed."""

import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

from hawkes_study.checks import InputError
from hawkes_study.components import Spec
from hawkes_study.digests import digest
from hawkes_study.models import for_study
from hawkes_study.store.catalogue import Catalogue, Record, chunks_for
from hawkes_study.store.variables import FIT
from hawkes_study.study.definition import Cell, Statistic, Study
from hawkes_study.study.identity import environment_of, runs_user_code
from hawkes_study.study.modules import targets_in
from hawkes_study.study.targets import build_cached


class Placement:
    """Where each of the study's cells and statistics belongs in a store with this catalogue."""

    def __init__(self, study: Study, before: Catalogue) -> None:
        self.study, self.before = study, before
        self.statistics = dict(self._sections(study.statistics))
        self._environment_of = cache(lambda text: environment_of(json.loads(text)))
        self._environments = [self._environments_of(cell) for cell in study.cells]
        stored: dict[str | None, list[str]] = {}
        for cell_id, record in before.cells.items():
            stored.setdefault(
                record["key"] if "key" in record else _key_of_version1(record), []
            ).append(cell_id)
        self._ids = [
            self._best_match(stored.get(cell.key, []), environments[FIT]) or cell.key
            for cell, environments in zip(study.cells, self._environments, strict=True)
        ]

    @cached_property
    def cells(self) -> dict[int, Cell]:
        """By position in the store, in the study's order."""
        known = dict.fromkeys([*self.before.cells, *self._ids])
        position = {cell_id: place for place, cell_id in enumerate(known)}
        return {position[i]: cell for i, cell in zip(self._ids, self.study.cells, strict=True)}

    def positions_of(self, ids: set[str]) -> set[int]:
        """Of those of the study's cells that have one of these ids."""
        return {place for place, i in zip(self.cells, self._ids, strict=True) if i in ids}

    def ids_with_user_code(self) -> list[str]:
        every_cell = any(runs_user_code(statistic.spec) for statistic in self.study.statistics)
        return [
            cell_id
            for cell_id, cell in zip(self._ids, self.study.cells, strict=True)
            if every_cell or any(map(runs_user_code, [cell.scenario.model, *cell.method.specs]))
        ]

    def from_other_environment(self) -> Iterator[tuple[int, str]]:
        """The stored cells and sections that were computed with another release or libraries."""
        for position, cell_id, now in zip(self.cells, self._ids, self._environments, strict=True):
            if record := self.before.cells.get(cell_id):
                then = {FIT: None} | record.get("environments", {})
                yield from ((position, s) for s in now.keys() & then.keys() if now[s] != then[s])

    def start_anew(self, positions: set[int]) -> None:
        """Give the cells that are there now a place of their own."""
        for index, (position, cell) in enumerate(self.cells.items()):
            if position in positions:
                ids = (digest(cell.key, generation) for generation in itertools.count(2))
                self._ids[index] = next(i for i in ids if i not in self.before.cells)
        del self.cells

    def catalogue(self, run: Record) -> Catalogue:
        """The store's, with this study and this record of its run."""
        study, before = self.study, self.before
        cells, paths = dict(before.cells), dict(before.paths)
        for cell_id, cell, now in zip(self._ids, study.cells, self._environments, strict=True):
            environments = cells.get(cell_id, {}).get("environments", {}) | now
            cells[cell_id] = cell.to_record() | {"environments": environments}
            paths[cell_id] = cell.scenario.id
        statistics = dict(before.statistics)
        for section, statistic in self.statistics.items():
            variables = statistics.get(section, {}).get("variables", {})
            statistics[section] = {
                "id": statistic.id,
                "spec": statistic.spec,
                "variables": variables,
            }
        chunks = chunks_for(len(cells), len(set(paths.values())), study.replications)
        return replace(
            before,
            chunks=before.chunks if before.cells else chunks,
            cells=cells,
            paths=paths,
            replications=max(before.replications, study.replications),
            statistics=statistics,
            study=self._description(),
            runs=[*before.runs, run | {"cells": len(cells)}],
        )

    def _description(self) -> Record:
        study = self.study
        description = {
            "name": study.name,
            "cells": list(self.cells),
            "replications": study.replications,
            "axes": list(dict.fromkeys(axis for cell in study.cells for axis in cell.axes)),
            "models": _described(cell.fitted_model for cell in study.cells),
            "success_threshold": study.success_threshold,
            "confidence": study.confidence,
        }
        sections = {statistic.name: section for section, statistic in self.statistics.items()}
        about = {statistic.name: statistic.about for statistic in study.statistics}
        return description | ({"statistics": sections, "about": about} if sections else {})

    def _sections(self, statistics: Iterable[Statistic]) -> Iterator[tuple[str, Statistic]]:
        """A statistic that has changed gets a new section, such as `mine_2`."""
        stored = {entry["id"]: section for section, entry in self.before.statistics.items()}
        # Some file systems ignore letter case.
        taken = {section.lower() for section in self.before.statistics}
        for statistic in statistics:
            numbered = (f"{statistic.name}_{number}" for number in itertools.count(2))
            free = (
                s for s in itertools.chain([statistic.name], numbered) if s.lower() not in taken
            )
            section = stored.pop(statistic.id, None) or next(free)
            taken.add(section.lower())
            yield section, statistic

    def _environments_of(self, cell: Cell) -> dict[str, str]:
        specs = [cell.scenario.model, *cell.method.specs]
        of_fit = digest([self._environment_of(json.dumps(spec)) for spec in specs])
        return {FIT: of_fit} | {
            section: digest(of_fit, self._environment_of(json.dumps(statistic.spec)))
            for section, statistic in self.statistics.items()
        }

    def _best_match(self, ids: list[str], environment: str) -> str | None:
        """The cell from this very environment, or else the latest."""
        for cell_id in reversed(ids):
            if self.before.cells[cell_id].get("environments", {}).get(FIT) == environment:
                return cell_id
        return ids[-1] if ids else None


def _key_of_version1(record: Record) -> str | None:
    """Its components were all at their first revision. Users' models had other paths then."""
    if all(name.startswith("hawkes_study.") for name in targets_in(record)):
        with suppress(InputError):
            return digest(Cell.from_record(record).settings, [])
    return None


def _described(specs: Iterable[Spec]) -> dict[str, Record]:
    """What a report needs of each fitted model, by the digest of its spec.

    Likelihoods compare only over equal `event_types`.
    """
    distinct = {id(spec): spec for spec in specs}.values()
    models = {digest(spec): build_cached("model", spec) for spec in distinct}
    return {
        key: {
            "parameters": list(model.parameters),
            "quantities": list(model.quantities),
            "event_types": for_study.event_type_count(model),
        }
        for key, model in models.items()
    }
