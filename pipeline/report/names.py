"""The files that a report may consist of. Importing this loads no plotting library."""

OPTIONAL_TABLES = (
    "paired",
    "strategies",
    "slopes",
    "selection",
    "tests",
    "intervals",
    "statistics",
)
FIGURES = ("convergence", "cost", "standardised", "coverage", "rmse", "power", "intervals", "clock")
OUTPUTS = (
    *(f"{name}.csv" for name in ("table", "convergence", *OPTIONAL_TABLES)),
    *(f"{name}.{kind}" for name in FIGURES for kind in ("png", "pdf")),
    *("table.md", "table.tex", "report.html"),
)
