"""What a study shows, in sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hawkes_study.measures.accuracy import replications_needed
from hawkes_study.measures.convergence import FAILURES
from hawkes_study.measures.performance import normal_quantile
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.labels import DAGGER_NOTE, METHODS, RATES, counted, figure, level, percent
from hawkes_study.report.tables import Row, rate, records
from hawkes_study.store.read import study_of
from hawkes_study.terminal import number_ranges

TARGET_ERROR = 0.01  # of a rate
MAX_CONTESTS = 4


def scope(analysis: Analysis) -> list[str]:
    """Which replications the outputs cover, where that is not all that was asked for or stored."""
    cells, replications = analysis.fits.status.shape
    stored = analysis.results.attrs.get("stored", [cells, replications])
    notes = []
    if (finished := analysis.fits.finished.sum()) < cells * replications:
        notes.append(
            f"The study is unfinished: {finished:,} of {cells * replications:,} replications are "
            "done, and every measure is over those."
        )
    if [cells, replications] != list(stored):
        notes.append(
            f"This covers {counted(cells, 'cell')} ({number_ranges(analysis.cells.numbers)}) at "
            f"{counted(replications, 'replication')}. With earlier runs, the store holds "
            f"{counted(stored[0], 'cell')} of up to {stored[1]:,}."
        )
    return notes


def table_notes(analysis: Analysis) -> list[str]:
    measures = (
        f"Study {study_of(analysis.results)['name']}. Measures are over the fits that converged. "
        "MCSE is the Monte Carlo standard error, Std. the empirical standard deviation, and Model "
        "s.e. the root mean square of the fits' standard errors. Coverage is that of "
        f"{level(analysis.fits.confidence)} Wald intervals."
    )
    published = ["Published values are from Lee and Seo (arXiv:2201.10173)."]
    return [
        measures,
        *published * ("published_mean" in analysis.accuracy),
        *[DAGGER_NOTE] * bool(analysis.cells.uses_truth.any()),
        *scope(analysis),
    ]


def failures(analysis: Analysis) -> str:
    table = analysis.convergence
    failed = table["failed"].sum()
    text = f"{failed:,} of {table['replications'].sum():,} replications failed"
    if not failed:
        return f"{text}."
    counts = [f"{k.replace('_', ' ')}: {table[k].sum():,}" for k in FAILURES if table[k].any()]
    return f"{text} ({'; '.join(counts)})."


def findings(analysis: Analysis) -> list[str]:
    parts = (
        _tests,
        _intervals,
        _advice,
        _success,
        _optimisers,
        _accuracy,
        _slopes,
        _selection,
        _precision,
    )
    return [sentence for part in parts for sentence in part(analysis)]


def _tests(analysis: Analysis) -> Iterator[str]:
    if len(table := analysis.tests):
        for hypothesis, rows in table[table["null_is_true"].eq(True)].groupby("hypothesis"):
            yield (
                f"Where {hypothesis!s} is true, a test at the {level(rows['level'].iloc[0])} level "
                f"rejects it in {_by_method(rows, 'rejection_rate')}."
            )


def _intervals(analysis: Analysis) -> Iterator[str]:
    if len(analysis.intervals) and len(table := analysis.intervals.dropna(subset="coverage")):
        yield (
            f"Over all cells and parameters, {level(table['confidence'].iloc[0])} intervals cover "
            f"{_by_method(table, 'coverage')}."
        )


def _by_method(table: pd.DataFrame, column: str) -> str:
    """Such as "4.0% to 6.0% by Wald; 5.0% by bootstrap"."""
    spans = {
        METHODS[str(method)]: dict.fromkeys([percent(rates.min()), percent(rates.max())])
        for method, rates in table.groupby("method", sort=False)[column]
    }
    return "; ".join(f"{' to '.join(ends)} by {method}" for method, ends in spans.items())


def _advice(analysis: Analysis) -> Iterator[str]:
    """The fastest strategy that is as good as any in reaching the maximum, and then in success."""
    if (table := analysis.strategies).empty:
        return
    table = table[~table["cell"].isin(analysis.cells.numbers[analysis.cells.uses_truth])]
    tied = table = table[table["scenarios"] == table["scenarios"].max()].dropna(subset="seconds")
    stems = [stem for stem in ("reached_maximum", "success") if table[f"{stem}_rate"].any()]
    if len(table) < 2 or not stems:
        return
    for stem in stems:
        tied = _near_best(tied, f"{stem}_rate", analysis.fits.confidence)
    row = _extreme(tied, -tied["seconds"])
    rates = (
        f"{RATES[s]} {percent(row[f'{s}_rate'])} of {row[f'n_{s}']:,}"
        for s in stems
        if row[f"n_{s}"]
    )
    standing = (
        f"{len(tied)} are best within Monte Carlo error, and it is the fastest of those"
        if len(tied) > 1
        else "it is the best by more than Monte Carlo error"
    )
    yield (
        f"Recommended: {analysis.strategy(row['cell'])} ({', '.join(rates)}, "
        f"{figure(1000 * row['seconds'], 2)} ms a fit). Of {len(table)} strategies that need no "
        f"true values, {standing}."
    )


def _near_best(table: pd.DataFrame, key: str, confidence: float) -> pd.DataFrame:
    """A strategy without that rate, as one that claims no maximum, is not judged by it."""
    rates, errors = table[key].fillna(0), table[f"{key}_mcse"].fillna(0)
    margin = normal_quantile(confidence) * np.hypot(errors, errors.iloc[int(rates.argmax())])
    return table[rates.ge(rates.max() - margin) | table[key].isna()]


def _success(analysis: Analysis) -> Iterator[str]:
    table = analysis.convergence.dropna(subset="success_rate")
    if table.empty:
        return
    worst, best = _extreme(table, -table["success_rate"]), table["success_rate"].max()
    if worst["success_rate"] == best:
        yield f"The success rate is {percent(best)} in every cell that has one."
    else:
        yield (
            f"The success rate is {percent(best)} at best, and {rate('success')(worst)} at "
            f"worst, in {_place(analysis, worst)}."
        )


def _optimisers(analysis: Analysis) -> Iterator[str]:
    fits, table = analysis.fits, analysis.convergence
    claimed = fits.compared & fits.converged
    if false := (claimed & ~fits.reached).sum():
        worst = _extreme(table, table["false_convergence_rate"])
        yield (
            f"{false:,} of {claimed.sum():,} fits that claimed convergence stopped more than "
            f"{fits.tolerance:g} below their path's maximum log-likelihood: most often, "
            f"{percent(worst['false_convergence_rate'])}, in {_place(analysis, worst)}."
        )
    if above := table["above_maximum"].sum():
        yield (
            f"{counted(above, 'fit')} ended above the exact estimator's maximum, outside the "
            "parameters' bounds. Those at a peak nearby count as having reached it, and the "
            f"{(~fits.reached & (fits.shortfall < 0)).sum():,} others do not."
        )


def _accuracy(analysis: Analysis) -> Iterator[str]:
    table = analysis.leading_accuracy
    among = "" if analysis.paired.empty else "In each scenario's best cell: "
    if table["relative_bias"].notna().any():
        row = _extreme(table, table["relative_bias"].abs())
        yield _capitalised(
            f"{among}the largest relative bias is {percent(row['relative_bias'])} (MCSE "
            f"{percent(row['relative_bias_mcse'])}), for {row['parameter']} in "
            f"{_place(analysis, row)}."
        )
    if analysis.intervals.empty and len(table := table.dropna(subset="coverage")):
        nominal = analysis.fits.confidence
        noise = normal_quantile(0.95) * np.sqrt(nominal * (1 - nominal) / table["n_intervals"])
        low, high = map(percent, table["coverage"].agg(["min", "max"]))
        apart = ((table["coverage"] - nominal).abs() > noise).sum()
        yield _capitalised(
            f"{among}{level(nominal)} intervals cover the truth in {low} to {high} of fits. "
            f"Coverage differs from {level(nominal)} at the 5% level in {apart:,} of "
            f"{len(table):,} cases, where chance would give about {0.05 * len(table):.1f}."
        )


def _slopes(analysis: Analysis) -> Iterator[str]:
    if len(table := analysis.slopes):
        holding = ((table["slope_low"] <= -0.5) & (table["slope_high"] >= -0.5)).sum()
        yield (
            f"The slope of log RMSE against log size is between {table['slope'].min():.2f} and "
            f"{table['slope'].max():.2f}. Of {counted(len(table), 'interval')}, {holding:,} "
            "contain the asymptotic -0.5."
        )


def _selection(analysis: Analysis) -> Iterator[str]:
    if analysis.selection.empty:
        return
    contests = analysis.selection.query("n_win > 0").groupby("contest")
    for _, rivals in list(contests)[:MAX_CONTESTS]:
        row = _extreme(rivals, rivals["bic_win_rate"])
        yield (
            f"Of {len(rivals)} comparable models, BIC prefers {_place(analysis, row)} on "
            f"{percent(row['bic_win_rate'])} of {row['n_win']:,} shared paths, and AIC on "
            f"{percent(row['aic_win_rate'])}."
        )


def _precision(analysis: Analysis) -> Iterator[str]:
    table = analysis.convergence.dropna(subset="success_rate")
    if len(table) and (row := _extreme(table, table["success_rate_mcse"]))["success_rate_mcse"]:
        needed = replications_needed(table, "success_rate", TARGET_ERROR).max()
        yield (
            "The largest Monte Carlo error of a success rate is "
            f"{percent(row['success_rate_mcse'])}. An error of {percent(TARGET_ERROR)} in every "
            f"cell takes about {needed:,.0f} replications."
        )


def _extreme(table: pd.DataFrame, score: "pd.Series[float]") -> Row:
    return next(records(table.loc[[score.idxmax()]]))


def _place(analysis: Analysis, row: Row) -> str:
    return f"cell {row['cell']} ({analysis.label(row['cell'])})"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
