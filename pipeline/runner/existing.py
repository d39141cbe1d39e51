"""A Dask scheduler that is already running. It is left running."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hawkes_study.checks import InputError, positive

if TYPE_CHECKING:
    from distributed import Client


def existing_cluster(
    address: str | None = None,
    scheduler_file: str | None = None,
    tls_ca_file: str | None = None,
    tls_cert: str | None = None,
    tls_key: str | None = None,
    timeout: float = 30,
) -> AbstractContextManager[Client]:
    """Checks its options now, and connects when entered."""
    if (address is None) == (scheduler_file is None):
        raise InputError("cluster=existing needs either cluster.address or cluster.scheduler_file")
    if (tls_ca_file or tls_cert or tls_key) and not (tls_ca_file and tls_cert):
        raise InputError("TLS needs both cluster.tls_ca_file and cluster.tls_cert")
    given = {"tls_ca_file": tls_ca_file, "tls_client_cert": tls_cert, "tls_client_key": tls_key}
    tls = {name: _file(path) for name, path in given.items() if path}
    file = None if scheduler_file is None else _file(scheduler_file)
    return _connected(address and str(address), file, tls, positive("cluster.timeout", timeout))


def _file(name: str) -> str:
    if not (path := Path(str(name)).expanduser()).is_file():
        raise InputError(f"the cluster's file {name} does not exist")
    return str(path)


@contextmanager
def _connected(
    address: str | None, file: str | None, tls: dict[str, str], timeout: float
) -> Iterator[Client]:
    from distributed import Client, Security
    from distributed.utils import silence_logging_cmgr

    try:
        client = Client(
            address,
            scheduler_file=file,
            security=Security(**tls),
            timeout=timeout,
            set_as_default=False,
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach the scheduler of {address or file}: {error}") from error
    with silence_logging_cmgr(logging.CRITICAL), client:  # the run reports a lost connection itself
        yield client
