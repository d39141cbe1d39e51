"""Refuse a config that is small as text, but huge once its aliases or references are expanded."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from yaml import MappingNode, Node, SequenceNode

from hawkes_study.checks import InputError

Item = TypeVar("Item")
Place = tuple[tuple[str, ...], Any]  # the keys that lead to a value, and the value

MAX_REPEATED = 100_000  # values that aliases or references may add
MAX_BYTES = 20_000_000  # of a file
REFERENCE = re.compile(r"(?:\$\{|oc\.[\w.]+:)\s*['\"]?(\.*)([\w.\[\]-]+)")


def check_aliases(root: Node, file: object) -> None:
    """Raise `InputError` if a YAML file's aliases form a cycle, or expand to too much."""

    def inside(node: Node) -> Iterable[Node]:
        if isinstance(node, MappingNode):
            return [part for pair in node.value for part in pair]
        return node.value if isinstance(node, SequenceNode) else []

    _check(root, inside, id, f"the aliases in {file}")


def check_references(config: object) -> None:
    """The same for references written ${like.this}, in a config of plain dicts and lists."""

    def inside(place: Place) -> Iterator[Place]:
        keys, value = place
        yield from (((*keys, key), item) for key, item in _items(value).items())
        for dots, name in REFERENCE.findall(value) if isinstance(value, str) else ():
            path = (*(keys[: -len(dots)] if dots else ()), *re.findall(r"[^.\[\]]+", name))
            found = config
            for key in path:
                found = _items(found).get(key)
            yield path, found

    root: Place = (), config
    _check(root, inside, lambda place: place[0], "the config's ${references}")


def _items(value: object) -> dict[str, object]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def _check(
    root: Item, inside: Callable[[Item], Iterable[Item]], name: Callable[[Item], object], what: str
) -> None:
    """Count the values that the tree would have once expanded, visiting each named item once."""
    sizes: dict[object, int | None] = {}

    def size(item: Item) -> int:
        if name(item) not in sizes:
            sizes[name(item)] = None
            sizes[name(item)] = 1 + sum(map(size, inside(item)))
        if (known := sizes[name(item)]) is None:
            raise InputError(f"{what} refer to themselves")
        return known

    if size(root) > len(sizes) + MAX_REPEATED:
        raise InputError(f"{what} repeat more than {MAX_REPEATED:,} values")
