"""Fit the model to real quotes, and hand the fit over to a study."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from hawkes_study.calibration.bootstrap_study import bootstrap_study, safe_names, write_study
from hawkes_study.calibration.choice import ModelChoice
from hawkes_study.calibration.day import Day
from hawkes_study.calibration.dispatch import Dispatcher, default_cluster, named_cluster
from hawkes_study.calibration.estimates import reported_estimates
from hawkes_study.calibration.finished import FinishedJobs
from hawkes_study.calibration.jumps import jump_table
from hawkes_study.calibration.rolling import describe_windows
from hawkes_study.calibration.settings import Settings
from hawkes_study.calibration.work import Job, JobOutcome, fit_sources
from hawkes_study.checks import InputError
from hawkes_study.cluster.base import Cluster
from hawkes_study.cluster.existing import Connected
from hawkes_study.outputs import OutputFolder
from hawkes_study.quotes.sources import Quotes, sources_of
from hawkes_study.report.names import PAGE
from hawkes_study.terminal import command_line, say
from hawkes_study.wording import counted

if TYPE_CHECKING:
    from distributed import Client

# The files that one calibration writes and the next may not.
OPTIONAL_FILES = re.compile(r"(study|estimates|rolling|residuals|jumps)([_.].*)")
WIDEST_TABLE = 12  # parameters, in the summary


def calibrate(
    quotes: Quotes | Iterable[Quotes],
    output: str | os.PathLike[str] | None = None,
    *,
    cluster: str | Cluster | None = None,
    cluster_options: Mapping[str, object] | None = None,
    client: "Client | None" = None,
    **options: Any,
) -> "Calibration":
    """Fit a Hawkes model to real quotes, once for each symbol and day.

    It reads and cleans the quotes, fits the chosen model and its usual rivals, and tests the fit.

    Args:
        quotes: A CSV, Parquet or LOBSTER file, or a data frame, or a list of them.
        output: A folder for the tables, figures and bootstrap study, if they are wanted. What an
            earlier run into it has fitted is not fitted again.
        cluster: Where to run, such as "slurm". By default this machine.
        cluster_options: That cluster's keys, such as ``{"jobs": 20}``.
        client: A Dask client, which takes the place of `cluster` and is left open.
        **options: Those of `hawkes-study calibrate`, with underscores for hyphens, such as
            ``symbol="IBM"``, ``window="all"`` or ``scales=3``.

    Returns:
        A `Calibration`. A file or day that failed is printed, and listed in its `failures`.

    Raises:
        InputError: If an option is not valid, or no day could be fitted.

    Example:
        The daily estimates of beta, with their robust standard errors::

            calibration = hs.calibrate("quotes.csv", output="calibration")
            calibration.estimates[["day", "beta", "se_beta"]]
    """
    settings = Settings.of(options)
    ModelChoice.of(settings)  # so that a wrong choice is reported before any file is read
    sources = sources_of(quotes)
    chosen = Connected(client) if client else named_cluster(cluster, cluster_options or {})
    if chosen and settings.workers:
        raise InputError("give either --workers or a cluster, whose own keys set its size")
    with Dispatcher(chosen or default_cluster(sources, settings.workers)) as dispatcher:
        days, failures = fit_sources(sources, settings, partial(load_or_run, dispatcher, output))
    if not any(day.fits for day in days):
        reasons = failures or [f"{day.key} is {day.warnings[0]}" for day in days]
        raise InputError("\n".join(reasons[:10]) or "there are no quote rows to read")
    for failure in failures:
        say(f"failed: {failure}")
    calibration = Calibration(days, settings, failures)
    if output is not None:
        calibration.write(output)
    return calibration


def load_or_run(
    dispatcher: Dispatcher, output: str | os.PathLike[str] | None, jobs: Sequence[Job]
) -> dict[Job, JobOutcome]:
    """Each job's outcome. With an output folder, finished jobs are loaded and new ones saved."""
    if output is None:
        return dict(dispatcher.outcomes(jobs))
    finished = FinishedJobs(output)
    outcomes = {job: outcome for job in jobs if (outcome := finished.load(job))}
    if outcomes:
        say(f"{len(outcomes):,} of {counted(len(jobs), 'file')} already fitted in {output}")
    for job, outcome in dispatcher.outcomes([job for job in jobs if job not in outcomes]):
        finished.save(job, outcome)
        outcomes[job] = outcome
    return outcomes


