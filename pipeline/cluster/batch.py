"""Workers in the jobs of a batch system, with the scheduler in the driver."""

from __future__ import annotations

import logging
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hawkes_study.checks import InputError, one_of, whole
from hawkes_study.cluster.base import (
    LOOPBACK,
    QUIET,
    Cluster,
    announce_dashboard,
    bytes_of,
    dashboard_options,
    require_memory,
)

if TYPE_CHECKING:
    from distributed import Security

    from hawkes_study.cluster.workers import Workers

# A command that lists the user's unfinished jobs, a line each, beginning with the job's number.
LIST_JOBS = {
    "slurm": "squeue --me --all --noheader --format=%i",
    "pbs": "qstat",
    "sge": "qstat",
    "lsf": "bjobs",
}
SCRIPT_OPTIONS = (
    "queue",
    "account",
    "project",
    "job_name",
    "interface",
    "log_directory",
    "local_directory",
)
WORKER_MEMORY = 200 * 2**20  # bytes of a job that Dask itself takes
MAX_MARGIN = 300  # seconds before the wall time at which a worker retires


class Batch(Cluster):
    """Each job runs one Dask worker, with a sandbox a core. Other options go to dask-jobqueue."""

    def __init__(
        self,
        system: str,
        jobs: int,
        cores: int,
        walltime: str,
        memory: str | None = None,
        scheduler_interface: str | None = None,
        dashboard: bool = True,
        key_directory: str = "~/.cache/hawkes-study",
        **options: Any,
    ) -> None:
        self.system = one_of("batch system", system, LIST_JOBS)
        self.jobs = whole("cluster.jobs", jobs, high=10_000)
        self.cores = whole("cluster.cores", cores, high=1024)
        self.seconds = seconds_of(walltime)
        self.dashboard = dashboard_options(dashboard)
        self.key_directory = Path(str(key_directory)).expanduser().resolve()
        self.options = checked(options) | {"memory": memory or f"{self.cores}GiB"}
        self.memory = bytes_of("cluster.memory", self.options["memory"])
        self.scheduler_interface = scheduler_interface or self.options.get("interface")
        if system in ("sge", "lsf") and "account" in self.options:
            self.options["project"] = self.options.pop("account")
        self.job_script()

    def check_memory(self, needed: int) -> None:
        available = (self.memory - WORKER_MEMORY) // self.cores
        require_memory(needed, available, "raise cluster.memory, or lower cluster.cores")

    def job_script(self) -> str:
        try:
            job = self.job("tls://SCHEDULER:PORT", self.key_directory / "KEYS", "NAME")
        except ImportError as error:
            raise InputError(
                f"cluster={self.system} needs the extra hawkes-study[cluster]: {error}"
            ) from error
        except (TypeError, ValueError, KeyError) as error:
            raise InputError(f"the cluster's options: {error}") from error
        return str(job.job_script())

    def job(self, scheduler: str, keys: Path, name: str) -> Any:
        from importlib import import_module

        margin = min(self.seconds / 5, MAX_MARGIN)
        arguments = [
            *("--lifetime", f"{self.seconds - margin:.0f}s"),
            *("--lifetime-stagger", f"{margin / 4:.0f}s"),
            *("--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"),
            *("--tls-ca-file", keys / "cert.pem", "--tls-cert", keys / "cert.pem"),
            *("--tls-key", keys / "key.pem"),
        ]
        hours, minutes, seconds = self.seconds // 3600, self.seconds // 60 % 60, self.seconds % 60
        options = {
            "processes": 1,
            "job_name": "hawkes-study",
            "python": shlex.quote(sys.executable),
            **self.options,
            "worker_extra_args": [
                *(shlex.quote(str(argument)) for argument in arguments),
                *self.options.get("worker_extra_args", []),
            ],
        }
        module = import_module(f"dask_jobqueue.{self.system}")
        return getattr(module, f"{self.system.upper()}Job")(
            scheduler,
            name=name,
            cores=self.cores,
            protocol="tls",
            walltime=f"{hours:02}:{minutes:02}" + f":{seconds:02}" * (self.system != "lsf"),
            **options,
        )

    @contextmanager
    def connect(self, memory_needed: int) -> Iterator[Workers]:
        import dask
        from distributed import Client, Scheduler, Security, SpecCluster

        from hawkes_study.cluster.janitor import Janitor
        from hawkes_study.cluster.jobs import Jobs
        from hawkes_study.cluster.workers import Workers

        if self.scheduler_interface:
            require_interface(self.scheduler_interface)
        security = Security.temporary()
        options = {"protocol": "tls", "port": 0, "security": security, **self.dashboard}
        scheduler = {"cls": Scheduler, "options": options | {"interface": self.scheduler_interface}}
        self.key_directory.mkdir(parents=True, exist_ok=True)
        keys = Path(tempfile.mkdtemp(prefix="keys-", dir=self.key_directory))  # for the user alone
        with (
            Janitor(self.job("", keys, "").cancel_command, keys) as janitor,
            dask.config.set(QUIET),
            SpecCluster(
                scheduler=scheduler, security=security, silence_logs=logging.CRITICAL
            ) as cluster,
            # The scheduler is in this process, so results need not pass through it.
            Client(cluster, set_as_default=False, direct_to_workers=True) as client,
        ):
            save_keys(security, keys)
            if self.dashboard["dashboard"]:
                announce_dashboard(cluster.scheduler)
            job = partial(self.job, cluster.scheduler_address, keys)
            with Jobs(cluster, job, self.jobs, LIST_JOBS[self.system], janitor) as jobs:
                yield Workers(client, jobs=jobs)


