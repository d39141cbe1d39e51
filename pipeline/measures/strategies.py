"""Compare ways of fitting, on the paths that they share."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.measures.cells import positions_by_code
from hawkes_study.measures.fits import Fits, Results, fits_of
from hawkes_study.measures.performance import (
    count,
    mean,
    normal_quantile,
    paired,
    pooled_mean,
    relative_precision,
    share,
)
from hawkes_study.measures.verdicts import sign_test


def paired_table(results: Results, reference: int | None = None, **settings: float) -> pd.DataFrame:
    """Compare each cell with a reference cell, path by path.

    Cells are compared if they share their paths, clock, fitted model and restriction. Each
    difference is the cell's value less the reference's.

    Args:
        results: What `open_results` gives, or a selection of it.
        reference: The number of the reference cell. By default each group of cells has its own:
            the one that most often reaches the maximum, and then most often succeeds, without
            using the true values.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each cell but the references. It has `cell`, the axes,
        `reference`, the number of `pairs`, and the `wins` and `losses`, where only one of the two
        succeeded. `success_difference` has an interval from `difference_low` to `difference_high`,
        and McNemar's exact `p_value`. There are also `log_likelihood_difference`,
        `error_difference` and `seconds_difference`, each with its ``<measure>_mcse``.
    """
    fits = fits_of(results, **settings)
    scenarios = fits.cells.scenarios
    against = best_cell_positions(fits)[scenarios]
    if reference is not None:
        row = _row_of(fits, reference)
        against = np.where(scenarios == scenarios[row], row, np.arange(len(scenarios)))
    (ours,) = np.nonzero(against != np.arange(len(scenarios)))
    theirs = against[ours]

    both = fits.judged[ours] & fits.judged[theirs]
    gain = np.where(both, fits.succeeded[ours] * 1.0 - fits.succeeded[theirs], np.nan)
    pairs, wins, losses = both.sum(axis=1), (gain > 0).sum(axis=1), (gain < 0).sum(axis=1)
    columns = {"cell": fits.cells.numbers[ours], "reference": fits.cells.numbers[theirs]}
    table = pd.DataFrame(columns | {"pairs": pairs, "wins": wins, "losses": losses})
    table["success_difference"], table["success_difference_mcse"] = mean(gain)
    table["difference_low"], table["difference_high"] = _interval(wins, losses, pairs, fits)
    table["p_value"] = np.where(pairs > 0, sign_test(wins, losses), np.nan)
    for name in ("log_likelihood", "seconds"):
        values = fits.values(name)
        values[np.isinf(values) | (~fits.converged & (name != "seconds"))] = np.nan
        difference = values[ours] - values[theirs]
        table[f"n_{name}"] = count(difference)
        table[f"{name}_difference"], table[f"{name}_difference_mcse"] = mean(difference)
    errors = np.where(fits.converged, fits.relative_errors, np.nan)
    gaps = errors[ours] - errors[theirs]
    table["n_error"] = count(gaps)
    table["error_difference"], table["error_difference_mcse"] = mean(gaps)
    return fits.cells.labelled(table)


def _interval(wins: Integers, losses: Integers, pairs: Integers, fits: Fits) -> list[Floats]:
    """Bonett and Price's interval for paired proportions, which holds near 0 and 1 too."""
    size = np.where(pairs > 0, pairs + 2, np.nan)
    up, down = (wins + 1) / size, (losses + 1) / size
    half = normal_quantile(fits.confidence) * np.sqrt((up + down - (up - down) ** 2) / size)
    return [np.clip(up - down + side, -1, 1) for side in (-half, half)]


def paired_accuracy(results: Results, cell: int, reference: int) -> pd.DataFrame:
    """Compare two cells' estimates, over the paths on which both converged.

    Args:
        results: What `open_results` gives, or a selection of it.
        cell: The number of a cell.
        reference: The number of another, with the same paths and fitted model.

    Returns:
        A DataFrame with a row for each parameter and derived quantity. It has `parameter`, the
        number of `pairs`, `mean_difference` and `mse_difference` (the cell's less the
        reference's), and `relative_precision`. Each measure has its ``<measure>_mcse``.
    """
    fits = fits_of(results)
    rows = [_row_of(fits, cell), _row_of(fits, reference)]
    if np.ptp(fits.cells.paths[rows]) or len({id(fits.cells.models[row]) for row in rows}) > 1:
        raise InputError(f"cells {cell} and {reference} must share their paths and fitted model")
    ours, theirs = paired(*fits.by_parameter("estimate", rows))
    true = fits.true[rows[0], :, None]
    table = pd.DataFrame({"parameter": fits.names, "pairs": count(ours - theirs)})
    for name, measured in {
        "mean_difference": mean(ours - theirs),
        "mse_difference": mean((ours - true) ** 2 - (theirs - true) ** 2),
        "relative_precision": relative_precision(ours, theirs),
    }.items():
        table[name], table[f"{name}_mcse"] = measured
    return table[table["pairs"] > 0]


