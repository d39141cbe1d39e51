"""Select cells by the values of their axes, and keep those axes in data frames."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import xarray as xr
from xarray import IndexSelResult

from hawkes_study.kernels.arrays import Flags

Data = TypeVar("Data", xr.Dataset, xr.DataArray)


def with_axes_index(results: xr.Dataset, axes: Sequence[str]) -> xr.Dataset:
    """The results, with a `sel` that takes these coordinates on `cell`."""
    return _keeping_axes(results.set_xindex(axes, AxesIndex))


class AxesIndex(xr.Index):
    """One index over all axes, so that `sel` takes any of them together.

    Unlike a MultiIndex, it leaves `cell` its numbers, allows NaN, and never drops the dimension.
    """

    def __init__(self, axes: pd.DataFrame, dim: Hashable = "cell") -> None:
        self._axes, self._dim = axes, dim

    @classmethod
    def from_variables(
        cls, variables: Mapping[Any, xr.Variable], *, options: Mapping[str, Any]
    ) -> Self:
        return cls(pd.DataFrame({name: variable.values for name, variable in variables.items()}))

    @classmethod
    def concat(cls, indexes: Any, dim: Hashable, positions: Any = None) -> Self:
        axes = pd.concat([index._axes for index in indexes], ignore_index=True)
        if positions is not None:
            axes = axes.iloc[np.argsort(np.concatenate(positions))]
        return cls(axes, dim)

    def create_variables(self, variables: Mapping[Any, xr.Variable] | None = None) -> Any:
        return {name: xr.Variable(self._dim, axis.to_numpy()) for name, axis in self._axes.items()}

    def isel(self, indexers: Mapping[Any, Any]) -> Self | None:
        rows = indexers[self._dim]
        if isinstance(rows, slice):
            return type(self)(self._axes.iloc[rows], self._dim)
        along_cell = np.ndim(rows) == 1 and getattr(rows, "dims", (self._dim,)) == (self._dim,)
        return type(self)(self._axes.iloc[np.asarray(rows)], self._dim) if along_cell else None

    def rename(self, name_dict: Mapping[Any, Any], dims_dict: Mapping[Any, Any]) -> Self:
        return type(self)(self._axes.rename(columns=name_dict), dims_dict.get(self._dim, self._dim))

    def equals(self, other: xr.Index, *, exclude: frozenset[Hashable] | None = None) -> bool:
        return isinstance(other, AxesIndex) and self._axes.reset_index(drop=True).equals(
            other._axes.reset_index(drop=True)
        )

    def sel(self, labels: dict[Any, Any]) -> IndexSelResult:
        chosen = np.all([self._matches(name, label) for name, label in labels.items()], axis=0)
        if not chosen.any():
            wanted = (f"{name} = {label!r}" for name, label in labels.items())
            held = (f"{name} takes {self._axes[name].unique().tolist()[:30]}" for name in labels)
            raise KeyError(f"no cell has {' and '.join(wanted)}: {'; '.join(held)}")
        return IndexSelResult({self._dim: np.flatnonzero(chosen)})

    def _matches(self, name: str, label: Any) -> Flags:
        """A label is a value, a list of values or a slice. None stands for 'does not apply'."""
        axis = self._axes[name]
        if isinstance(label, slice):
            low = -np.inf if label.start is None else label.start
            return axis.between(low, np.inf if label.stop is None else label.stop).to_numpy()
        wanted = pd.Series(np.atleast_1d(np.asarray(label, object)), dtype=object)
        absent = (axis.isna() | (axis == "")) & bool(wanted.isna().any())
        return np.asarray(axis.isin(wanted.dropna().tolist()) | absent)


class Results(xr.Dataset):  # type: ignore[no-untyped-call]
    """xarray leaves every coordinate with an index out of a data frame. This keeps the axes."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        return _keeping_axes(super().__getitem__(key))

    def where(self, *arguments: Any, **options: Any) -> Any:
        return _keeping_axes(super().where(*arguments, **options))

    def to_dataframe(self, *arguments: Any, **options: Any) -> pd.DataFrame:
        return xr.Dataset.to_dataframe(_without_index(self), *arguments, **options)


class ResultArray(xr.DataArray):  # type: ignore[no-untyped-call]
    """A variable of `Results`."""

    __slots__ = ()

    def where(self, *arguments: Any, **options: Any) -> Any:
        return _keeping_axes(super().where(*arguments, **options))

    def to_dataframe(self, *arguments: Any, **options: Any) -> pd.DataFrame:
        return xr.DataArray.to_dataframe(_without_index(self), *arguments, **options)


def _keeping_axes(data: Data) -> Data:
    """xarray keeps a subclass through selections, arithmetic and reductions, but not elsewhere."""
    data.__class__ = Results if isinstance(data, xr.Dataset) else ResultArray
    return data


def _without_index(data: Data) -> Data:
    return data.drop_indexes([k for k, v in data.xindexes.items() if isinstance(v, AxesIndex)])
