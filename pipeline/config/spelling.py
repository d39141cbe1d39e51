"""Refuse YAML that is valid, but that would not mean what a person who typed it meant."""

import re
from collections.abc import Iterator

from yaml import MappingNode, Node, ScalarNode, SequenceNode

ADVICE = "write numbers with a decimal point and no thousands separator"
COUNT_KEYS = ("sample_size", "duration", "replications", "paths_per_task", "seed")
GROUPED = r"[1-9]\d{0,2}(?:[,.' \xa0\u202f’]\d{3})+(?:[.,]\d+)?"
SEPARATED = re.compile(rf"[-+]?(?:\d+,\d+(?:[eE][-+]?\d+)?|(?!\d+\.\d+$){GROUPED})")
TWO_NUMBERS = re.compile(r"\d{2,},[1-9]\d{3,}")  # such as [400,1600], with too many digits for one

Fault = tuple[Node, str]


def faults(node: Node, is_count: bool, visited: set[Node]) -> Iterator[Fault]:
    """Each suspect node under this one, with a message. `is_count` is True under `COUNT_KEYS`."""
    if node in visited:  # through an alias
        return
    visited.add(node)
    if isinstance(node, MappingNode):
        yield from mapping_faults(node)
        for key, value in node.value:
            yield from faults(key, False, visited)
            yield from faults(value, is_count or key.value in COUNT_KEYS, visited)
    elif isinstance(node, SequenceNode):
        yield from list_faults(node)
        for item in node.value:
            yield from faults(item, is_count, visited)
    elif isinstance(node, ScalarNode) and not node.style:
        yield from scalar_faults(node, is_count)


def scalar_faults(node: ScalarNode, is_count: bool) -> Iterator[Fault]:
    text, numeric = node.value, node.tag.endswith((":int", ":float"))
    if re.fullmatch(r"[-+]?0[\d_]+", text):
        yield node, f"YAML takes a leading 0 for octal: write {text} without it, or in quotes"
    elif numeric and ":" in text:
        yield node, f"YAML reads {text} in base 60: write a plain number, or put it in quotes"
    elif SEPARATED.fullmatch(text):
        yield node, f"{text} is not a number: {ADVICE}"
    elif is_count and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", text):
        yield node, f"{text} would be read as {float(text):g}: {ADVICE}"


def mapping_faults(node: MappingNode) -> Iterator[Fault]:
    """Repeated keys, and decimal commas: YAML reads {mu: 0,08} as mu = 0 and a key 08."""
    seen, before = set(), ""
    for key, value in node.value:
        if isinstance(key, ScalarNode):
            if node.flow_style and key.value[:1].isdigit() and value.value == "":
                yield key, f"the comma splits {before},{key.value} in two: {ADVICE}"
            if key.value in seen:
                yield key, f"the key {key.value} is given twice"
            seen.add(key.value)
        before = value.value if isinstance(value, ScalarNode) else ""


def list_faults(node: SequenceNode) -> Iterator[Fault]:
    """Commas that may be inside numbers: YAML reads [0,5, 1,5] as four numbers.

    A list with no space after any comma is let through.
    """
    runs: list[list[str]] = []  # items with only a comma between them
    end = None
    for item in node.value:
        if item.start_mark.index - 1 != end:
            runs.append([])
        runs[-1].append(item.value if isinstance(item, ScalarNode) and not item.style else "")
        end = item.end_mark.index
    for run in runs:
        text = ",".join(run)
        one_number = SEPARATED.fullmatch(text) and not TWO_NUMBERS.fullmatch(text)
        in_list = len(runs) == 1 and len(run) > 2
        if (len(run) > 1 and one_number and not in_list) or re.search(r"(?<![\w.])0,\d", text):
            yield node, f"{text} may be one number or a list: {ADVICE}, and a space after a comma"
