"""Numbers and labels from a column, whether it is typed or text."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute as pc

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Floats, Integers

Column = Any  # a pyarrow array, chunked or not

MISSING = ["", ".", "na", "n/a", "#n/a", "nan", "null", "none"]
SPACERS = "'’ \xa0\u202f"  # between thousands, whatever the decimal mark
MARKS = {"point": (".", f",{SPACERS}"), "comma": (",", f".{SPACERS}")}  # decimals, thousands
NUMBER = r"^[-+]?((\d+|[1-9]\d{{0,2}}([{1}]\d{{3}})+)([{0}]\d*)?|[{0}]\d+)([eE][-+]?\d+)?$"


class RowError(InputError):
    """A fault at one index of a column. `locate_errors` turns that into the user's row number."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = int(index)


def floats(column: Column, name: str, decimal: str | None) -> Floats:
    """The column's numbers, with NaN for a missing one. `decimal` is "point", "comma" or None."""
    if decimal != "comma" or not is_text(column):
        with suppress(pa.ArrowInvalid):
            return to_numpy(pc.cast(column, pa.float64(), safe=False))
    return to_numpy(pc.cast(with_decimal_point(column, name, decimal), pa.float64()))


def with_decimal_point(column: Column, name: str, decimal: str | None) -> Column:
    """The column's numbers as text with a decimal point, and no thousands separator.

    Raises `RowError` unless the whole column can be read in exactly one way.
    """
    text = pc.utf8_trim_whitespace(column)
    text = pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), None, text)
    misfits = {
        marks: first_true(pc.invert(pc.match_substring_regex(text, NUMBER.format(*marks))))
        for marks in ([MARKS[decimal]] if decimal else MARKS.values())
    }
    readings = [
        pc.replace_substring(pc.replace_substring_regex(text, f"[{thousands}]", ""), mark, ".")
        for (mark, thousands), misfit in misfits.items()
        if misfit is None
    ]
    if not readings:
        index = max(misfit or 0 for misfit in misfits.values())
        raise RowError(index, f"the {name} {text[index].as_py()!r} is not a number like the others")
    if (doubt := first_true(pc.not_equal(readings[0], readings[-1]))) is not None:
        raise RowError(
            doubt,
            f"the {name} {text[doubt].as_py()!r} may have decimals or thousands: "
            "give --decimal point or --decimal comma",
        )
    return readings[0]


def labels(column: Column, capitals: bool = False) -> tuple[Integers, list[str]]:
    """Each row's place in a sorted list of the values that occur, as text without padding."""
    column = pc.dictionary_encode(decoded(column) if column.null_count else column, "encode")
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    places = to_numpy(column.indices)
    occurs = np.bincount(places, minlength=len(column.dictionary)) > 0
    values = column.dictionary.filter(occurs).cast(pa.string()).to_pylist()
    written = [(value or "").strip() for value in values]
    renumbered = np.zeros(len(occurs), np.int32)
    names, renumbered[occurs] = np.unique(
        [text.upper() for text in written] if capitals else written, return_inverse=True
    )
    return renumbered.take(places), names.tolist()


def is_blank(column: Column) -> Column:
    if not is_text(column):
        return pc.is_null(column, nan_is_null=True)
    return pc.fill_null(pc.or_(pc.equal(column, ""), pc.ascii_is_space(column)), True)


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def decoded(column: Column) -> Column:
    """The column, with a categorical one turned into its values."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def first_true(flags: Column) -> int | None:
    index: int = pc.index(flags, True).as_py()
    return index if index >= 0 else None


def to_numpy(column: Column) -> NDArray[Any]:
    values: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return values
