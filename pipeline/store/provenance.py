"""What a run records about itself."""

import os
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from llvmlite.binding import get_host_cpu_name

from hawkes_study.plan.cell import numerics_digest
from hawkes_study.plan.plan import Plan

PACKAGES = (
    *("hawkes-study", "dask", "distributed", "hydra-core", "llvmlite"),
    *("numba", "numpy", "scipy", "xarray", "zarr"),
)


def provenance(plan: Plan) -> dict[str, Any]:
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config": plan.config,
        "modules": {
            name: {"file": os.path.relpath(source.file, plan.output.resolve()), "text": source.text}
            for name, source in plan.modules.items()
        },
        "numerics": numerics_digest(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        "system": platform.system(),
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
    }


def code_of(run: dict[str, Any]) -> tuple[str, dict[str, str]]:
    return run["numerics"], {name: source["text"] for name, source in run["modules"].items()}
