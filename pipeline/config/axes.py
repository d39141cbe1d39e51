"""The values of one grid axis, and parameters given as multiples of others."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from hawkes_study.checks import InputError, number, one_of, positive, whole

MAX_CELLS = 100_000
# The axes whose values name a component, and the config's key that holds those definitions.
DEFINED_UNDER = {
    "fit_model": "models",
    "start": "starts",
    "around": "starts",
    "estimator": "estimators",
}

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
MULTIPLE = re.compile(rf"(?:({NUMBER})\*)?([A-Za-z_]\w*)(?:\*({NUMBER}))?(?:/({NUMBER}))?")
RANGE_KEYS = ("from", "to", "count", "scale")


def axis_values(name: str, given: Any) -> list[Any]:
    """A list, a single value, or a range such as {from: 1, to: 1000, count: 4, scale: log}."""
    if isinstance(given, Mapping) and not set(given).isdisjoint(RANGE_KEYS):
        return range_values(f"grid.{name}", given, name == "sample_size")
    values = given if isinstance(given, list) else [given]
    if not values or given is None:
        raise InputError(f"the grid is empty: grid.{name} needs at least one value")
    return values


def range_values(name: str, given: Mapping[str, Any], is_count: bool) -> list[float]:
    """The values of a range. With `is_count`, they are rounded to whole numbers."""
    for key in given:
        one_of(f"key of the range {name}", key, RANGE_KEYS)
    log = one_of(f"scale of {name}", given.get("scale", "linear"), ["linear", "log"]) == "log"
    low, high = ((positive if log else number)(f"{name}.{k}", given.get(k)) for k in ("from", "to"))
    count = whole(f"{name}.count", given.get("count"), high=MAX_CELLS)
    values = np.geomspace(low, high, count) if log else np.linspace(low, high, count)
    # Rounding makes 100.00000000000001 the same cell as 100.
    return [round(value) if is_count else float(f"{value:.12g}") for value in values]


def resolve_multiples(params: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Work out values such as `beta / 4` or `0.25 * beta`, and name the parameters they use."""
    resolved, used = dict(params), []
    for name, value in params.items():
        if not isinstance(value, str):
            continue
        match = MULTIPLE.fullmatch(value.replace(" ", ""))
        if not match or match[2] not in params or isinstance(params[match[2]], str):
            raise InputError(
                f"{name} = {value!r} must be a number, or a multiple such as 'beta / 4' of a "
                "parameter that is a number"
            )
        before, other, after, divisor = match.groups("1")
        product = float(before) * number(other, params[other]) * float(after)
        resolved[name] = product / positive(f"the divisor in {name}", float(divisor))
        used.append(other)
    return resolved, used


def mapping(name: str, value: Any) -> dict[str, Any]:
    """Return the value if it is a dict by name, and else raise `InputError`."""
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        raise InputError(f"{name} must map names (in quotes, if numbers) to values, not {value!r}")
    return value


def equalities(name: str, given: object) -> list[str]:
    """One equality or a list of them, as a list of texts."""
    texts = given if isinstance(given, list) else [given]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"{name} must be an equality such as xi = 0, or a list of them, not {given!r}"
        )
    return list(map(str, texts))
