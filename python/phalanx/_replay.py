"""Reads replays, and returns their commands and states as arrays."""

from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from . import _checks as check
from . import _native
from ._setup import Setup

MAX_MIB = 256

Columns: TypeAlias = dict[str, NDArray[Any]]


def write(file: Path, data: bytes, overwrite: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if not overwrite and file.exists():
        raise FileExistsError(f"{file} already exists: choose another name, or pass overwrite=True")
    file.write_bytes(data)


class Replay:
    """A recorded match, from a file or from its bytes. Each table is a dict of columns, as `pandas.DataFrame` takes.

    The tables have these columns:

    - `commands`: `turn`, `command` (its number in the match), `player`, `unit`, `order`, `queued`, `x`, `y`, `type` and
      `target`.
    - `units`: `turn`, `id`, `player`, `type`, `x`, `y`, `hp`, `finished`, `order` and `target`.
    - `players`: `turn`, `player`, `units`, `buildings`, `supply_used`, `supply_limit`, `defeated` and `stock RESOURCE`.

    `order` is an index into `phalanx.ORDERS`, and `type` into `setup.types`. A missing value is -1, or NaN for a place.
    `units` and `players` play the match again and check its hashes.

    A replay has at most 256 MiB, and a table at most 50,000,000 rows. A file that a player is still writing is refused.
    """

    setup: Setup
    names: list[str]
    """Who played each seat."""
    seed: int
    turns: int
    final_hash: str | None
    result: str | None
    """How it ended, in words. None if the file was cut short."""
    winners: list[int]

    def __init__(self, source: check.StrPath | bytes) -> None:
        if isinstance(source, bytes):
            self._bytes, self._place = source, ""
        else:
            self._bytes = _native.read_replay(check.path("source", source), (MAX_MIB << 20) + 1)
            self._place = f"{source}: "
        if len(self._bytes) > MAX_MIB << 20:
            raise ValueError(f"{self._place}the replay is larger than the limit of {MAX_MIB} MiB")
        self._native = _native.Replay(self._bytes)
        try:
            self.setup = Setup._of(self._native.setup())
            vars(self).update(self._native.facts())
        except ValueError as error:
            raise ValueError(f"{self._place}{error}") from None

    def _span(self, start: int, stop: int | None, every: int) -> tuple[int, int, int]:
        last = check.MAX_TURNS + 1
        end = last if stop is None else check.whole("stop", stop, 0, last)
        return check.whole("start", start, 0, last), end, check.whole("every", every, 1, last)

    def commands(self, start: int = 0, stop: int | None = None) -> Columns:
        """A row for each unit of each command that ran from turn `start` to before `stop`."""
        return self._native.commands(*self._span(start, stop, 1)[:2])

    def units(self, start: int = 0, stop: int | None = None, every: int = 1, *, eye: int | None = None) -> Columns:
        """A row for each unit, building and deposit before each turn of `range(start, stop, every)`.

        With `eye`, only for those that this player has in sight, and the deposits that they know of.
        """
        seat = check.whole_or_none("eye", eye, 0, self.setup.players - 1)
        return self._native.units(self._span(start, stop, every), seat)

    def players(self, start: int = 0, stop: int | None = None, every: int = 1) -> Columns:
        """A row for each player before each turn of `range(start, stop, every)`."""
        columns, stocks = self._native.players(self._span(start, stop, every))
        resources = self.setup.resources
        return columns | {f"stock {name}": stocks["stock"][at :: len(resources)] for at, name in enumerate(resources)}

    def save(self, path: check.StrPath, *, overwrite: bool = False) -> None:
        """Writes a file that `phalanx watch` plays, and makes its folder."""
        write(check.path("path", path), self._bytes, overwrite)

    def __bytes__(self) -> bytes:
        return self._bytes

    def __reduce__(self) -> tuple[type["Replay"], tuple[bytes]]:
        return Replay, (self._bytes,)

    def __repr__(self) -> str:
        return f"<Replay of {self.turns} turns: {self.result or 'cut short'}>"