@dataclass(frozen=True)
class Calibration:
    """The result of `calibrate`: its fits, and tables of them.

    A *book* is the quotes of one symbol, on one exchange or the best of all exchanges.

    Attributes:
        days: An entry for each book and day, by book and then by date. Each has the main model's
            `fit`, all `fits` by model name, the `path` that was fitted, and its `warnings`.
        settings: The options that were used.
        failures: A message for each file or day that failed.
    """

    days: list[Day]  # by book, and then by date
    settings: Settings
    failures: list[str] = field(default_factory=list)  # of sources and of days

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A DataFrame with the main model's fit, in a row for each book and day.

        It has `day`, `symbol`, `exchange`, each parameter, its robust standard error
        ``se_<name>`` and its model-based one ``model_se_<name>``. Then come each coefficient's
        ratio to its decay rate, `events`, `log_likelihood`, `aic`, `bic`, `branching_ratio`,
        `residual_p_value` and `warnings`, among others. What the quotes do not determine is NaN.
        """
        rows = []
        for day in self.days:
            row: dict[str, object] = dict(day.labels)
            if day.fits:
                row |= reported_estimates(
                    day.choice.main, day.fit, day.robust_errors, day.resolution
                )
                row |= {
                    "events": day.events,
                    "duration": day.duration,
                    **day.scores[day.choice.name],
                }
                row |= {"residual_p_value": day.residual_p_value}
                row |= {"residual_draws": day.residual_draws, "tick": day.tick}
                row |= {"resolution": day.resolution}
            rows.append(row | {"events": day.events, "warnings": "; ".join(day.warnings)})
        fullest = max(rows, key=len)
        return pd.DataFrame(rows, columns=list(fullest))

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A DataFrame that compares the models, in a row for each book, day and `model`.

        It has the number of free `parameters`, `log_likelihood`, `aic` and `bic`. `delta_aic` and
        `delta_bic` are the gaps to that day's best model.
        """
        table = pd.DataFrame(
            {**day.labels, "model": name, "parameters": fit.free_parameters, **day.scores[name]}
            for day in self.days
            for name, fit in day.fits.items()
        )
        best = table.groupby(list(self.days[0].labels))[["aic", "bic"]].transform("min")
        return table.join((table[["aic", "bic"]] - best).add_prefix("delta_"))

    @cached_property
    def preparation(self) -> pd.DataFrame:
        """A DataFrame with the rows or seconds that each cleaning rule touched, by book and day."""
        return pd.DataFrame({**day.labels, **day.counts} for day in self.days).convert_dtypes()

    @cached_property
    def rolling(self) -> pd.DataFrame:
        """A DataFrame with the estimates of each window within a day, from `start` to `end`.

        It is empty without the option `rolling`.
        """
        tables = [(day, day.rolling.estimates) for day in self.days if day.rolling]
        return pd.DataFrame(
            {**day.labels, **row} for day, table in tables for row in table.to_dict("records")
        )

    @cached_property
    def jumps(self) -> pd.DataFrame:
        """A DataFrame with the jump sizes of each book, over all its days.

        For each event `type` and `size` in ticks, it has the `count` and `share` of such moves.
        The spread caps a narrowing move, and `probability` estimates the share without that cap.
        """
        tables = [
            jump_table([day.jumps for day in days]).assign(
                symbol=days[0].key.symbol, exchange=days[0].key.exchange
            )
            for days in self._books.values()
        ]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def studies(self) -> dict[str, dict[str, Any]]:
        """By file name, the config of a study that bootstraps each book's fits.

        A book with no fit that can be simulated has none.
        """
        studies = {
            f"study{suffix}.yaml": bootstrap_study(days) for suffix, days in self._books.items()
        }
        return {name: study for name, study in studies.items() if study}

    @property
    def study(self) -> dict[str, Any] | None:
        """The config for `run_study` that bootstraps the only book's fits, or else None."""
        return self.studies.get("study.yaml")

    @cached_property
    def _books(self) -> dict[str, list[Day]]:
        """The fitted days of each book, by the suffix that the book's files get."""
        fitted = [day for day in self.days if day.fits]
        books = [list(days) for _, days in groupby(fitted, lambda day: day.key.book)]
        return dict(zip(suffixes([days[0].key.book for days in books]), books, strict=True))

    def write(self, output: str | os.PathLike[str]) -> None:
        """Write the tables, figures, studies and `report.html` into the folder `output`.

        A file that you wrote or edited is never replaced.
        """
        from hawkes_study.calibration.page import calibration_page
        from hawkes_study.report.csv_files import as_csv
        from hawkes_study.report.document import write_page

        folder = OutputFolder(output)
        earlier = [f.name for f in folder.path.glob("*") if OPTIONAL_FILES.fullmatch(f.name)]
        tables = {
            "estimates": self.estimates,
            "comparison": self.comparison,
            "preparation": self.preparation,
            "jumps": self.jumps,
            "rolling": self.rolling,
        }
        with folder.drafts(replacing=earlier) as drafts:
            for name, table in tables.items():
                if len(table):
                    (drafts / f"{name}.csv").write_bytes(as_csv(table))
            for name, study in self.studies.items():
                write_study(study, drafts / name)
            self._draw(drafts)
        write_page(calibration_page(self, folder.places), folder)
        folder.write("summary.txt", f"{self.summary(folder.path)}\n".encode())

    def _draw(self, folder: Path) -> None:
        from hawkes_study.calibration import figures
        from hawkes_study.report.style import save

        for suffix, days in self._books.items():
            save(figures.plot_residuals(days), folder / f"residuals{suffix}")
            jumps = jump_table([day.jumps for day in days])
            save(figures.plot_jumps(jumps), folder / f"jumps{suffix}")
            if len(days) > 1:
                rows = self.estimates[[day.key.book == days[0].key.book for day in self.days]]
                save(figures.plot_estimates(rows), folder / f"estimates{suffix}")
        rolled = {str(day.key): day.rolling for day in self.days if day.rolling}
        for suffix, (title, rolling) in zip(suffixes(list(rolled)), rolled.items(), strict=True):
            save(figures.plot_rolling(rolling, title), folder / f"rolling{suffix}")

    def summary(self, folder: Path | None = None) -> str:
        """The text that `hawkes-study calibrate` prints: the main tables and the warnings.

        Args:
            folder: Where `write` has put the files. The text then ends with the next commands.
        """
        parts = [
            f"{title}\n{table.to_string(index_names=False, na_rep='', float_format=form.format)}"
            for title, table, form in self._summary_tables()
        ]
        parts.append("\n".join(self._notes()))
        if folder:
            parts.append(f"Results are in {folder}")
            for page in OutputFolder(folder).ours([PAGE])[:1]:
                parts[-1] += f": start with {page.name}"
            if studies := OutputFolder(folder).ours(self.studies):
                commands = "\n".join(command_line("run", study) for study in studies)
                parts[-1] += f". To bootstrap the fit, run:\n{commands}"
        return "\n\n".join(filter(None, parts))

    def _title(self, day: Day) -> str:
        one_book = self.days[0].key.book == self.days[-1].key.book
        return day.label if one_book else str(day.key)

    def _summary_tables(self) -> Iterator[tuple[str, pd.DataFrame, str]]:
        titles = [self._title(day) for day in self.days]
        fitted = [day for day in self.days if day.fits]
        names, shown = list(fitted[0].fit.params), self.estimates.set_axis(titles)
        counts = self.preparation.set_axis(titles).drop(columns=list(fitted[0].labels))
        counts = counts.astype(float)
        if self._needed_cleaning:
            title = "Rows read, and the rows or seconds that each cleaning rule touched"
            yield title, counts.loc[:, counts.any()], "{:.10g}"
        estimates = shown[[*names, "events"]].astype(object)
        for row, day in enumerate(self.days):
            for rate in day.too_fast:
                estimates.iat[row, names.index(rate)] = f">{1 / day.resolution:g}"
        tables = [("Estimates", estimates.infer_objects(), "{:.4g}")]
        for prefix, kind in [("se", "Robust"), ("model_se", "Model-based")]:
            errors = shown[[f"{prefix}_{name}" for name in names]].set_axis(names, axis=1)
            tables.append((f"{kind} standard errors", errors, "{:.3g}"))
        if any(day.too_fast for day in fitted):
            ratios = shown.filter(like="_over_").rename(columns=lambda n: n.replace("_over_", "/"))
            tables.append(("Ratios to the decay rates", ratios, "{:.3g}"))
        if len(titles) == 1 and len(names) > WIDEST_TABLE:  # too wide, so turn it on its side
            columns = {title: table.iloc[0][names] for title, table, _ in tables[:3]}
            title = f"{titles[0]}, {fitted[0].events:,} events"
            tables[:3] = [(title, pd.DataFrame(columns).infer_objects(), "{:.4g}")]
        yield from tables
        aic = self.comparison["delta_aic"].to_numpy().reshape(len(fitted), -1)
        table = pd.DataFrame(aic, [self._title(day) for day in fitted], list(fitted[0].fits))
        yield "AIC above the best model's", table, "{:.1f}"

    @property
    def _needed_cleaning(self) -> bool:
        return any(n for day in self.days for name, n in day.counts.items() if name != "rows")

    def _notes(self) -> Iterator[str]:
        if not self._needed_cleaning:
            yield f"No cleaning rule touched any of the {self.preparation['rows'].sum():,} rows."
        if len(self.rolling):
            yield from describe_windows(self.rolling, self.settings)
        if tested := [d.residual_p_value for d in self.days if not math.isnan(d.residual_p_value)]:
            level = self.settings.residual_test_level
            rejected = sum(p_value <= level for p_value in tested)
            share = f"{rejected} of {counted(len(tested), 'book' if self.settings.pool else 'day')}"
            yield f"The residuals reject the model at the {100 * level:.3g}% level on {share}."
        for day in self.days:
            if not day.failure:
                yield from (f"warning: {self._title(day)}: {text}." for text in day.warnings)
        yield from (f"failed: {failure}" for failure in self.failures)
        if left_out := [self._title(day) for day in self.days if not day.can_be_simulated]:
            which = "The bootstrap leaves out" if self.studies else "There is no bootstrap study of"
            yield f"{which} {', '.join(left_out)}: only a sound, stable fit can be simulated."


def suffixes(labels: list[str]) -> list[str]:
    """A suffix for the file names of each of these books or days. One alone needs none."""
    return [""] if len(labels) == 1 else [f"_{name}" for name in safe_names(labels)]
