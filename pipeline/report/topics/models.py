"""Can the data tell the fitted models apart, and how far does a wrong one mislead?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hawkes_study.measures.verdicts import Duel, beyond_error, critical_value
from hawkes_study.report.analysis import Analysis, of_cells
from hawkes_study.report.design import simulated_model
from hawkes_study.report.document import MAX_ROWS, Picture, Section, capped_table
from hawkes_study.report.entries import (
    Row,
    entries_by_title,
    flagged,
    plain,
    range_with_error,
    records,
    row_with_highest,
    value_with_error,
    with_errors,
)
from hawkes_study.report.figures.rows import selection_columns
from hawkes_study.report.formats import TextTable
from hawkes_study.report.labels import PARAMETER
from hawkes_study.report.layout import listing
from hawkes_study.report.misspecified import (
    compared_models,
    estimates_beside_simulated,
    headline_estimates,
    of_wrong_models,
    same_named,
)
from hawkes_study.report.topics import BEYOND_ERROR, BIAS_TARGET, RATE_TARGET, Topic, need
from hawkes_study.wording import exact, level, listed

MODEL_AXES = ("fit_model", "restriction")
MAX_CONTESTS = 3  # with a sentence each


def topic(analysis: Analysis) -> Topic | None:
    if (best := compared_models(analysis)).empty:
        return None
    table = analysis.without_repeats(analysis.selection).query("n > 0")
    headlines = [
        *_choices(analysis, best, "bic"),
        *_wrong_model_findings(analysis),
        *_residuals(analysis, best),
    ]
    wrong = of_wrong_models(analysis, estimates_beside_simulated(analysis))
    details, pictures = [], []
    if not best["aic_win_rate"].equals(best["bic_win_rate"]):
        details = list(_choices(analysis, best, "aic"))
    if (len(best) > 1 or len(wrong)) and selection_columns(analysis)[1]:
        caption = (
            "What each fitted model makes of the paths. Lines are "
            f"{level(analysis.fits.confidence)} intervals of Monte Carlo error."
        )
        pictures = [Picture("selection", caption)]
    section = Section(
        "Fitted models",
        headlines + details,
        pictures=pictures,
        tables=[_selection_table(analysis, table), *_estimate_tables(analysis, wrong)],
        sources=["selection.csv", "table.csv"],
    )
    needs = need("shares chosen by BIC", best, "bic_win_rate", RATE_TARGET)
    needs += need("relative biases", wrong, "relative_bias", BIAS_TARGET)
    needs += need("rejection rates of the residual test", best, "rejection_rate", RATE_TARGET)
    return Topic(section, len(headlines), needs)


def _name(analysis: Analysis, row: Row) -> str:
    """Such as "the true bid-ask model", or "the model with restriction = no_reset"."""
    label, is_true = analysis.label, row["cell"] in analysis.well_specified
    model, restriction = (label(row["cell"], {axis} & set(label.axes)) for axis in MODEL_AXES)
    return f"the {'true ' * is_true}{model or 'model'}" + f" with {restriction}" * bool(restriction)


def _scenario_axes(analysis: Analysis, table: pd.DataFrame) -> list[str]:
    """The axes that tell apart the paths of the table's cells."""
    return analysis.label.axes_that_differ(
        table["cell"], set(analysis.cells.scenario_axes) - set(MODEL_AXES)
    )


def _for(scenario: str, text: str) -> str:
    return f"For {scenario}, {text}" if scenario else text[0].upper() + text[1:]


def _choices(analysis: Analysis, table: pd.DataFrame, criterion: str) -> Iterator[str]:
    """A sentence for each contest or, if they are many, one that counts their outcomes."""
    contests = [
        rivals for _, rivals in table.query("n_win > 0").groupby("contest") if len(rivals) > 1
    ]
    outcomes = [_leaders(rivals, f"{criterion}_win_rate") for rivals in contests]
    true = set(analysis.well_specified)
    right = sum(len(leaders) == 1 and leaders[0]["cell"] in true for leaders in outcomes)
    if right == len(contests) > 1:
        winners = pd.DataFrame([leaders[0] for leaders in outcomes])
        yield (
            f"In all {right:,} comparisons, {criterion.upper()} chooses the true model, on "
            f"{range_with_error(winners, f'{criterion}_win_rate')} of paths."
        )
        return
    if len(contests) > MAX_CONTESTS:
        ties = sum(len(leaders) > 1 for leaders in outcomes)
        yield (
            f"In {len(contests):,} comparisons, {criterion.upper()} prefers a true model in "
            f"{right:,} and a wrong one in {len(contests) - ties - right:,}. The other {ties:,} "
            "are ties."
        )
        return
    for rivals, leaders in zip(contests, outcomes, strict=True):
        scenario = analysis.label(leaders[0]["cell"], _scenario_axes(analysis, table))
        yield _for(scenario, _choice(analysis, rivals, leaders, criterion))


def _leaders(rivals: pd.DataFrame, rate: str) -> list[Row]:
    """The model that is chosen most often, and those that chance does not separate from it."""
    rows = list(records(rivals.sort_values(rate, ascending=False, kind="stable")))
    wins = [round(row[rate] * row["n_win"]) for row in rows]
    return [row for row, own in zip(rows, wins, strict=True) if not Duel(wins[0], own).is_won]


