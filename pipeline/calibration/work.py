"""The work of a calibration, cut into jobs that share nothing and give small results."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from hawkes_study.calibration.day import Day
from hawkes_study.calibration.fitting import fit_day, observed, paths_of
from hawkes_study.calibration.settings import Settings
from hawkes_study.checks import InputError, unknown
from hawkes_study.models.paths import Observed
from hawkes_study.quotes.prepare import prepare
from hawkes_study.quotes.read import read_days
from hawkes_study.quotes.rows import DayKey, Rows, joined
from hawkes_study.quotes.sources import Source


@dataclass(frozen=True, eq=False)
class Job:
    """Sources that one process reads and fits together.

    That is one source, or the several that a day is split over, or all of them if days are pooled.
    """

    sources: tuple[Source, ...]
    settings: Settings
    only: frozenset[DayKey] | None = None  # the days to fit, if not all
    keep_paths: bool = False  # otherwise a day reads its files again when asked for its path

    def __str__(self) -> str:
        return " and ".join(map(str, self.sources))

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)


@dataclass(frozen=True)
class JobOutcome:
    days: list[Day] = field(default_factory=list)
    names_seen: dict[str, list[str]] = field(default_factory=dict)  # symbols and exchanges, by role
    failure: str | None = None  # why the sources could not be read


def fit_sources(
    sources: Sequence[Source],
    settings: Settings,
    run: Callable[[Sequence[Job]], Mapping[Job, JobOutcome]],
) -> tuple[list[Day], list[str]]:
    """Every day of these sources, and a message for each source or day that failed.

    Args:
        sources: What to read.
        settings: How to read and fit it.
        run: Gives the outcome of each job, as `run_job` would.
    """

    def job(group: tuple[Source, ...], only: frozenset[DayKey] | None = None) -> Job:
        in_memory = not any(source.files for source in group)
        return Job(group, settings, only, keep_paths=in_memory or len(sources) == 1)

    def outcomes_of(jobs: list[Job]) -> list[JobOutcome]:
        done = run(jobs)
        return [replace(done[j], days=[with_path(day, j) for day in done[j].days]) for j in jobs]

    groups = [tuple(sources)] if settings.pool else [(source,) for source in sources]
    outcomes = outcomes_of(list(map(job, groups)))
    # Only now is it known which days run on from one source to another. They are fitted again.
    holders: dict[DayKey, tuple[Source, ...]] = {}
    for (source, *_), outcome in zip(groups, outcomes, strict=True):
        for day in outcome.days:
            holders[day.key] = (*holders.get(day.key, ()), source)
    split: dict[tuple[Source, ...], set[DayKey]] = {}
    for key, group in holders.items():
        if len(group) > 1:
            split.setdefault(group, set()).add(key)
    whole = outcomes_of([job(group, frozenset(keys)) for group, keys in split.items()])

    days = [day for outcome in outcomes for day in outcome.days if len(holders[day.key]) == 1]
    days = sorted(days + [day for outcome in whole for day in outcome.days], key=lambda d: d.key)
    failures = [outcome.failure for outcome in outcomes + whole if outcome.failure]
    failures += [f"{day.key}: {day.failure}" for day in days if day.failure]
    for role, names in settings.chosen.items():
        names_seen = sorted(
            {name for outcome in outcomes for name in outcome.names_seen.get(role, ())}
        )
        failures += [
            str(unknown(role, name, names_seen))
            for name in names
            if names_seen and name not in names_seen
        ]
    return days, failures


def run_job(job: Job) -> JobOutcome:
    """Read and fit the job's sources. A fault is returned as a failure, and never raised."""
    try:
        pieces, names_seen = read_pieces(job)
        days = [
            day_of(key, [pieces.pop(date) for date in dates], job)
            for key, dates in fitted_together(pieces, job.settings).items()
        ]
    except InputError as error:
        return JobOutcome(failure=str(error))
    except Exception as error:  # such as a MemoryError, which must not cost the other files
        return JobOutcome(failure=f"{job}: {type(error).__name__}: {error}")
    return JobOutcome(days, {role: sorted(names) for role, names in names_seen.items()})


def fitted_together(keys: Iterable[DayKey], settings: Settings) -> dict[DayKey, list[DayKey]]:
    """The days of each fit, by its key."""
    groups = groupby(sorted(keys), lambda key: key.book if settings.pool else key)
    return {
        own[0]._replace(date=" to ".join({own[0].date: 0, own[-1].date: 0})): own
        for own in (list(group) for _, group in groups)
    }


def day_of(key: DayKey, pieces: list[list[Rows]], job: Job) -> Day:
    """Fit one day, or the pooled days of a book. `pieces` has each day's rows from each source."""
    try:
        day, path = fit_day(key, list(map(joined, pieces)), job.settings)
    except InputError as error:
        return Day(key, warnings=[f"not fitted: {error}"], failure=str(error))
    return replace(day, get_path=partial(kept_path, path)) if job.keep_paths else day


def with_path(day: Day, job: Job) -> Day:
    """The day, with a way to read its path again if it has not kept it."""
    if day.get_path or day.failure:
        return day
    only_this = job if job.settings.pool else replace(job, only=frozenset([day.key]))
    return replace(day, get_path=partial(read_path, only_this, day.key, day.events))


def read_pieces(job: Job) -> tuple[dict[DayKey, list[Rows]], dict[str, set[str]]]:
    """Each day's rows from each of the job's sources, and all the symbols and exchanges seen."""
    pieces: dict[DayKey, list[Rows]] = {}
    names_seen: dict[str, set[str]] = {}
    for source in job.sources:
        days, names = read_days(source, job.settings)
        for role in names:
            names_seen.setdefault(role, set()).update(names[role])
        for key, rows in days.items():
            if job.only is None:
                pieces.setdefault(key, []).append(rows)
            elif key in job.only:  # a copy, which lets the rest of the source go
                pieces.setdefault(key, []).append(copy.deepcopy(rows))
    return pieces, names_seen


def kept_path(path: Observed | None) -> Observed | None:
    """Return the path. Unlike a lambda, a `partial` of this can be pickled."""
    return path


def read_path(job: Job, key: DayKey, events: int) -> Observed | None:
    pieces = read_pieces(job)[0]
    days = [joined(pieces[date]) for date in fitted_together(pieces, job.settings).get(key, ())]
    paths = paths_of([prepare(rows, job.settings)[0] for rows in days], days)
    if not days or sum(map(len, paths)) != events:
        raise InputError(f"{job} has changed since it was calibrated")
    return observed(paths)
