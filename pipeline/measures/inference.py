"""The size and power of tests, the coverage of intervals, and users' own statistics."""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.measures.convergence import rate_columns
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import count, mean, median
from hawkes_study.store.catalogue import Record
from hawkes_study.store.read import study_of
from hawkes_study.store.variables import STATUS, Status, array_name


def rejection_table(results: Results, **settings: float) -> pd.DataFrame:
    """How often each of a study's `tests` rejects, at the level 1 - `confidence`.

    That rate is the test's size where its hypothesis is true, and its power where it is false.
    Every converged fit counts. One that gave no p-value does not reject.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell, test and method, or an empty one if there are no
        tests. It has `cell`, the axes, `test`, `hypothesis`, `method`, `null_is_true`, `level`,
        the number of fits `n`, those with `no_result`, and `rejection_rate`. That rate has its
        `rejection_rate_mcse`, and a Wilson interval from `rejection_low` to `rejection_high`.
    """
    fits = fits_of(results, **settings)
    level, tables = fits.test_level, []
    for name, about, counted in _statistics(fits, "test"):
        p_values = np.where(counted, fits.stored(name), np.nan)
        columns = {
            "cell": fits.cells.numbers,
            **{key: about[key] for key in ("test", "hypothesis", "method")},
            "null_is_true": [spec.get("holds", {}).get(about["test"]) for spec in fits.cells.specs],
            "level": level,
            "replications": fits.finished.sum(axis=1),
            "n": counted.sum(axis=1),
            "no_result": counted.sum(axis=1) - count(p_values),
            **rate_columns("rejection", p_values <= level, counted, fits.confidence),
        }
        tables.append(pd.DataFrame(columns).query("n > 0"))
    return _joined(fits, tables)


def rejections(fits: Fits, test: str, method: str) -> Floats:
    """[cell, replication]: 1 where the test rejects, 0 where not, and NaN where it was not made."""
    for name, about, counted in _statistics(fits, "test"):
        if (about["test"], about["method"]) == (test, method):
            return np.where(counted, fits.stored(name) <= fits.test_level, np.nan)
    return np.full(fits.status.shape, np.nan)


def interval_table(results: Results, **settings: float) -> pd.DataFrame:
    """The coverage and length of each kind of a study's `intervals`.

    Every converged fit counts, and one that gave no interval does not cover. Lengths are over the
    intervals that are finite. The intervals keep the level at which the study computed them.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell, parameter or derived quantity, and method, or an
        empty one if there are no intervals. It has `cell`, the axes, `parameter`, `method`,
        `confidence`, `true`, the counts `n`, `no_result` and `infinite`, and the measures
        `coverage`, `mean_length` and `median_length`, each with its ``<measure>_mcse``.
    """
    fits, tables = fits_of(results, **settings), []
    for name, about, counted in _statistics(fits, "interval"):
        for rows in fits.slabs() if f"{name}.lower" in fits.results else ():
            lower, upper = (fits.by_parameter(end, rows, name) for end in ("lower", "upper"))
            true, trials = fits.true[rows], np.broadcast_to(counted[rows, None], lower.shape)
            given = trials & ~np.isnan(lower) & ~np.isnan(upper)
            covers = (lower <= true[..., None]) & (true[..., None] <= upper)
            is_finite = given & np.isfinite(lower) & np.isfinite(upper)
            lengths = np.subtract(upper, lower, out=np.full(lower.shape, np.nan), where=is_finite)
            rates = rate_columns(
                "coverage", covers, trials & ~np.isnan(true[..., None]), fits.confidence
            )
            columns = {
                "cell": fits.cells.numbers[rows, None],
                "parameter": np.array(fits.names, object),
                "method": about["method"],
                "confidence": about["level"],
                "true": true,
                "replications": fits.finished[rows].sum(axis=1, keepdims=True),
                "n": trials.sum(axis=2),
                "no_result": (trials & ~given).sum(axis=2),
                "infinite": (given & ~is_finite).sum(axis=2),
                **{key.replace("_rate", ""): values for key, values in rates.items()},
                **dict(zip(["mean_length", "mean_length_mcse"], mean(lengths), strict=True)),
                **dict(zip(["median_length", "median_length_mcse"], median(lengths), strict=True)),
            }
            present = given.any(axis=2)
            tables.append(
                pd.DataFrame(
                    {k: np.broadcast_to(v, true.shape)[present] for k, v in columns.items()}
                )
            )
    return _joined(fits, tables)


def interval_statistic(fits: Fits, method: str) -> tuple[str, Flags]:
    """The name under which this method's intervals are stored, and the fits that attempted one."""
    return next(
        (n, c) for n, about, c in _statistics(fits, "interval") if about["method"] == method
    )


def statistic_table(results: Results, **settings: float) -> pd.DataFrame:
    """A summary of a study's own `statistics`, over their finite values.

    Args:
        results: What `open_results` gives, or a selection of it.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell and each number that a statistic returns, or an empty
        one if there are no statistics. It has `cell`, the axes, `statistic`, the counts `n` and
        `no_result`, `mean`, `mean_mcse`, `std`, `quantile_05`, `median` and `quantile_95`.
    """
    fits, tables = fits_of(results, **settings), []
    for name, _, counted in _statistics(fits, "own"):
        for variable in (str(v) for v in fits.results if str(v).partition(".")[0] == name):
            stored = fits.stored(variable)
            values = np.where(counted & np.isfinite(stored), stored, np.nan)
            average, error = mean(values)
            with warnings.catch_warnings(action="ignore"):  # for a cell with no values
                low, middle, high = np.nanquantile(values, [0.05, 0.5, 0.95], axis=1)
            columns = {
                "cell": fits.cells.numbers,
                "statistic": variable,
                "replications": fits.finished.sum(axis=1),
                "n": count(values),
                "no_result": counted.sum(axis=1) - count(values),
                "mean": average,
                "mean_mcse": error,
                "std": error * np.sqrt(count(values)),
                "quantile_05": low,
                "median": middle,
                "quantile_95": high,
            }
            tables.append(pd.DataFrame(columns))
    return _joined(fits, tables)


def _statistics(fits: Fits, kind: str) -> Iterator[tuple[str, Record, Flags]]:
    """For each statistic of this kind: its name, its description, and the fits that tried it."""
    for name, about in study_of(fits.results).get("about", {}).items():
        if about["kind"] == kind and (status := array_name(name, STATUS)) in fits.results:
            attempted = np.isin(fits.results[status].values, [Status.CONVERGED, Status.ERROR])
            yield name, about, attempted & fits.converged


def _joined(fits: Fits, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The tables as one, in the order of the cells and with their axes."""
    if not (filled := [table for table in tables if len(table)]):
        return pd.DataFrame()
    return fits.cells.labelled(
        pd.concat(filled, ignore_index=True).sort_values("cell", kind="stable")
    )
