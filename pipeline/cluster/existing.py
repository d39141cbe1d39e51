"""A Dask scheduler that is already running. It is left running."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError, positive
from hawkes_study.cluster.base import Cluster

if TYPE_CHECKING:
    from distributed import Client

    from hawkes_study.cluster.workers import Workers


class Existing(Cluster):
    """A scheduler at an address, or named in a scheduler file."""

    def __init__(
        self,
        address: str | None = None,
        scheduler_file: str | None = None,
        tls_ca_file: str | None = None,
        tls_cert: str | None = None,
        tls_key: str | None = None,
        timeout: float = 30,
    ) -> None:
        if (address is None) == (scheduler_file is None):
            raise InputError(
                "cluster=existing needs either cluster.address or cluster.scheduler_file"
            )
        if (tls_ca_file or tls_cert or tls_key) and not (tls_ca_file and tls_cert):
            raise InputError("TLS needs both cluster.tls_ca_file and cluster.tls_cert")
        given = {"tls_ca_file": tls_ca_file, "tls_client_cert": tls_cert, "tls_client_key": tls_key}
        self.tls = {name: _file(path) for name, path in given.items() if path}
        self.address = address and str(address)
        self.file = scheduler_file and _file(scheduler_file)
        self.timeout = positive("cluster.timeout", timeout)

    @contextmanager
    def connect(self, memory_needed: int) -> Iterator[Workers]:
        from distributed import Client, Security
        from distributed.utils import silence_logging_cmgr

        from hawkes_study.cluster.workers import Workers

        try:
            client = Client(
                self.address,
                scheduler_file=self.file,
                security=Security(**self.tls),
                timeout=self.timeout,
                set_as_default=False,
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            place = self.address or self.file
            raise InputError(f"cannot reach the scheduler of {place}: {error}") from error
        with silence_logging_cmgr(logging.CRITICAL), client:  # we report a lost connection
            yield Workers(client)


@dataclass(frozen=True)
class Connected(Cluster):
    """The scheduler of a client that the user has opened."""

    client: Client

    @contextmanager
    def connect(self, memory_needed: int) -> Iterator[Workers]:
        from hawkes_study.cluster.workers import Workers

        if self.client.status != "running":
            raise InputError(f"the client must be running, and is {self.client.status}")
        yield Workers(self.client)


def _file(name: str) -> str:
    if not (path := Path(str(name)).expanduser()).is_file():
        raise InputError(f"the cluster's file {name} does not exist")
    return str(path)
