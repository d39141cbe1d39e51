"""Make a store hold all the results of a plan.

That takes three steps: repair any damage, recheck stored cells whose numbers may have changed, and
compute what is still missing.
"""

import itertools
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property

import numpy as np

from hawkes_study import trust
from hawkes_study.checks import InputError
from hawkes_study.cluster.signals import deferred_interrupts
from hawkes_study.cluster.workers import Workers
from hawkes_study.config.plan import Plan
from hawkes_study.config.result_folder import cluster_text
from hawkes_study.folder import save_config, set_aside, take_over_version1, writing_to
from hawkes_study.outputs import OutputFolder
from hawkes_study.provenance import provenance
from hawkes_study.report.names import OUTPUTS
from hawkes_study.runner.agreement import differences
from hawkes_study.runner.backlog import Backlog
from hawkes_study.runner.data_files import DataFiles
from hawkes_study.runner.driver import work_through
from hawkes_study.runner.resume import Placement
from hawkes_study.runner.tasks import Outcome, Setup
from hawkes_study.store import version1
from hawkes_study.store.catalogue import RECORDS, Catalogue
from hawkes_study.store.mend import Mender
from hawkes_study.store.variables import FIT, STATUS, STORE_NAME, Block, Status, is_final
from hawkes_study.store.write import Buffer, Store, require_space
from hawkes_study.study.identity import code_of, runs_user_code
from hawkes_study.study.modules import install
from hawkes_study.terminal import command_line, number_ranges, say
from hawkes_study.wording import counted

RECHECKED = 10  # replications of a stored cell that are computed again, to see if they still agree