def best_cell_positions(fits: Fits) -> Integers:
    """Each scenario's best cell: the most often at the maximum, and then the most successful.

    A start that uses the true values is chosen only where there is no other.
    """
    reached = np.nan_to_num(share(fits.reached, fits.compared)[0])
    succeeded = np.nan_to_num(share(fits.succeeded, fits.judged)[0])
    waiting = ~fits.finished.any(axis=1)
    order = np.lexsort([-succeeded, -reached, fits.cells.uses_truth, waiting])
    return order[np.unique(fits.cells.scenarios[order], return_index=True)[1]]


def strategy_table(results: Results, over: Collection[str] = (), **settings: float) -> pd.DataFrame:
    """Compare the ways of fitting, each pooled over the scenarios in which it has a rival.

    A strategy is a start and an estimator, with their options. An estimator that ignores its start
    is one strategy, whose start is left blank. The Monte Carlo errors treat all fits to one path
    as one cluster.

    Args:
        results: What `open_results` gives, or a selection of it.
        over: Options to pool over as well, such as ``["beta0"]``.
        **settings: `success_threshold`, `confidence` and `tolerance`, as in `write_report`.

    Returns:
        A DataFrame with a row for each strategy. It has the strategy's first `cell` and its axes,
        the numbers of `cells` and `scenarios`, and the `worst_success_rate` of those cells. The
        measures are `success_rate`, `reached_maximum_rate`, `false_convergence_rate`, and the mean
        `evaluations`, `seconds` and `relative_error`. Each has its ``<measure>_mcse``.
    """
    fits = fits_of(results, **settings)
    cells, measured = fits.cells, strategy_measures(fits)
    rates = share(fits.succeeded, fits.judged)[0]
    records = []
    for rows in strategy_rows(fits, over):
        record = {
            "cell": cells.numbers[rows[0]],
            "cells": len(rows),
            "scenarios": len(set(cells.scenarios[rows])),
            "worst_success_rate": np.fmin.reduce(rates[rows]),
        }
        once = rows[np.unique(cells.fits[rows], return_index=True)[1]]  # cells may share a fit
        for name, (values, counted) in measured.items():
            keys = (name, f"{name}_mcse", f"n_{name.removesuffix('_rate')}")
            pooled = pooled_mean(values[once], counted[once], cells.paths[once])
            record |= zip(keys, pooled, strict=True)
        records.append(record)
    axes = [axis for axis in cells.strategy_axes if axis not in over]
    return (
        cells.labelled(pd.DataFrame(records), axes, effective=True) if records else pd.DataFrame()
    )


def strategy_rows(fits: Fits, over: Collection[str]) -> list[Integers]:
    """For each strategy, the positions of those of its cells that have a rival."""
    cells = fits.cells
    axes = [axis for axis in cells.strategy_axes if axis not in over]
    strategies = cells.groups(axes, effective=True)
    contested = pd.Series(strategies).groupby(cells.scenarios).transform("nunique").to_numpy() > 1
    return [
        rows[contested[rows]] for rows in positions_by_code(strategies) if contested[rows].any()
    ]


def strategy_measures(fits: Fits) -> dict[str, tuple[Floats | Flags, Flags]]:
    """For each measure, its value in each fit and the fits that count towards it."""
    return {
        "success_rate": (fits.succeeded, fits.judged),
        "reached_maximum_rate": (fits.reached, fits.compared),
        "false_convergence_rate": (~fits.reached, fits.compared & fits.converged),
        "evaluations": (fits.values("evaluations"), fits.fitted),
        "seconds": (fits.values("seconds"), fits.fitted),
        "relative_error": (fits.relative_errors, fits.converged & ~np.isnan(fits.relative_errors)),
    }


def _row_of(fits: Fits, cell: int) -> int:
    if cell not in fits.cells.numbers:
        raise InputError(f"these results have no cell {cell!r}")
    return int(np.flatnonzero(fits.cells.numbers == cell)[0])
