"""What a run records about itself."""

import platform
import re
from datetime import UTC, datetime
from importlib.metadata import version

from llvmlite.binding import get_host_cpu_name

from hawkes_study.config.plan import Plan
from hawkes_study.store.catalogue import Record
from hawkes_study.study.identity import our_source
from hawkes_study.study.modules import Modules

PACKAGES = (
    *("hawkes-study", "dask", "distributed", "hydra-core", "llvmlite"),
    *("numba", "numpy", "scipy", "xarray", "zarr"),
)
# Code that finds data beside its own file, or has numba keep compiled code there.
USES_ITS_FOLDER = re.compile(r"__file__|\bcache\s*=")


def provenance(plan: Plan) -> Record:
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config": plan.config,
        "modules": _recorded(plan.study.modules),
        "numerics": our_source(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        "system": platform.system(),
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
    }


def _recorded(modules: Modules) -> Record:
    """Each module's text and file. Results get shared, so the folder is left out if it can be."""
    # `replay` runs these texts as if they lay in these files.
    needs_folder = any(USES_ITS_FOLDER.search(m.text) for m in modules.values())
    return {
        name: {"file": m.file if needs_folder else m.short_file(name), "text": m.text}
        for name, m in modules.items()
    }
