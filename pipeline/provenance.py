"""What a run records about itself."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version

from llvmlite.binding import get_host_cpu_name

from hawkes_study.config.plan import Plan
from hawkes_study.store.catalogue import Record
from hawkes_study.study.identity import our_source

PACKAGES = (
    *("hawkes-study", "dask", "distributed", "hydra-core", "llvmlite"),
    *("numba", "numpy", "scipy", "xarray", "zarr"),
)


def provenance(plan: Plan) -> Record:
    modules = plan.study.modules
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config": plan.config,
        "modules": {name: {"file": m.file, "text": m.text} for name, m in modules.items()},
        "numerics": our_source(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        "system": platform.system(),
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
    }
