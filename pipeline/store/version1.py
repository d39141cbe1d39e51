"""The migration of a store of format version 1. Readers need none, and a new run makes it."""

from dataclasses import replace
from pathlib import Path

from hawkes_study.store.catalogue import Catalogue
from hawkes_study.store.layout import Layout
from hawkes_study.store.mend import Mender
from hawkes_study.store.tiles import Section
from hawkes_study.store.variables import CHECKSUM, FIT, STATUS, is_final


def migrated(store: Path, catalogue: Catalogue, mender: Mender) -> Catalogue:
    """Give each intact result its checksum. Until the catalogue is published, it is version 1."""
    cells = {
        cell_id: record | {"stream": catalogue.paths[cell_id]}
        for cell_id, record in catalogue.cells.items()
    }
    current = replace(catalogue, format_version=2, cells=cells)
    group = Layout(current).group
    checked = Section(store, group, current, FIT)
    unchecked = Section(store, group, current, FIT)
    del unchecked.variables[CHECKSUM]
    for old, new in zip(unchecked.tiles(), checked.tiles(), strict=True):
        mender.mend(old)
        if old.has(STATUS):
            values = {label: old.read(label) for label in unchecked.variables}
            new.save({CHECKSUM: new.checksums(values) * is_final(values[STATUS])})
            # Version 1 gave no error on a boundary, so such a cell must not gain replications.
            for row in set(values["on_boundary"].nonzero()[0].tolist()):
                cells[checked.cell_ids[old.top + row]]["key"] = None
    return current
