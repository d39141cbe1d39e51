"""The result folder around the store: its lock, its config, and what earlier runs left."""

import itertools
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from omegaconf import OmegaConf

from hawkes_study.checks import InputError
from hawkes_study.plan.modules import SAVED
from hawkes_study.plan.plan import Plan
from hawkes_study.store.chunks import replace

LOCK = ".lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops this lock when its process ends, however that happens."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / LOCK).acquire(timeout=0.5)  # `is_running` takes it briefly
        except Timeout:
            raise InputError(f"another run is writing to {folder}") from None
    with lock:
        yield


def is_running(folder: Path) -> bool:
    try:
        if (folder / LOCK).exists():
            with FileLock(folder / LOCK, blocking=False):
                pass
    except OSError as error:  # or the folder is somebody else's, and there is no telling
        return isinstance(error, Timeout)
    return False


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror or error}. What is stored is kept: "
            "mend this, and the same command goes on from there"
        ) from error


def save_config(plan: Plan) -> None:
    """With the user's modules, so that the folder is enough to run the study again."""
    for name, source in plan.modules.items():
        stem = plan.output.joinpath(SAVED, *name.split("."))
        file = stem / "__init__.py" if source.is_package else stem.with_suffix(".py")
        replace(file, source.text.encode())
    replace(plan.output / "config.yaml", OmegaConf.to_yaml(dict(plan.config)).encode())


def set_aside(folder: Path, names: Iterable[str], config: Mapping[str, Any]) -> Path:
    """Keep the tables and figures, with the config that made them, in a new subfolder."""
    outputs = [folder / name for name in names if (folder / name).exists()]
    places = (folder / "earlier" / str(number) for number in itertools.count(1))
    place = next(place for place in places if not place.exists())
    place.mkdir(parents=True)
    OmegaConf.save(dict(config), place / "config.yaml")
    if (folder / SAVED).exists():
        shutil.copytree(folder / SAVED, place / SAVED)
    for file in outputs:
        file.rename(place / file.name)
    return place
