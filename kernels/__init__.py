"""Compiled numerics: arrays and numbers in and out.

Modules load on first use, so that checking a config does not import numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hawkes_study.kernels import (
        bfgs,
        bid_ask,
        classical,
        design,
        jit,
        lanes,
        likelihood,
        profile,
        regressors,
    )

    __all__ = [
        "bfgs",
        "bid_ask",
        "classical",
        "design",
        "jit",
        "lanes",
        "likelihood",
        "profile",
        "regressors",
    ]
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
