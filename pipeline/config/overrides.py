"""KEY=VALUE arguments. Values follow Hydra's grammar, but a path or a name is taken as typed."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from hawkes_study.checks import InputError
from hawkes_study.config.python_values import escaped

MAX_JOBS = 1_000
CHOSEN_GROUPS = ("study", "model", "cluster")  # groups of which a run uses one file
# The values of these keys are paths or names, and so are never read as numbers or lists.
TEXT_KEY = re.compile(
    r"name|output|study|model|cluster"
    r"|cluster\.(\w+_directory|\w+_file|\w*interface|tls_\w+|address|queue|account|project"
    r"|job_name|python)"
)
# The same holds for each value of these axes.
NAME_AXIS = re.compile(
    r"(grid|parts\.[^.]+)\.(parameter_set|fit_model|start|estimator|restriction)"
)


@dataclass(frozen=True)
class Override:
    key: str
    value: Any = None
    adds: bool = False  # +KEY=VALUE
    deletes: bool = False  # ~KEY


def parse(arguments: Iterable[str]) -> list[Override]:
    """The overrides of one run, from texts such as `seed=7`."""
    overrides = []
    for argument in arguments:
        first, *others = itertools.islice(_alternatives(argument, sweeps=False).values(), 2)
        if others:
            raise InputError(
                f"{argument} has several values: add --multirun for a run of each, "
                "or put them in [brackets] for a grid axis"
            )
        overrides.append(first)
    return overrides


def from_mapping(overrides: Mapping[str, Any]) -> list[Override]:
    """The overrides in a dict, whose keys are written as on the command line."""
    return [_override(str(key), value) for key, value in overrides.items()]


def jobs(arguments: Sequence[str]) -> dict[str, list[Override]]:
    """For --multirun: each job's overrides, by a folder name that is made from its swept values."""
    choices = [_alternatives(argument, sweeps=True) for argument in arguments]
    if math.prod(map(len, choices)) > MAX_JOBS:
        raise InputError(f"--multirun is limited to {MAX_JOBS:,} jobs; use grid axes instead")
    return {
        _folder_name(",".join(label for label, _ in job if label)): [
            override for _, override in job
        ]
        for job in itertools.product(*(choice.items() for choice in choices))
    }


def _alternatives(argument: str, sweeps: bool) -> dict[str, Override]:
    """An override for each value of one argument, by a label such as `seed=1`.

    The label is empty if the argument has only one value.
    """
    prefixed, has_value, text = argument.partition("=")
    if not has_value and not argument.startswith("~"):
        raise InputError(
            f"{argument!r} is neither a YAML file nor KEY=VALUE, such as study={argument}"
        )
    key = prefixed.lstrip("+~")
    return {
        label and f"{prefixed}={label}": _override(prefixed, value)
        for label, value in itertools.islice(_values(key, text, sweeps), MAX_JOBS + 1)
    }


def _override(prefixed: str, value: object) -> Override:
    return Override(
        prefixed.lstrip("+~"), value, prefixed.startswith("+"), prefixed.startswith("~")
    )


def _values(key: str, text: str, sweeps: bool) -> Iterator[tuple[str, object]]:
    is_list = text.startswith("[") and text.endswith("]")
    is_name = NAME_AXIS.fullmatch(key) and not re.search(r"['\"]|\],", text)
    if is_name and is_list:
        yield "", [name.strip() for name in text[1:-1].split(",") if name.strip()]
    elif (is_name or TEXT_KEY.fullmatch(key)) and text != "null" and not _is_spec(key, text):
        parts = text.split(",") if sweeps or is_name else [text]
        yield from ((part if len(parts) > 1 else "", _as_typed(part)) for part in parts)
    else:
        yield from _hydra_values(key, text)


def _is_spec(key: str, text: str) -> bool:
    return key in CHOSEN_GROUPS and text.startswith("{")


def _as_typed(text: str) -> str:
    """The text without any quotes around it. A ${ that is never closed is kept as text."""
    is_quoted = len(text) > 1 and text[0] == text[-1] in "'\""
    return re.sub(r"\$\{[^}]*$", lambda rest: escaped(rest[0]), text[1:-1] if is_quoted else text)


def _hydra_values(key: str, text: str) -> Iterator[tuple[str, object]]:
    parser = OverridesParser.create()
    try:
        parsed = parser.parse_overrides([f"key={text}"])[0]
    except HydraException as error:
        if re.search(r"^\w+\(|[][{}'\",]", text):
            reason = str(error).split("\nSee http")[0].strip()
            raise InputError(f"cannot read the config: {key}={text}: {reason}") from error
        yield "", text  # such as a file's name with an accent
        return
    if not parsed.is_sweep_override():
        yield "", parsed.value()
    elif not parsed.is_discrete_sweep():
        raise InputError(f"{key}={text} must list its values, as a,b,c or range(1,4) does")
    else:
        for label in parsed.sweep_string_iterator():
            yield label, parser.parse_overrides([f"key={label}"])[0].value()


def _folder_name(label: str) -> str:
    """The label itself where any file system can hold it, and else a safe part with its hash."""
    safe = re.sub(r"[^a-z0-9_=,.+-]+", "_", label)[:100]
    return safe if safe == label else f"{safe}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"
