"""Do the tests hold their level, and how much power do they have?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hawkes_study.measures.inference import rejections
from hawkes_study.measures.performance import error_if_unanimous, pooled_mean
from hawkes_study.measures.verdicts import Duel, off_nominal
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import Picture, Section, capped_table
from hawkes_study.report.entries import (
    flagged,
    range_with_error,
    records,
    row_with_highest,
    value_with_error,
    with_errors,
)
from hawkes_study.report.formats import TextTable
from hawkes_study.report.labels import METHOD, METHODS
from hawkes_study.report.layout import crossed, stacked
from hawkes_study.report.topics import NOMINAL_TARGET, RATE_TARGET, Topic, need, which_cell
from hawkes_study.wording import counted, exact, level, listed, percentage_points, span, verb

GOOD_POWER = 0.8
KIND = ":hypothesis is"


def topic(analysis: Analysis) -> Topic | None:
    if (table := analysis.without_repeats(analysis.tests)).empty:
        return None
    is_size, is_power = table["null_is_true"].eq(True), table["null_is_true"].eq(False)
    sizes, nominal = table["rejection_rate"].where(is_size), analysis.fits.test_level
    table = table.assign(
        is_size=is_size, is_power=is_power, is_off=off_nominal(sizes, table["n"], nominal)
    )
    tests = [rows for _, rows in table.groupby("test", sort=False)]
    findings = [text for rows in tests for text in _size(analysis, rows)]
    findings += [text for rows in tests for text in (*_power(analysis, rows), *_unknown(rows))]
    caption = (
        f"How often each test rejects, with {level(analysis.fits.confidence)} intervals. Where the "
        "hypothesis is true, it should meet the grey line."
    )
    section = Section(
        "Tests",
        findings,
        pictures=[Picture("power", caption)] * bool(analysis.power_curves),
        tables=[_table(analysis, rows) for rows in tests],
        sources=["tests.csv"],
    )
    needs = need("sizes of tests", table[is_size], "rejection_rate", NOMINAL_TARGET)
    needs += need("powers of tests", table[~is_size], "rejection_rate", RATE_TARGET)
    return Topic(section, len(findings), needs)


def _pooled_sizes(analysis: Analysis, sizes: pd.DataFrame) -> pd.DataFrame:
    """By method, its rejection rate wherever the hypothesis is true. Each path counts once."""
    is_plain = sizes["cell"].isin(np.intersect1d(analysis.best_cells, analysis.well_specified))
    sizes = sizes[is_plain] if is_plain.any() else sizes
    paths = analysis.cells.paths[analysis.cells.positions(sizes["cell"])]
    rows = sizes.assign(paths=paths, hits=(sizes["rejection_rate"] * sizes["n"]).round())
    once = rows.drop_duplicates(["method", "paths"])
    table = once.assign(scenarios=1).groupby("method", sort=False)[["hits", "n", "scenarios"]].sum()
    rates, nominal = table["hits"] / table["n"], analysis.fits.test_level
    errors = np.sqrt(rates * (1 - rates) / table["n"])
    errors = errors.where(errors > 0, error_if_unanimous(table["n"]))
    sides = np.sign(rates - nominal) * off_nominal(rates, table["n"], nominal)
    return table.assign(rejection_rate=rates, rejection_rate_mcse=errors, side=sides).reset_index()


def _size(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    """A sentence on whether each method of one test holds its level."""
    if (table := every[every["is_size"]]).empty:
        return
    nominal, pooled, parts = analysis.fits.test_level, _pooled_sizes(analysis, table), []
    verdicts = [
        (0, "hold", "the {} level"),
        (1, "reject", "more than {}"),
        (-1, "reject", "less than {}"),
    ]
    for side, action, words in verdicts:
        if len(rows := pooled[pooled["side"] == side]):
            methods = listed(rows["method"].map(METHODS))
            rates = range_with_error(rows, "rejection_rate")
            if (scenarios := rows["scenarios"].max()) > 1:
                rates += f", pooled over {scenarios:,} scenarios"
            parts.append(
                f"{methods} {verb(len(rows), action)} {words.format(level(nominal))} ({rates})"
            )
    text = f"Where {table['hypothesis'].iloc[0]} is true, {'; '.join(parts)}."
    if table["cell"].nunique() > 1 and len(off := table[table["is_off"]]):
        row = row_with_highest(off, (off["rejection_rate"] - nominal).abs())
        text += (
            f" Of {table['cell'].nunique():,} cells, the furthest off has "
            f"{METHODS[row['method']]} at "
            f"{value_with_error(row, 'rejection_rate')}{which_cell(analysis, row, table)}."
        )
    yield text


def _power(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    """A sentence on the most powerful method of one test.

    A method that rejects a true hypothesis too often is passed over, since that buys it power.
    """
    if (table := every[every["is_power"]]).empty:
        return
    pooled = _pooled_sizes(analysis, every[every["is_size"]])
    fair = table[~table["method"].isin(pooled.loc[pooled["side"] > 0, "method"])]
    rates = (fair if len(fair) else table).groupby("method", sort=False)["rejection_rate"].mean()
    best, *rivals = rates.sort_values(ascending=False, kind="stable").index
    own = table[table["method"] == best]
    text = f"Where {own['hypothesis'].iloc[0]} is false, {METHODS[best]} {_reach(analysis, own)}."
    yield f"{text} It {_against_rivals(analysis, own, rivals)}." if rivals else text


def _against_rivals(analysis: Analysis, own: pd.DataFrame, rivals: list[str]) -> str:
    """Which methods the one in these rows beats, by how much, and which it ties with."""
    test, rows = own["test"].iloc[0], analysis.cells.positions(own["cell"])
    ours = rejections(analysis.fits, test, own["method"].iloc[0])[rows]
    paths, beaten, tied = analysis.cells.paths[rows], [], []
    for rival in rivals:
        gaps = ours - rejections(analysis.fits, test, rival)[rows]
        if Duel.of(gaps, paths).is_won:
            gap, error, _ = pooled_mean(gaps, ~np.isnan(gaps), paths)
            beaten.append(f"{METHODS[rival]} by {percentage_points(gap, error)}")
        else:
            tied.append(METHODS[rival])
    verdicts = []
    if beaten:
        verdicts.append(f"beats {listed(beaten)}" + " on average" * (len(rows) > 1))
    if tied:
        verdicts.append(f"ties with {listed(tied)}")
    return ", and ".join(verdicts)


def _reach(analysis: Analysis, rows: pd.DataFrame) -> str:
    """Where on its one power curve the test has good power, or else the range of its power."""
    hypothesis = rows["hypothesis"].iloc[0]
    curves = [curve for curve in analysis.power_curves if curve.hypothesis == hypothesis]
    if len(curves) == 1:
        along = rows.assign(x=rows["cell"].map(analysis.cells.truths[curves[0].parameter]))
        if len(good := along[along["rejection_rate"] >= GOOD_POWER]) not in (0, len(along)):
            row = row_with_highest(good, -good["rejection_rate"])
            at = f"{curves[0].parameter} = {exact(row['x'])}"
            power = value_with_error(row, "rejection_rate")
            return f"passes {level(GOOD_POWER)} power at {at} ({power})"
    ends = rows.iloc[np.unique([rows["rejection_rate"].argmin(), rows["rejection_rate"].argmax()])]
    rates = [
        value_with_error(row, "rejection_rate")
        for row in records(ends.sort_values("rejection_rate"))
    ]
    return f"has a power of {span(rates[0], rates[-1])}"


def _unknown(every: pd.DataFrame) -> Iterator[str]:
    """A sentence on the cells that fit a wrong model, where the hypothesis has no truth value."""
    if len(table := every[~every["is_size"] & ~every["is_power"]]):
        hypothesis, rates = table["hypothesis"].iloc[0], range_with_error(table, "rejection_rate")
        yield f"Under a wrong model, the test of {hypothesis} rejects on {rates} of paths."


def _table(analysis: Analysis, table: pd.DataFrame) -> TextTable:
    keys = analysis.label.keys(table)
    kinds = np.select([table["is_size"], table["is_power"]], ["true", "false"], "undefined")
    entries = {"": flagged(with_errors(table, "rejection_rate"), table["is_off"])}
    keys[KIND] = kinds
    long = stacked(keys.assign(**{METHOD: table["method"]}), entries)
    frame = crossed(analysis.label, long, list(keys.columns), [METHOD])
    nominal = level(analysis.fits.test_level)
    note = (
        "The rate is the test's size where the hypothesis is true, and its power where it is "
        f"false. * marks a size that differs from {nominal} beyond Monte Carlo error."
    )
    if silent := table["no_result"].sum():
        note += f" {counted(silent, 'test')} gave no p-value, which counts as not rejecting."
    caption = f"Rejections of {table['hypothesis'].iloc[0]} at the {nominal} level"
    return capped_table(frame, caption, note)
