"""The files that a report may consist of. Importing this loads no plotting library."""

PAGE = "report.html"
# Each table of measures, and what it has a row for.
CSV_TABLES = {
    "table": "cell and parameter: bias, spread and coverage",
    "convergence": "cell: how its fits ended, and what they cost",
    "strategies": "way of fitting, over all scenarios",
    "paired": "cell, against the best one on the same paths",
    "slopes": "parameter: the slope of log RMSE against log size",
    "selection": "cell: AIC, BIC and the residual test",
    "tests": "cell, test and method: the rejection rate",
    "intervals": "cell, parameter and method: coverage and length",
    "statistics": "cell and statistic: its mean, spread and quantiles",
}
VERSION1_FIGURES = ("convergence", "cost", "standardised", "coverage", "rmse")
FIGURES = (*VERSION1_FIGURES, "errors", "published", "selection", "power", "intervals", "clock")


def _files(tables: tuple[str, ...], figures: tuple[str, ...]) -> tuple[str, ...]:
    return (
        *(f"{name}.csv" for name in tables),
        *(f"{name}.{kind}" for name in figures for kind in ("png", "pdf")),
        *("table.md", "table.tex", PAGE),
    )


OUTPUTS = _files(tuple(CSV_TABLES), FIGURES)
VERSION1_OUTPUTS = _files(
    ("table", "convergence", "strategies", "paired", "slopes", "selection"), VERSION1_FIGURES
)
