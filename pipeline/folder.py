"""The result folder around the store: its lock, its config, and what earlier runs left."""

import errno
import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from hawkes_study.checks import InputError
from hawkes_study.config.result_folder import EARLIER_RUNS
from hawkes_study.outputs import LEDGER, OutputFolder
from hawkes_study.report.names import VERSION1_OUTPUTS
from hawkes_study.store.catalogue import Catalogue, Record
from hawkes_study.store.variables import STORE_NAME
from hawkes_study.study.modules import SAVED_MODULES, Source
from hawkes_study.terminal import say

LOCK, SOFT_LOCK = ".lock", ".lock-holder"
COPYING_TIME = 5  # seconds by which copying a folder may spread its files' modification times
NO_FLOCK = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The lock ends with its process, however that ends."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = _acquire(folder, timeout=0.5)  # `is_running` takes it briefly
        except Timeout as error:
            message = f"another run is writing to {folder}"
            if SOFT_LOCK in error.lock_file:
                message += f". If there is none, delete {error.lock_file}"
            raise InputError(message) from None
    with lock:
        yield


def is_running(folder: Path) -> bool:
    """Whether a run holds the folder's lock."""
    try:
        if (folder / LOCK).exists() or (folder / SOFT_LOCK).exists():
            with _acquire(folder, timeout=0.1):
                pass
    except OSError as error:  # any other error: the folder is somebody else's, so we cannot tell
        return isinstance(error, Timeout)
    return False


def _acquire(folder: Path, timeout: float) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / LOCK, fallback_to_soft=False).acquire(timeout)
    except OSError as error:
        if error.errno not in NO_FLOCK:
            raise
    # Some network file systems have no locks. This one is a file that names its process.
    return SoftFileLock(folder / SOFT_LOCK).acquire(timeout)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn a failure to write into an `InputError` that says how to go on."""
    try:
        yield
    except OSError as error:
        file = f" ({error.filename})" if error.filename else ""
        raise InputError(
            f"cannot write to {folder}: {error.strerror or error}{file}. What is stored is kept: "
            "mend this, and the same command goes on from there"
        ) from error


def save_config(folder: Path, run: Record) -> None:
    """Write the run's config and the user's modules, which are enough to run the study again."""
    outputs = OutputFolder(folder)
    for name, content in _config_files(run).items():
        outputs.write(name, content)


def _config_files(run: Record) -> Mapping[str, bytes]:
    from hawkes_study.config.compose import to_yaml  # with Hydra, which `status` does not need

    files = {"config.yaml": to_yaml(run["config"]).encode()}
    for name, module in run["modules"].items():
        source = Source(**module)
        files[f"{SAVED_MODULES}/{source.short_file(name)}"] = source.text.encode()
    return files


def set_aside(folder: Path, files: Iterable[Path], run: Record) -> None:
    """Keep a run's tables and figures, with the config that made them, in a new subfolder."""
    places = (folder / EARLIER_RUNS / str(number) for number in itertools.count(1))
    place = next(place for place in places if not place.exists())
    save_config(place, run)
    for file in files:
        file.rename(place / file.name)
    say(f"the earlier config, tables and figures are kept in {place}")


def take_over_version1(folder: Path) -> bool:
    """Prepare a folder of format version 1 for a new report. Returns whether files were moved.

    Such a folder has no ledger to say which files are ours and unedited. Its config can be
    recognised from the store. A table or figure that is no newer than the page is very likely
    unedited, but to be safe it is moved aside and not replaced.
    """
    if (folder / LEDGER).exists():
        return False
    if (catalogue := Catalogue.read(folder / STORE_NAME)).format_version > 1:
        return False
    outputs, page = OutputFolder(folder), folder / "report.html"
    for name, content in _config_files(catalogue.runs[-1]).items():
        outputs.claim(folder / name, content)
    if not page.exists():
        return False
    files = filter(Path.is_file, (folder / name for name in VERSION1_OUTPUTS))
    latest = page.stat().st_mtime + COPYING_TIME
    set_aside(
        folder, [file for file in files if file.stat().st_mtime <= latest], catalogue.runs[-1]
    )
    return True
