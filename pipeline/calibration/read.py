"""One stock's quote rows, day by day, from any mix of sources."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyarrow import compute as pc

from hawkes_study.calibration import lobster
from hawkes_study.calibration.cells import (
    array,
    decoded,
    floats,
    is_blank,
    is_text,
    labels,
    occurring,
)
from hawkes_study.calibration.columns import REQUIRED, plain
from hawkes_study.calibration.settings import DAY, Settings
from hawkes_study.calibration.tables import (
    Column,
    RowError,
    Table,
    blamed,
    file_table,
    frame_table,
)
from hawkes_study.calibration.times import local_times, time_text
from hawkes_study.checks import InputError, unknown
from hawkes_study.kernels.arrays import Flags, Floats, Integers

# Arrays `time` (after midnight), `bid` and `ask`, and any of `venue`, `withdrawn` and `halted`.
Rows = dict[str, NDArray[Any]]
Source = Path | pd.DataFrame

FIRM = ["", "A", "B", "H", "O", "R", "W", "Y"]  # TAQ's conditions of quotes that can be traded on
DATABENTO_SCALE, DATABENTO_NO_PRICE = 1e9, 2.0**63


def read_days(sources: Sequence[Source], settings: Settings) -> dict[str, Rows]:
    """By date, or by file name where a source has no dates."""
    reader = Reader(settings)
    pieces: dict[str, list[tuple[str, Rows]]] = {}
    for name, table, lines in tables(sources, settings):
        for day, rows in reader.days(name, table, lines):
            pieces.setdefault(day, []).append((name, rows))
    if not pieces:
        for role, names in reader.seen.items():
            if (wanted := getattr(settings, role)) and str(wanted).upper() not in names:
                raise unknown(role, wanted, sorted(names))
        raise InputError("there are no quote rows to read")
    distinct = len({Path(day).name for day in pieces}) == len(pieces)
    return {Path(day).name if distinct else day: joined(day, pieces[day]) for day in sorted(pieces)}


def tables(sources: Sequence[Source], settings: Settings) -> Iterator[tuple[str, Table, Any]]:
    """Each source's name, its table, and the user's number for each of its rows."""
    files, paired = [source for source in sources if isinstance(source, Path)], set()
    for place, source in enumerate(sources, 1):
        if isinstance(source, Path) and not source.is_file():
            raise InputError(f"{source} is not a file")
        if isinstance(source, Path) and (pair := lobster.pair_of(source, files)):
            if pair not in paired:
                paired.add(pair)
                yield str(pair[0]), *lobster.lobster_table(*pair, settings.decimal)
            continue
        name = str(source) if isinstance(source, Path) else f"DataFrame {place}"
        with blamed(name):
            if isinstance(source, Path):
                table = file_table(source, settings)
            else:
                table = frame_table(source, settings)
        yield name, table, np.arange(len(table.columns["time"])) + table.first_row


@dataclass
class Reader:
    """Remembers the symbols and venues of earlier sources, so that books are never mixed."""

    settings: Settings
    seen: dict[str, dict[str, int]] = field(default_factory=lambda: {"symbol": {}, "exchange": {}})

    def days(self, name: str, table: Table, lines: Integers) -> Iterator[tuple[str, Rows]]:
        columns = table.columns | {role: decoded(table.columns[role]) for role in REQUIRED}
        with blamed(name, lines.item):
            wanted, venues = self._select(columns, table.names)
        if not wanted.any():
            return
        if not wanted.all():
            columns = {role: pc.filter(column, wanted) for role, column in columns.items()}
            lines, venues = lines[wanted], venues if venues is None else venues[wanted]
        with blamed(name, lines.item):
            rows = self._parse(columns, table.names)
        if venues is not None:
            rows["venue"] = venues
        times, start = rows["time"], 0
        while start < len(times):
            midnight = times[start] // DAY * DAY
            stop = int(times.searchsorted(midnight + DAY))
            day = {key: values[start:stop] for key, values in rows.items()}
            label = time_text(midnight)[:10] if midnight else name
            yield label, day | {"time": day["time"] - midnight}
            start = stop

    def _select(
        self, columns: dict[str, Column], names: dict[str, str]
    ) -> tuple[Flags, Integers | None]:
        """Which rows are of the chosen book, and each row's venue."""
        wanted = filled(columns)
        if "suffix" in columns and "symbol" in columns:
            parts = [pc.fill_null(columns[r].cast("string"), "") for r in ("symbol", "suffix")]
            parts = [pc.utf8_trim_whitespace(part) for part in parts]
            columns["symbol"] = pc.utf8_rtrim(pc.binary_join_element_wise(*parts, "."), ".")
        codes = {}
        for role, seen in self.seen.items():
            choice = getattr(self.settings, role)
            if role not in columns:
                if choice is not None:
                    raise InputError(f"--{role} needs a column of them: give --{role}-column")
                continue
            places, written = labels(columns.pop(role))
            used = occurring(places if wanted.all() else places[wanted], len(written))
            numbers = [
                seen.setdefault(text.upper(), len(seen)) if present else -1
                for text, present in zip(written, used, strict=True)
            ]
            codes[role] = np.array(numbers, np.int32).take(places)
            if choice is not None:
                wanted &= codes[role] == seen.get(str(choice).upper(), -2)
        if self.settings.symbol is None and len(symbols := self.seen["symbol"]) > 1:
            listed = ", ".join(map(repr, sorted(symbols)[:20]))
            raise InputError(f"there are {len(symbols):,} symbols ({listed}): choose with --symbol")
        if self.settings.exchange is not None:
            return wanted, None
        venues = self.seen["exchange"]
        if "exchange" in codes and "" in venues and len(venues) > 1:
            raise RowError(
                int((codes["exchange"] == venues[""]).argmax()), "the exchange is missing"
            )
        best = plain(names.get("bid", "")).startswith(("best", "nbb"))
        if best and len(venues) > 1 and not self.settings.exchange_column:
            raise InputError(
                f"{names['bid']!r} may be the best of all exchanges or of one: give "
                f"--exchange-column none, or --exchange-column {names.get('exchange')}"
            )
        return wanted, codes.get("exchange")

    def _parse(self, columns: dict[str, Column], names: dict[str, str]) -> Rows:
        with ThreadPoolExecutor() as pool:
            jobs: list[Future[Any]] = [pool.submit(local_times, columns, self.settings)]
            jobs += [pool.submit(self._prices, columns, names, side) for side in ("bid", "ask")]
            rows: Rows = {role: job.result() for role, job in zip(REQUIRED, jobs, strict=True)}
        times = rows["time"]
        if (backwards := times[1:] < times[:-1]).any():
            index = int(backwards.argmax()) + 1
            raise RowError(
                index,
                f"times must be in order, but {time_text(times[index])} "
                f"follows {time_text(times[index - 1])}",
            )
        if "halted" in columns:
            rows["halted"] = array(columns["halted"])
        if "condition" in columns:
            places, conditions = labels(columns["condition"])
            rows["withdrawn"] = ~np.isin(np.char.upper(conditions), FIRM).take(places)
        return rows

    def _prices(self, columns: dict[str, Column], names: dict[str, str], side: str) -> Floats:
        prices: Any = floats(columns[side], side, self.settings.decimal)
        scale = lobster.PRICE_SCALE if "halted" in columns else 1.0
        if plain(names.get(side, "")).endswith("px00"):
            prices = np.where(prices >= DATABENTO_NO_PRICE, np.nan, prices)
            scale = DATABENTO_SCALE if (prices > 1e7).any() else 1.0
        scale = self.settings.price_scale or scale
        return np.asarray(prices if scale == 1 else prices / scale)


def filled(columns: dict[str, Column]) -> Flags:
    """Which rows hold a quote. Blank rows do not, and nor does the trailer of NYSE's files."""
    time = columns["time"]
    timed = ~array(is_blank(time))
    if not timed.all():
        priced = ~(array(is_blank(columns["bid"])) & array(is_blank(columns["ask"])))
        if (untimed := priced & ~timed).any():
            raise RowError(int(untimed.argmax()), "the time is missing")
    if len(time) and is_text(time) and time[-1].as_py() == "END":
        timed[-1] = False
    return timed


def joined(day: str, pieces: list[tuple[str, Rows]]) -> Rows:
    """A day may run on from one source to the next."""
    if len(pieces) == 1:
        return pieces[0][1]
    pieces.sort(key=lambda piece: int(piece[1]["time"][0]))
    for (one, earlier), (other, later) in pairwise(pieces):
        if later["time"][0] < earlier["time"][-1] or later.keys() != earlier.keys():
            raise InputError(
                f"{one} and {other} both hold {day}, and overlap or differ in their columns: "
                "calibrate them apart, or merge them into one file with an exchange column"
            )
    return {key: np.concatenate([rows[key] for _, rows in pieces]) for key in pieces[0][1]}
