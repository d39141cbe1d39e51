"""Checks of what users give. Each error names the value and the rule."""

import difflib
import math
import re
from collections.abc import Collection
from numbers import Real
from typing import cast

NUMBERS = (float, int, Real)  # the first two are only there for speed
MAX_SUGGESTIONS = 4


class InputError(ValueError):
    """A fault in what the user gave, with a message that says how to mend it.

    The command line prints the message without a traceback.
    """


class NoMaximumError(InputError):
    """The data are valid, but their likelihood has no maximum, as when they are too few.

    A study counts the replication as not converged.
    """


def unknown(kind: str, name: object, valid: Collection[str]) -> InputError:
    """The error for a name that is not one of `valid`. `kind` says what it should have named."""
    # With several scales or bins, a parameter such as beta gives way to beta_1, beta_2 and so on.
    numbered = re.compile(rf"{re.escape(str(name))}(_\d+|_bin\d+)+", re.IGNORECASE)
    near = list(filter(numbered.fullmatch, valid))[:MAX_SUGGESTIONS]
    near = near or difflib.get_close_matches(str(name).lower(), list(valid), n=1)
    hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    listed = ", ".join(list(valid)[:40]) + (", ..." if len(valid) > 40 else "")
    return InputError(f"unknown {kind} {name!r}.{hint} Valid: {listed or 'none'}")


def one_of(kind: str, name: object, valid: Collection[str]) -> str:
    """Return `name` if it is one of `valid`, and else raise an `InputError` that lists them."""
    if not isinstance(name, str) or name not in valid:
        raise unknown(kind, name, valid)
    return name


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float from `low` to `high`, or raise `InputError`."""
    if isinstance(value, bool) or not isinstance(value, NUMBERS) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    if not low <= float(value) <= high:
        rule = f"at least {low:,.15g}" if value < low else f"at most {high:,.15g}"
        raise InputError(f"{name} must be {rule}, not {value}")
    return float(value)


def positive(name: str, value: object, high: float = math.inf) -> float:
    """Return `value` as a finite float above 0 and up to `high`, or raise `InputError`."""
    result = number(name, value, high=high)
    if result <= 0:
        raise InputError(f"{name} must be positive, not {value}")
    return result


def whole(name: str, value: object, low: int = 1, high: float = math.inf) -> int:
    """Return `value` as an int from `low` to `high`, or raise `InputError`. 1e3 will do."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise InputError(f"{name} must be a whole number, not {value!r}")
    number(name, value, low, high)
    return int(cast(float, value))
