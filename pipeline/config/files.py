"""Users' YAML files, checked before a library expands them."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from omegaconf import DictConfig, OmegaConf
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from hawkes_study.checks import InputError
from hawkes_study.config.limits import MAX_BYTES, check_aliases
from hawkes_study.config.overrides import NAME_AXIS, TEXT_KEY
from hawkes_study.config.spelling import faults


def read_file(file: Path) -> DictConfig:
    """Read a user's YAML file, and refuse one that would not mean what it seems to.

    A path or a name is taken as typed, even if it looks like a number.
    """
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is larger than the {MAX_BYTES:,} bytes that a config may have")
    with file.open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(stream, 1):
            if re.search(r"^[ -]*\xa0|^[^#]*[:,]\xa0", line):
                raise InputError(f"{file}, line {number}: replace the no-break space with a space")
        stream.seek(0)
        root = yaml.compose(stream, yaml.SafeLoader)
    if root is None:
        raise InputError(f"{file} is empty")
    if not isinstance(root, MappingNode):
        raise InputError(f"{file} must hold keys and values")
    check_aliases(root, file)
    for name in _names(root, "cluster" if file.parent.name == "cluster" else ""):
        if not name.tag.endswith(":null"):
            name.tag, name.style = "tag:yaml.org,2002:str", "'"
    for node, message in faults(root, False, set()):
        raise InputError(f"{file}, line {node.start_mark.line + 1}: {message}")
    config = OmegaConf.create(yaml.serialize(root))
    assert isinstance(config, DictConfig)
    return config


def _names(node: Node, key: str) -> Iterator[ScalarNode]:
    """The scalars that are paths or names."""
    if isinstance(node, MappingNode):
        for name, value in node.value:
            if key in ("parameter_sets", "parts") and not name.tag.endswith(":merge"):
                yield name
            yield from _names(value, f"{key}.{name.value}".lstrip("."))
    elif TEXT_KEY.fullmatch(key) or NAME_AXIS.fullmatch(key):
        items = node.value if isinstance(node, SequenceNode) else [node]
        yield from (item for item in items if isinstance(item, ScalarNode))