def _choice(analysis: Analysis, rivals: pd.DataFrame, leaders: list[Row], criterion: str) -> str:
    rate, paths = f"{criterion}_win_rate", leaders[0]["n_win"]
    names = [_name(analysis, row) for row in leaders]
    if len(leaders) > 1:
        counts = " to ".join(f"{round(row[rate] * paths):,}" for row in leaders)
        text = (
            f"{criterion.upper()} gives a tie between {listed(names)}. Of {paths:,} paths, they "
            f"win {counts}, and chance can explain that: the first one's share is "
            f"{value_with_error(leaders[0], rate)}."
        )
    else:
        text = (
            f"{criterion.upper()} chooses {names[0]} on {value_with_error(leaders[0], rate)} of "
            f"{paths:,} paths."
        )
    for row in records(of_cells(rivals, analysis.well_specified).head(1)):
        if not any(leader["cell"] in analysis.well_specified for leader in leaders):
            text += f" It chooses {_name(analysis, row)} on {value_with_error(row, rate)}."
    if of_cells(rivals, analysis.well_specified).empty:
        text += f" None of them is the true one, {simulated_model(analysis)}."
    return text


def _wrong_model_findings(analysis: Analysis) -> Iterator[str]:
    """For each headline quantity, a sentence on the wrong model that is furthest off."""
    table = of_wrong_models(analysis, headline_estimates(analysis)).dropna(subset="mean_mcse")
    scenarios = analysis.label.of_cells(table["cell"], _scenario_axes(analysis, table))
    keys = ["parameter", "scenario"] if len(set(scenarios)) <= MAX_CONTESTS else ["parameter"]
    for _, rows in table.assign(scenario=scenarios).groupby(keys, sort=False):
        row = row_with_highest(rows, rows["distance"])
        model = _name(analysis, row) + (", the furthest off," if len(rows) > 1 else "")
        text = (
            f"{model} puts {row['parameter']} at {value_with_error(row, 'mean')} on average, where "
            f"{_simulated(analysis, row)}."
        )
        noise = critical_value(len(rows), row["n"]) * row["mean_mcse"]
        if any(abs(row["mean"] - value) <= noise for value in row["simulated"]):
            text += " That is within Monte Carlo error."
        yield _for(row["scenario"], text)


def _simulated(analysis: Analysis, row: Row) -> str:
    """What the row's estimate should be compared with."""
    if np.isfinite(row["true"]):
        bias = value_with_error(row, "relative_bias" if row["true"] else "bias")
        return f"its true value is {row['true']:.4g}: a bias of {bias}"
    truth = analysis.cells.specs[analysis.cells.positions([row["cell"]])[0]]["truth"]
    values = [f"{name} = {exact(truth[name])}" for name in same_named(row["parameter"], truth)]
    return f"the paths have {listed(values, len(values))}"


def _residuals(analysis: Analysis, every: pd.DataFrame) -> Iterator[str]:
    """A sentence on the residual test, in the cells with enough draws for it ever to reject."""
    if (table := every[(every["n_rejection"] + 1) * analysis.fits.test_level >= 1]).empty:
        return
    models = table.groupby(np.array([_name(analysis, row) for row in records(table)]), sort=False)
    rates = listed(
        (f"{name!s} on {range_with_error(rows, 'rejection_rate')}" for name, rows in models), 6
    )
    nominal = level(analysis.fits.test_level)
    yield f"At the {nominal} level, the residual test rejects {rates} of paths."


def _selection_table(analysis: Analysis, every: pd.DataFrame) -> TextTable:
    table = every.sort_values("contest", kind="stable").head(MAX_ROWS)
    is_true = table["cell"].isin(analysis.well_specified)
    entries = {"True model": ["yes" if true else "no" for true in is_true]}
    entries["Parameters"] = list(map(exact, table["parameters"]))
    if table["contest"].nunique() > 1:
        entries["Group"] = list(map(str, pd.factorize(table["contest"])[0] + 1))
    entries |= entries_by_title(table, "aic_win_rate", "bic_win_rate")
    entries["BIC above the lowest"] = with_errors(table, "bic_excess")
    entries["Residuals rejected"] = with_errors(table, "rejection_rate")
    entries["Fits"] = plain(table, "n")
    note = (
        "A model is chosen on a path if its criterion is the lowest there. Models compare only "
        "within a group that has the same paths, way of fitting and event types."
    )
    frame = listing(analysis.label, analysis.label.keys(table), entries)
    return capped_table(frame, "Model selection", note, len(every))


def _estimate_tables(analysis: Analysis, every: pd.DataFrame) -> Iterator[TextTable]:
    if (table := every.sort_values("true", key=pd.Series.isna, kind="stable").head(MAX_ROWS)).empty:
        return
    entries = {"Simulated with": ["; ".join(f"{x:.4g}" for x in own) for own in table["simulated"]]}
    entries |= entries_by_title(table, "mean") | entries_by_title(table, "std", errors=False)
    entries |= entries_by_title(table, "bias", "relative_bias", "coverage")
    is_biased = beyond_error(table["bias"], table["bias_mcse"], table["n"])
    entries["Bias"] = flagged(entries["Bias"], is_biased)
    keys = analysis.label.keys(table).assign(**{PARAMETER: table["parameter"]})
    note = (
        "Only a quantity that both models define has a true value, and so a bias. Other parameters "
        "stand beside the simulated model's of the same name, which may mean something else. "
        f"{BEYOND_ERROR}"
    )
    frame = listing(analysis.label, keys, entries)
    yield capped_table(frame, "What the wrong models estimate", note, len(every))
