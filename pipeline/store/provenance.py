"""What a run records about itself."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from llvmlite.binding import get_host_cpu_name

from hawkes_study.plan.cell import numerics_digest

PACKAGES = (
    *("hawkes-study", "dask", "distributed", "hydra-core", "llvmlite"),
    *("numba", "numpy", "scipy", "xarray", "zarr"),
)


def provenance(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config": config,
        "numerics": numerics_digest(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        "system": platform.system(),
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
    }
