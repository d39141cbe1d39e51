"""Short, stable names for plain data."""

import hashlib
import json
from collections.abc import Mapping


def digest(*parts: object) -> str:
    """32 hexadecimal digits that are equal for equal JSON data.

    Seeds and cell ids are made from it, so the way it is computed must never change.
    """
    text = json.dumps(_canonical(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _canonical(value: object) -> object:
    """400.0 becomes 400, and keys become text."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, Mapping):
        return {str(key): _canonical(item) for key, item in value.items()}
    return [_canonical(item) for item in value] if isinstance(value, list | tuple) else value
