"""What both a start and an estimator may offer. A plain function can, through its attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from hawkes_study.models.model import Model


@runtime_checkable
class ChecksModel(Protocol):
    def check(self, model: Model, /) -> None:
        """Raise `InputError` if the model does not suit. A study asks before any work."""


@runtime_checkable
class Prepares(Protocol):
    def prepare(self) -> None:
        """Import or compile, so that this does not count as fitting time."""