def require_interface(name: str) -> None:
    import psutil

    if name not in (known := psutil.net_if_addrs()):
        raise InputError(
            f"this machine has no network interface {name!r} for the scheduler: set "
            f"cluster.scheduler_interface to one of {', '.join(known)}"
        )


def save_keys(security: Security, folder: Path) -> None:
    config = security.get_tls_config_for_role("worker")
    for part in ("cert", "key"):
        (folder / f"{part}.pem").touch(0o600)
        (folder / f"{part}.pem").write_text(config[part])


def seconds_of(walltime: object) -> int:
    """The seconds in a wall time that is written in full, as HH:MM:SS or D-HH:MM:SS.

    Batch systems disagree on what 1:30 means, and YAML reads an unquoted 1:30:00 as a number.
    """
    match = re.fullmatch(r"(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)", str(walltime))
    days, hours, minutes, seconds = map(int, match.groups("0")) if match else (0, 0, 0, 0)
    if (total := ((days * 24 + hours) * 60 + minutes) * 60 + seconds) < 10:
        raise InputError(
            "cluster.walltime must be 'HH:MM:SS' or 'D-HH:MM:SS', in quotes in a YAML file, and at "
            f"least 10 seconds, not {walltime!r}"
        )
    return total


def checked(given: dict[str, Any]) -> dict[str, Any]:
    """The options that are set, checked since dask-jobqueue pastes them into the job script."""
    options = {name: value for name, value in given.items() if value not in (None, [])}
    for name in options.keys() & {"log_directory", "local_directory"}:
        if not str(options[name]).startswith("$"):
            options[name] = str(Path(str(options[name])).expanduser().resolve())
    for name in options.keys() & SCRIPT_OPTIONS:
        variable = r"(\$\w+)?" * (name == "local_directory")  # such as $TMPDIR, on the node
        if not re.fullmatch(rf"{variable}[\w@+=:,./-]*", str(options[name])):
            raise InputError(
                f"cluster.{name} goes into a job script, so it may hold only letters, digits and "
                f"_@+=:,./- and not {options[name]!r}"
            )
    for name in options.keys() & {
        "job_script_prologue",
        "job_extra_directives",
        "worker_extra_args",
    }:
        if not isinstance(options[name], list):
            options[name] = [options[name]]
    return options
