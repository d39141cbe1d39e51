"""Write every estimate for other programs."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, Final

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.checks import one_of
from hawkes_study.measures.cells import AXIS_PREFIX
from hawkes_study.measures.estimates import estimates_table
from hawkes_study.outputs import OutputFolder
from hawkes_study.report.csv_files import as_csv

# R's rsimsum refuses to group by a column with one of these names, so such an axis gets a prefix.
RSIMSUM_NAMES = ("stat", "est", "mcse", "lower", "upper")
STATA_UNICODE: Final = 118  # the format of Stata 14 and later


def export(results: xr.Dataset, file: Path, derived: bool = False) -> tuple[Path, int]:
    """Write `estimates_table` in the format that the file's ending names.

    Returns:
        The file, which is NAME.new.EXT if NAME is the user's own, and its number of rows.
    """
    write = WRITERS[one_of("file ending", file.suffix.lower(), WRITERS)]
    table = estimates_table(results, derived)
    with io.BytesIO() as content:
        write(table.rename(columns={name: AXIS_PREFIX + name for name in RSIMSUM_NAMES}), content)
        return OutputFolder(file.parent).write(file.name, content.getvalue()), len(table)


def _write_csv(table: pd.DataFrame, stream: BinaryIO) -> None:
    stream.write(as_csv(table, rounded=False))


def _write_parquet(table: pd.DataFrame, stream: BinaryIO) -> None:
    table.to_parquet(stream, index=False)


def _write_stata(table: pd.DataFrame, stream: BinaryIO) -> None:
    """Stata has no infinity, and no dot in a name. pandas mends other names, and says so."""
    table = table.replace([np.inf, -np.inf], np.nan).rename(
        columns=lambda name: re.sub(r"\W", "_", name)
    )
    table.to_stata(stream, write_index=False, version=STATA_UNICODE)


WRITERS: dict[str, Callable[[pd.DataFrame, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".dta": _write_stata,
}
