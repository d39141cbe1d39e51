"""Checks of what the baselines are given."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study import InputError, Model
from hawkes_study.checks import positive, whole
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import MAX_EVENTS, Params, Seed
from hawkes_study.models.paths import column


def checked_draw(
    model: Model, params: Params, size: int, seed: Seed
) -> tuple[int, np.random.Generator]:
    """The size and the random stream of a simulation, once its arguments are checked."""
    model.check(params)
    if not isinstance(seed, np.random.Generator | None):
        seed = whole("seed", seed, low=0)
    return whole("sample_size", size, high=MAX_EVENTS), np.random.default_rng(seed)


def require_positive(params: Params, names: Iterable[str]) -> None:
    for name in names:
        positive(name, params[name])


def observations(name: str, values: ArrayLike) -> Floats:
    """`values` as a non-empty vector of finite numbers."""
    if not len(array := column(name, values)):
        raise InputError(f"{name} is empty")
    return array.astype(float, copy=False)


def whole_numbers(
    name: str, values: ArrayLike, low: float = -np.inf, high: float = np.inf
) -> Floats:
    array = observations(name, values)
    if (bad := (array != array.round()) | (array < low) | (array > high)).any():
        i = int(bad.argmax())
        whole(f"{name}[{i}]", array[i].item(), low, high)  # type: ignore[arg-type]
    return array


def pair(data: object, first: str, second: str) -> tuple[ArrayLike, ArrayLike]:
    """The two arrays of the data, which have a row for each observation."""
    if not isinstance(data, tuple) or len(data) != 2:
        raise InputError(f"the data must be a tuple ({first}, {second}), not {type(data).__name__}")
    if (rows := np.shape(data[0])[:1]) != np.shape(data[1])[:1]:
        raise InputError(
            f"{first} and {second} must be equally long, not {rows} and {np.shape(data[1])[:1]}"
        )
    return data
