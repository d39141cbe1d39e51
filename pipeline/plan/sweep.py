"""--multirun: one run for each combination of swept overrides, each in a folder of its own."""

import hashlib
import itertools
import math
import re
from collections.abc import Sequence

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override

from hawkes_study.checks import InputError
from hawkes_study.plan.compose import readable_errors

MAX_JOBS = 1_000


def jobs(overrides: Sequence[str]) -> dict[str, list[str]]:
    """Each job's overrides, by a folder name that is made from its swept values."""
    with readable_errors():
        parsed = OverridesParser.create().parse_overrides(list(overrides))
        choices = [alternatives(override) for override in parsed]
    if math.prod(map(len, choices)) > MAX_JOBS:
        raise InputError(f"--multirun is limited to {MAX_JOBS:,} jobs; use grid axes instead")
    swept = [override.is_sweep_override() for override in parsed]
    return {
        folder_name(",".join(itertools.compress(job, swept))): list(job)
        for job in itertools.product(*choices)
    }


def alternatives(override: Override) -> list[str]:
    if not override.is_sweep_override():
        return [str(override.input_line)]
    values = itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
    return [f"{override.get_key_element()}={value}" for value in values]


def folder_name(label: str) -> str:
    """The label itself where any file system can hold it, and else a safe part with its hash."""
    safe = re.sub(r"[^a-z0-9_=,.+-]+", "_", label)[:100]
    return safe if safe == label else f"{safe}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"
