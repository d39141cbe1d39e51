"""The files behind the result arrays.

A tile is one chunk of every variable: a few cells by 500 replications. Its files are always all
written, the status last, so a missing one means damage. They are handled here directly because
zarr takes a missing chunk for an empty one, and its cost per call would limit a large cluster.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numcodecs import Zstd  # type: ignore[import-untyped]
from numpy.typing import NDArray

from hawkes_study.checks import InputError
from hawkes_study.store.variables import FORMAT_VERSION, STORE_NAME, VARIABLES, Block, Status

CELLS, REPLICATIONS = 8, 500  # in a chunk
CODEC = Zstd(level=1, checksum=True)
RECORDS = "run-records"  # a subgroup for what is not an array
FAILURES = (Status.SIMULATION_FAILED, Status.ERROR)
MAX_MESSAGE = 500  # characters


class DamageError(InputError):
    pass


class Tile:
    def __init__(self, store: Path, row: int, column: int, sizes: dict[str, int]) -> None:
        """`sizes` gives the lengths of the parameter and quantity dimensions."""
        self.store, self.row, self.column = store, row, column
        self.top, self.left = row * CELLS, column * REPLICATIONS
        shapes = {
            name: (CELLS, REPLICATIONS, *(sizes[d] for d in variable.dimensions[2:]))
            for name, variable in VARIABLES.items()
        }
        self.shapes = {name: shape for name, shape in shapes.items() if all(shape)}
        self.causes_file = store / RECORDS / "causes" / f"{row}.{column}.json"

    def file(self, name: str) -> Path:
        last = "/0" * (len(self.shapes[name]) - 2)
        return Path(f"{self.store}/{name}/c/{self.row}/{self.column}{last}")

    def read(self, name: str) -> NDArray[Any]:
        variable, shape = VARIABLES[name], self.shapes[name]
        try:
            data = bytearray(CODEC.decode(self.file(name).read_bytes()))
            return np.frombuffer(data, np.dtype(variable.dtype).newbyteorder("<")).reshape(shape)
        except FileNotFoundError:
            return np.full(shape, variable.fill, variable.dtype)
        except (RuntimeError, ValueError, MemoryError, OverflowError):
            raise self.damage(self.file(name), "empty or corrupt") from None

    def causes(self) -> dict[str, str]:
        """Messages by "cell replication". One is current only while its status is a failure."""
        try:
            return dict(json.loads(self.causes_file.read_bytes()))
        except FileNotFoundError:
            return {}
        except ValueError:
            raise self.damage(self.causes_file, "empty or corrupt") from None

    def verify(self) -> None:
        begun = self.file("status").exists()
        for name in self.shapes:
            if begun and not self.file(name).exists():
                raise self.damage(self.file(name), "missing")
            self.read(name)
        self.causes()

    def damage(self, file: Path, fault: str) -> DamageError:
        return DamageError(f"{file} is {fault}: run the study again to recompute that part")

    def clear(self) -> None:
        for file in [*map(self.file, reversed(self.shapes)), self.causes_file]:
            file.unlink(missing_ok=True)

    def write(self, blocks: list[Block]) -> None:
        """Store the part of each block that falls in this tile."""
        spans = [
            (b, max(b.first, self.left), min(b.first + len(b), self.left + REPLICATIONS))
            for b in blocks
        ]
        if messages := {
            f"{block.cell} {replication}": message[:MAX_MESSAGE]
            for block, begin, end in spans
            for replication, message in block.messages.items()
            if begin <= replication < end
        }:
            replace(self.causes_file, json.dumps(self.causes() | messages).encode())
        for name in self.shapes:
            values = self.read(name)
            for block, begin, end in spans:
                part = block.values[name][begin - block.first : end - block.first]
                values[block.cell - self.top, begin - self.left : end - self.left] = part
            replace(self.file(name), CODEC.encode(values))


def store_in(folder: Path) -> Path:
    store = folder.expanduser() if folder.name == STORE_NAME else folder.expanduser() / STORE_NAME
    if not (store / "zarr.json").is_file():
        raise InputError(f"{folder} holds no study: there is no {STORE_NAME} in it")
    return store


def tiles(store: Path, sizes: dict[str, int]) -> Iterator[Tile]:
    for row in range(-(-sizes["cell"] // CELLS)):
        for column in range(-(-sizes["replication"] // REPLICATIONS)):
            yield Tile(store, row, column, sizes)


def published_sizes(store: Path) -> dict[str, int]:
    """The length of each dimension, as readers see it."""
    arrays = json.loads((store / "zarr.json").read_bytes())["consolidated_metadata"]["metadata"]
    return {d: arrays[d]["shape"][0] for d in ("cell", "replication", "parameter", "quantity")}


def require_intact(store: Path) -> None:
    """zarr would read a missing chunk as NaN, and that would pass for failed fits."""
    try:
        group = zarr.open_group(store, mode="r")
        if (version := group.attrs.get("format_version")) != FORMAT_VERSION:
            raise InputError(
                f"{store} has format version {version}, and this release reads {FORMAT_VERSION}"
            )
        sizes = published_sizes(store)
        for name, array in group.arrays():
            if name not in VARIABLES and array.size:  # the coordinates and true values
                if array.nchunks_initialized < array.nchunks:
                    raise ValueError(f"a chunk of {name} is missing")
                array[...]
    except InputError:
        raise
    except (RuntimeError, ValueError, KeyError) as error:
        raise DamageError(f"{store} is damaged ({error}): run the study again to mend it") from None
    for tile in tiles(store, sizes):
        tile.verify()


def causes(store: Path) -> Iterator[tuple[int, int, str]]:
    """The cell, replication and message of each failure."""
    for tile in tiles(store, published_sizes(store)):
        failed = np.argwhere(np.isin(tile.read("status"), FAILURES))
        messages = tile.causes()
        for cell, replication in (failed + np.array([tile.top, tile.left])).tolist():
            yield cell, replication, messages.get(f"{cell} {replication}", "no cause was recorded")


def replace(file: Path, data: bytes, durable: bool = False) -> None:
    """Readers, and a run that is killed, see the old content or the new."""
    draft = file.with_name(f".{file.name}.draft")
    if not file.parent.is_dir():
        file.parent.mkdir(parents=True)
    try:
        with draft.open("wb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(file)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
