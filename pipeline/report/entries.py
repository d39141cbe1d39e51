"""Each measure's title, and its values as the entries of a table."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from hawkes_study.wording import (
    exact,
    number_with_error,
    percent,
    percent_with_error,
    significant,
    span,
)

Row = Mapping[Any, Any]

FLAG = " *"  # ends an entry that its table's note draws attention to
TITLES = {
    "std": "Std.",
    "mse": "MSE",
    "rmse": "RMSE",
    "relative_rmse": "Relative RMSE",
    "mad": "MAD",
    "mean_std_error": "Mean s.e.",
    "model_std_error": "Model s.e.",
    "std_error_relative_error": "Relative error of s.e.",
    "bias_eliminated_coverage": "Bias-eliminated coverage",
    "power": "Power to reject parameter = 0",
    "published_std": "Published std.",
    "n": "Fits",
    "success_rate": "Success",
    "worst_success_rate": "Lowest success",
    "published_success_rate": "Published success",
    "reached_maximum_rate": "At the maximum",
    "false_convergence_rate": "False convergence",
    "milliseconds": "ms a fit",
    "aic": "AIC",
    "bic": "BIC",
    "aic_win_rate": "Chosen by AIC",
    "bic_win_rate": "Chosen by BIC",
    "quantile_05": "5% quantile",
    "quantile_95": "95% quantile",
}
# A measure whose name ends in one of these is shown in percent.
SHARES = (
    "_rate",
    "coverage",
    "power",
    "relative_bias",
    "relative_rmse",
    "relative_error",
    "success_difference",
)
DIGITS = {"true": 4, "mean": 4, "median": 4, "published_mean": 4, "bias": 2, "aic": 6, "bic": 6}
MCSE = "_mcse"


def title(measure: str) -> str:
    if measure.endswith(MCSE):
        of = measure.removesuffix(MCSE)
        return f"MCSE of {TITLES.get(of, of.replace('_', ' '))}"
    return TITLES.get(measure, measure.replace("_", " ").capitalize())


def plain(table: pd.DataFrame, measure: str) -> list[str]:
    """A measure's values as text: counts in full, shares in percent, the rest to a few digits."""
    values = table[measure].tolist()
    if pd.api.types.is_integer_dtype(table[measure]):
        return list(map(exact, values))
    if measure.removesuffix(MCSE).endswith(SHARES):
        return list(map(percent, values))
    digits = 2 if measure.endswith(MCSE) else DIGITS.get(measure, 3)
    return [significant(value, digits) for value in values]


def with_errors(table: pd.DataFrame, measure: str) -> list[str]:
    """A measure's values as text, with their Monte Carlo errors if it has any."""
    if measure + MCSE not in table:
        return plain(table, measure)
    both = percent_with_error if measure.endswith(SHARES) else number_with_error
    return list(map(both, table[measure].tolist(), table[measure + MCSE].tolist()))


def entries_by_title(
    table: pd.DataFrame, *measures: str, errors: bool = True
) -> dict[str, list[str]]:
    """The entries of each of these measures that the table has, by the measure's title."""
    entries = with_errors if errors else plain
    return {title(name): entries(table, name) for name in measures if name in table}


def flagged(entries: list[str], flags: Any) -> list[str]:
    """The entries, with a * after each one whose flag is set."""
    return [entry + FLAG * bool(flag) for entry, flag in zip(entries, flags, strict=True)]


def value_with_error(row: Row, measure: str) -> str:
    """One row's value of a measure with its Monte Carlo error, for a sentence."""
    both = percent_with_error if measure.endswith(SHARES) else number_with_error
    return both(row[measure], row[measure + MCSE])


def range_with_error(table: pd.DataFrame, measure: str) -> str:
    """Such as "4.0% to 6.2% ± 1.1%": the lowest and highest share, and the largest error."""
    return f"{range_of(table[measure])} ± {percent(table[measure + MCSE].max())}"


def range_of(values: "pd.Series[float]", text: Callable[[float], str] = percent) -> str:
    return span(text(values.min()), text(values.max()))


def records(table: pd.DataFrame) -> Iterator[Row]:
    return iter(table.to_dict("records"))


def row_with_highest(table: pd.DataFrame, score: "pd.Series[float]") -> Row:
    return next(records(table.loc[[score.idxmax()]]))
