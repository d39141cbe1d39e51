"""Tables of numbers as CSV. pyarrow writes them, since pandas takes ten times as long."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hawkes_study.kernels.arrays import Floats
from hawkes_study.report.typeset import NUMBER

DIGITS = 12  # significant ones: few enough to hide rounding errors, as in 0.30000000000000004
EXACT_POWERS = 22  # 10**22 is the highest power of ten that a float holds exactly


def as_csv(table: pd.DataFrame, rounded: bool = True) -> bytes:
    """The table as CSV, without its index. With `rounded`, floats have `DIGITS` digits.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    arrays, needs_quotes = [], False
    for _, column in table.items():
        if column.dtype.kind == "f":
            values = column.to_numpy(float, na_value=np.nan)
            arrays.append(pa.array(_rounded(values) if rounded else values, from_pandas=True))
        elif column.dtype.kind in "iu":
            arrays.append(pa.array(column))
        else:
            places, distinct = pd.factorize(column)
            texts = [_not_a_formula(str(value)) for value in distinct]
            needs_quotes |= bool(re.search('[",\r\n]', "".join(texts)))
            arrays.append(pa.array(texts, pa.string()).take(pa.array(places, mask=places < 0)))
    header, content = io.StringIO(), io.BytesIO()
    csv.writer(header, lineterminator="\n").writerow(
        _not_a_formula(str(name)) for name in table.columns
    )
    content.write(header.getvalue().encode())
    quoting = "needed" if needs_quotes else "none"  # "needed" quotes all text
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
    pyarrow.csv.write_csv(pa.table(arrays, list(map(str, table.columns))), content, options)
    return content.getvalue()


def _rounded(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        decimals = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0**decimals
        is_exact = (decimals >= 0) & (decimals <= EXACT_POWERS)
        return np.where(is_exact, np.round(values * scale) / scale, values)


def _not_a_formula(text: str) -> str:
    return f"'{text}" if re.match(r"\s*[-=+@]", text) and not NUMBER.fullmatch(text) else text
