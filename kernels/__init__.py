"""Compiled numerics: arrays and numbers in and out.

The modules in __init__.pyi load on first use, so that checking a config does not import numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
