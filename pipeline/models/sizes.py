"""The size of a user's data, as a bootstrap must repeat it."""

from collections.abc import Mapping, Sized
from typing import TypeVar

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.models import contract

Drawn = TypeVar("Drawn")


def count_rows(model: object, data: object) -> int:
    """The common length of the data's columns. Single numbers among them are left aside."""
    lengths = {shape[0] for shape in _shapes(data) if shape}
    if len(lengths) != 1:
        raise contract.lacks(model, "count_observations(data), as its data have no one length")
    return lengths.pop()


def checked_alike(model: object, drawn: Drawn, data: object) -> Drawn:
    """Return `drawn` if it has the shapes of the data, and else raise `InputError`.

    Other shapes show that the length of the data is not the `size` that `simulate` takes.
    """
    if (ours := _shapes(drawn)) != (theirs := _shapes(data)):
        raise InputError(
            f"{contract.member(model, 'simulate')} gave the shapes {ours} for data with {theirs}: "
            "define count_observations(data) as the size that gives such data"
        )
    return drawn


def _shapes(data: object) -> list[tuple[int, ...]]:
    """The shape of each part of a tuple or a dict, or else that of the whole."""
    if isinstance(data, Mapping):
        parts = list(data.values())
    elif isinstance(data, tuple) and any(isinstance(part, Sized) for part in data):
        parts = list(data)
    else:
        parts = [data]
    return [_shape(part) for part in parts]


def _shape(part: object) -> tuple[int, ...]:
    if isinstance(part, str) or not isinstance(part, Sized):
        return ()
    try:
        return np.asarray(part).shape or (len(part),)
    except ValueError:  # its rows differ in length
        return (len(part),)