class Completion:
    """One run's work on its store.

    Args:
        plan: The study, and where to run it.
        on_connect: Called once the cluster is up. It starts only if there is something to compute.
    """

    def __init__(self, plan: Plan, on_connect: Callable[[], object] = lambda: None) -> None:
        self.on_connect = on_connect
        self.plan, self.study, self.path = plan, plan.study, plan.output / STORE_NAME
        install(plan.study.modules)
        self.mender, self.has_set_aside = Mender(self.path), False
        with writing_to(plan.output):
            self.before = self._catalogue_so_far()
        self.placement = Placement(plan.study, self.before)
        self.data_files = DataFiles(self.path / RECORDS / "data-files")
        self.errors: dict[tuple[int, int], str] = {}  # by cell and replication
        self._stack = ExitStack()

    def complete(self) -> str:
        """Do the work. Returns a message about the replications that ended in an error, or ""."""
        with self._stack:
            changed, gone = self.data_files.cells_of_earlier_runs()
            self.placement.start_anew(self.placement.positions_of(changed))
            self._recheck_stored_cells(self.placement.positions_of(gone))
            with writing_to(self.plan.output):
                store = self._open_for_study()
            missing = {
                section: ~is_final(store.sections[section].statuses()[:, : self.study.replications])
                for section in [FIT, *self.placement.statistics]
            }
            backlog = Backlog(self.placement.cells, missing, self.plan.paths_per_task)
            say(f"{self.study}, {backlog.fits:,} to compute")
            self._compute(backlog, Buffer(store))
        if files := self.data_files.changed_during_run():
            raise InputError(
                f"{files[0]} changed while the study was reading it, so the results may mix two "
                "versions: run the study again to compute them anew"
            )
        if not self.errors:
            return ""
        (cell, replication), cause = min(self.errors.items())
        return (
            f"{counted(len(self.errors), 'replication')} ended in an error, which the next run "
            f"retries. The first is cell {cell}, replication {replication}: {cause}\n"
            f"For its traceback: {command_line('replay', self.plan.output, cell, replication)}"
        )

    def _catalogue_so_far(self) -> Catalogue:
        """The catalogue before this run: empty for a new store, and migrated for an old one."""
        names = list(self.study.parameters), list(self.study.quantities)
        if not self.path.exists():
            return Catalogue(*names)
        stored = Catalogue.read(self.path)
        if (stored.parameters, stored.quantities) != names:
            raise InputError(
                f"{self.plan.output} holds a study of other parameters "
                f"({', '.join(stored.parameters + stored.quantities)}): choose another output"
            )
        self.has_set_aside = take_over_version1(self.plan.output)
        is_old = stored.format_version == 1
        return version1.migrated(self.path, stored, self.mender) if is_old else stored

    def _recheck_stored_cells(self, with_lost_data: set[int]) -> None:
        """Recompute a few replications of stored cells, and start anew any cell that differs.

        A new release or library, or a data file that is gone, may or may not change a cell's
        numbers. `with_lost_data` has the positions of the cells whose data file is gone.
        """
        sections = {FIT, *self.placement.statistics} & set(self.before.sections)
        doubtful = [
            *self.placement.from_other_environment(),
            *itertools.product(with_lost_data, sections),
        ]
        if not doubtful:
            return
        store = Store(self.path, self.before)
        with writing_to(self.plan.output):
            store.mend(self.mender)
        sample = {}
        for section in sorted({section for _, section in doubtful}):
            final = is_final(store.sections[section].statuses())
            rows = [position for position, own in doubtful if own == section]
            sample[section] = np.zeros_like(final)
            sample[section][rows] = final[rows] & (final[rows].cumsum(axis=1) <= RECHECKED)
        cells = {position: self.placement.cells[position] for position, _ in doubtful}
        if not (backlog := Backlog(cells, sample, self.plan.paths_per_task)):
            return
        say(
            f"checking {counted(backlog.fits, 'fit')} of {counted(len(cells), 'stored cell')} made "
            "with another release or library, or with a file that is gone"
        )
        changed: set[int] = set()

        def compare(outcomes: list[Outcome]) -> None:
            changed.update(*(_changed(store, b) for outcome in outcomes for b in outcome.blocks))

        self._work_through(backlog, compare)
        if changed:
            say(
                f"computing {counted(len(changed), 'cell')} anew, whose fits give other numbers now"
            )
        self.placement.start_anew(changed)

    def _open_for_study(self) -> Store:
        """Add this study's cells to the store, repair it, and save the config beside it."""
        plan, before, run = self.plan, self.before, provenance(self.plan)
        catalogue = self.placement.catalogue(run)
        known = sum(position < len(before.cells) for position in self.placement.cells)
        stored = known * min(before.replications, self.study.replications)
        fits = len(self.study.cells) * self.study.replications
        require_space(plan.output, catalogue, fits - stored)
        store = Store(self.path, catalogue)
        store.mend(self.mender)
        self._report_damage()
        if before.runs and before.study != catalogue.study:
            self._report_cells_left_out()
            if not self.has_set_aside:
                set_aside(plan.output, OutputFolder(plan.output).ours(OUTPUTS), before.runs[-1])
        store.publish()
        texts = [source.text for source in self.study.modules.values()]
        trust.remember(plan.output, [*texts, cluster_text(plan.config)])
        save_config(plan.output, run)
        return store

    def _report_damage(self) -> None:
        mender, ours = self.mender, self.placement.cells
        if not mender.tiles:
            return
        say(
            f"found damage in {mender.tiles:,} of the store's chunks: this study's part of them is "
            f"computed again, and what was there is kept in {mender.keep_in}"
        )
        lost = {
            (cell, replication)
            for cell, replication in mender.lost
            if cell < len(self.before.cells)
            and replication < self.before.replications
            and not (cell in ours and replication < self.study.replications)
        }
        if lost:
            say(
                f"the damage also lost {counted(len(lost), 'replication')} of earlier runs, in "
                f"cells {number_ranges(cell for cell, _ in lost)}: run their config again to "
                "restore them"
            )

    def _report_cells_left_out(self) -> None:
        """Say if the last run had cells that this study lacks, and what differs about them."""
        records = list(self.before.cells.values())
        if left_out := set(self.before.study["cells"]) - set(self.placement.cells):
            settings = {cell.settings for cell in self.study.cells}
            same = all(records[cell].get("settings") in settings for cell in left_out)
            cause = "other code or data" if same else "other settings"
            if any("settings" not in records[cell] for cell in left_out):
                cause += ", or by a release whose numbers differ (see CHANGELOG.md)"
            say(
                f"the tables leave out {counted(len(left_out), 'cell')} of the last run, made with "
                f"{cause}. The store keeps everything"
            )

    def _compute(self, backlog: Backlog, buffer: Buffer) -> None:
        self.data_files.cell_ids = self.placement.ids_with_user_code()

        def keep(outcomes: list[Outcome]) -> None:
            blocks = [block for outcome in outcomes for block in outcome.blocks]
            for block in blocks:
                if (errors := _errors_in(block)) and not self.errors:
                    (cell, replication), cause = min(errors.items())
                    say(
                        f"going on past an error in cell {cell}, replication {replication}: {cause}"
                    )
                self.errors |= errors
            with writing_to(self.plan.output):
                for outcome in outcomes:
                    self.data_files.add(outcome.files)
                buffer.add(blocks)

        try:
            if backlog:
                self._work_through(backlog, keep)
        finally:
            with writing_to(self.plan.output):
                buffer.flush()

    def _work_through(self, backlog: Backlog, keep: Callable[[list[Outcome]], None]) -> None:
        work_through(backlog, self._setup, self._workers, keep)

    @cached_property
    def _workers(self) -> Workers:
        self._stack.enter_context(deferred_interrupts())
        workers = self._stack.enter_context(self.plan.cluster.connect(self.plan.memory_needed))
        self.on_connect()
        return workers

    @cached_property
    def _setup(self) -> Setup:
        study = self.study
        specs = [statistic.spec for statistic in study.statistics]
        specs += (
            spec for cell in study.cells for spec in [cell.scenario.model, *cell.method.specs]
        )
        users = {spec["_target_"]: spec for spec in specs}.values()
        return Setup(
            study.parameters,
            study.quantities,
            self.placement.statistics,
            study.modules,
            tuple((spec, code_of(spec)) for spec in users if runs_user_code(spec)),
            memory_needed=self.plan.memory_needed,
            time_limit=self.plan.time_limit,
        )


def _changed(store: Store, block: Block) -> set[int]:
    """The cells in which the block's new values differ from those in the store."""
    stored = store.sections[block.section].read(block.cells, block.replications)
    return {
        cell
        for row, cell in enumerate(block.cells)
        for column in range(len(block.replications))
        if differences(
            {label: array[row, column] for label, array in stored.items()},
            {label: array[row, column] for label, array in block.values.items() if array.size},
        )
    }


def _errors_in(block: Block) -> Mapping[tuple[int, int], str]:
    """The cause of each error in the block, by cell and replication."""
    rows, first = {cell: row for row, cell in enumerate(block.cells)}, block.replications.start
    return {
        (cell, replication): cause
        for (cell, replication), cause in block.causes.items()
        if block.values[STATUS][rows[cell], replication - first] == Status.ERROR
    }
