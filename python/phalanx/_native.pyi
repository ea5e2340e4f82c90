"""The types of the native module, whose source is in `python/src`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "ORDERS",
    "VERSION",
    "EnvironmentBatch",
    "FolderLock",
    "Match",
    "Orders",
    "PolicyAdapter",
    "Replay",
    "Setup",
    "Tournament",
    "Unit",
    "View",
    "command",
    "join",
    "read_replay",
]

VERSION: str
ORDERS: list[str]
"""The orders' names. A replay's column `order` counts in this list."""

_Id: TypeAlias = Unit | SupportsIndex
_Units: TypeAlias = _Id | Iterable[_Id]
_Place: TypeAlias = Unit | Sequence[float] | NDArray[Any]
_Arrays: TypeAlias = dict[str, NDArray[Any]]
_BotSpec: TypeAlias = str | Callable[[float], object]
_Seats: TypeAlias = Sequence[str | None]
_Rows: TypeAlias = Sequence[Sequence[int | None]]
_Verdict: TypeAlias = tuple[int | None, Sequence[str | None]]
_Played: TypeAlias = tuple[_Verdict, int, str, bytes]

@final
class Unit:
    """A unit, a building or a deposit, as one view shows it. It equals any other with its id."""

    def __new__(
        cls,
        id: int,
        player: int | None,
        type: str,
        position: tuple[float, float],
        hp: int,
        finished: bool,
        busy: bool,
        order: str | None,
        target: int | None,
        resource: str | None,
        load: int,
        inside: int | None = None,
    ) -> Self: ...
    def __getnewargs__(self) -> tuple[Any, ...]: ...
    @property
    def id(self) -> int: ...
    @property
    def player(self) -> int | None:
        """None for a deposit."""
    @property
    def type(self) -> str: ...
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def position(self) -> tuple[float, float]: ...
    @property
    def hp(self) -> int:
        """For a deposit, the amount that is left."""
    @property
    def finished(self) -> bool:
        """False for a building that is still a site."""
    @property
    def busy(self) -> bool:
        """Whether it has an order other than to hold."""
    @property
    def order(self) -> str | None:
        """One of ORDERS. An enemy's is never shown."""
    @property
    def target(self) -> int | None:
        """The id of what it fights."""
    @property
    def resource(self) -> str | None:
        """What a deposit holds, or a worker carries."""
    @property
    def load(self) -> int:
        """How much a worker carries."""
    @property
    def inside(self) -> int | None:
        """The id of the transport or the building that it is in."""

@final
class View:
    """All that one player may know at one moment. It never changes."""

    @property
    def player(self) -> int: ...
    @property
    def turn(self) -> int:
        """The turn that runs next."""
    @property
    def delay(self) -> int:
        """The turns until an order that is given now runs."""
    @property
    def stock(self) -> dict[str, int]: ...
    @property
    def supply_used(self) -> int: ...
    @property
    def supply_limit(self) -> int: ...
    @property
    def defeated(self) -> list[int]: ...
    @property
    def own(self) -> list[Unit]: ...
    @property
    def allies(self) -> list[Unit]: ...
    @property
    def enemies(self) -> list[Unit]:
        """The enemy units and buildings in sight."""
    @property
    def enemy_buildings(self) -> list[Unit]:
        """As they were last seen."""
    @property
    def deposits(self) -> list[Unit]:
        """As they were last seen."""
    @property
    def enemy_starts(self) -> list[tuple[float, float]]:
        """Where each enemy began."""
    @property
    def fog(self) -> NDArray[np.uint8]:
        """By [y, x]: 0 is hidden, 1 explored and 2 visible."""
    @property
    def walls(self) -> NDArray[np.bool_]:
        """By [y, x]."""
    @property
    def briefing(self) -> dict[str, Any]:
        """What is known before the match: the teams, the starts, the rules' types and a seed for this bot."""
    @property
    def pending(self) -> list[dict[str, Any]]:
        """Its own orders that have not run yet."""
    @property
    def events(self) -> list[dict[str, Any]]:
        """What its team has witnessed since its last view, and its own refusals."""
    @property
    def production(self) -> list[dict[str, Any]]:
        """Its buildings' queues."""
    @property
    def gear(self) -> list[dict[str, Any]]:
        """The ammunition and cooldowns of its units that have used an ability."""
    @property
    def projectiles(self) -> list[dict[str, Any]]: ...
    @property
    def faction(self) -> str | None: ...
    @property
    def researched(self) -> list[str]: ...
    @property
    def researching(self) -> list[str]:
        """The research in its buildings' queues."""
    @property
    def conditions(self) -> list[dict[str, Any]]:
        """The energy, statuses and cooldowns of the units in sight that have any."""
    @property
    def board(self) -> dict[str, list[dict[str, Any]]]:
        """What the match's logic has told this player: its messages, objectives, counters and markers."""
    def meets_requirements(self, type: str) -> bool:
        """Whether it has the buildings, the research and the faction that a type requires."""
    def can_research(self, type: str) -> bool:
        """Whether it meets the requirements of some research, can pay for it, and has not begun it."""
    def can_cast(self, unit: _Id, type: str) -> bool:
        """Whether one of its own units has this ability, and could cast it now."""
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...
    def unit(self, id: _Id) -> Unit | None:
        """What this view has of a unit, if anything."""
    def can_afford(self, type: str) -> bool:
        """Whether the stock and the supply are enough."""
    def can_place(self, type: str, at: _Place) -> bool:
        """Whether a building fits there, for all that the player knows."""
    def route(self, start: _Place, goal: _Place, type: str | None = None) -> list[tuple[float, float]]:
        """The corners of a way past the known obstacles. It ends as near to the goal as the ground allows."""

@final
class Orders:
    """One player's answer to one view. With `queued`, an order waits for the unit's earlier ones."""

    def __new__(cls, view: View) -> Self: ...
    @property
    def view(self) -> View: ...
    @property
    def _sleep(self) -> int: ...
    @property
    def _resignation(self) -> str | None: ...
    def move(self, units: _Units, to: _Place, *, queued: bool = False, formation: bool = False) -> None: ...
    def attack_move(self, units: _Units, to: _Place, *, queued: bool = False, formation: bool = False) -> None: ...
    def patrol(self, units: _Units, to: _Place, *, queued: bool = False, formation: bool = False) -> None: ...
    def gather(self, units: _Units, to: _Place, *, queued: bool = False) -> None: ...
    def attack(self, units: _Units, target: _Id, *, queued: bool = False) -> None: ...
    def stop(self, units: _Units, *, queued: bool = False) -> None: ...
    def hold(self, units: _Units, *, queued: bool = False) -> None: ...
    def build(self, units: _Units, type: str, to: _Place, *, queued: bool = False) -> None: ...
    def train(self, units: _Units, type: str) -> None: ...
    def cancel(self, units: _Units, entry: SupportsIndex | None = None) -> None:
        """Cancels a site, or an entry of a building's queue: by default the last."""
    def rally(self, units: _Units, to: _Place) -> None: ...
    def aimed_shot(self, units: _Units, to: _Place) -> None: ...
    def teleport(self, units: _Units, to: _Place) -> None: ...
    def stance(self, units: _Units, type: str) -> None: ...
    def research(self, units: _Units, type: str) -> None: ...
    def cast(self, units: _Units, type: str, at: _Place | _Id | None = None, *, queued: bool = False) -> None:
        """`at` is a point, a unit or nothing, as the ability's `target` says."""
    def enter(self, units: _Units, target: _Id, *, queued: bool = False) -> None: ...
    def unload(self, units: _Units, to: _Place, *, queued: bool = False) -> None: ...
    def repair(self, units: _Units, target: _Id, *, queued: bool = False) -> None: ...
    def logic(
        self,
        command: str,
        value: SupportsIndex = 0,
        *,
        to: _Place | None = None,
        target: _Id | None = None,
        units: _Units | None = None,
    ) -> None:
        """One of the logic's own commands, which the briefing lists as `logic_commands`."""
    def sleep(self, turns: SupportsIndex) -> None:
        """The bot is not asked again for this many turns."""
    def resign(self, reason: str = "it resigned") -> None: ...
    def __len__(self) -> int: ...

# The rest is private to the package.

@final
class Setup:
    def __new__(
        cls,
        scenario: Path,
        map: Path | None,
        rules: Path | None,
        players: int | None,
        teams: list[int],
        units: int | None,
        turns: int | None,
        rate: int | None,
        revision: int | None,
        factions: list[str],
        logic: Path | None,
    ) -> Self: ...
    def equals(self, other: Setup) -> bool: ...
    def replay(self) -> bytes: ...
    def map_name(self) -> str: ...
    def teams(self) -> list[int]: ...
    def size(self) -> tuple[int, int]: ...
    def rate(self) -> int: ...
    def revision(self) -> int: ...
    def turn_limit(self) -> int: ...
    def types(self) -> list[str]: ...
    def resources(self) -> list[str]: ...
    def factions(self) -> list[str | None]: ...
    def research(self) -> list[str]: ...
    def abilities(self) -> list[str]: ...

@final
class Match:
    def __new__(cls, setup: Setup, seed: int, seats: _Seats, delay: int) -> Self: ...
    @staticmethod
    def load(replay: bytes, coming: bytes | None, end: int, seats: _Seats, delay: int, since: list[int]) -> Match: ...
    def save(self) -> tuple[tuple[bytes, bytes], list[int]]: ...
    def copy(self) -> Match: ...
    def step(self, turns: int) -> None: ...
    def forget_events(self, player: int) -> None: ...
    def view(self, player: int) -> View: ...
    def submit(self, orders: Orders) -> None: ...
    def replay(self, players: list[str]) -> bytes: ...
    def render(self, size: int, eye: int | None) -> NDArray[np.uint8]: ...
    def setup(self) -> Setup: ...
    def turn(self) -> int: ...
    def hash(self) -> str: ...
    def is_over(self) -> bool: ...
    def winners(self) -> list[int]: ...

@final
class EnvironmentBatch:
    def __new__(
        cls,
        setup: Setup,
        count: int,
        seats: _Seats,
        frame_skip: int,
        delay: int,
        shaping: float,
        rows: int | None,
        mirror: bool,
        threads: int | None,
    ) -> Self: ...
    def rows(self) -> int: ...
    def names(self) -> dict[str, list[str]]: ...
    def reset(self, seeds: dict[int, int | None], out: _Arrays) -> None: ...
    def restart_finished(self, out: _Arrays) -> None: ...
    def observe(self, out: _Arrays) -> None: ...
    def state(self, index: int) -> NDArray[np.float32]: ...
    def state_length(self) -> int: ...
    def first_finished(self) -> int | None: ...
    def step(
        self, actions: NDArray[np.int64], out: _Arrays
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], NDArray[np.int8]]: ...
    def has_started(self) -> bool: ...
    def is_over(self, index: int) -> bool: ...
    def replay(self, index: int, players: list[str]) -> bytes: ...
    def render(self, index: int, size: int) -> NDArray[np.uint8]: ...
    def copy(self) -> EnvironmentBatch: ...
    def save(self) -> list[Any]: ...
    def load(self, saved: list[Any]) -> None: ...

@final
class PolicyAdapter:
    def __new__(cls, setup: Setup, frame_skip: int, rows: int | None, mirror: bool) -> Self: ...
    def observe(self, view: View, rows: _Rows | None) -> tuple[_Arrays, _Rows]: ...
    def act(self, orders: Orders, rows: _Rows, actions: NDArray[np.int64]) -> None: ...

@final
class Tournament:
    def __new__(cls, setup: Setup, seed: int, bots: Sequence[tuple[str, _BotSpec]], games: int, delay: int) -> Self: ...
    def fixture(self, number: int) -> tuple[int, list[int]]: ...
    def play(self, number: int, records: bool) -> _Played: ...
    def stop(self) -> None: ...
    def standings(self, verdicts: list[_Verdict]) -> list[dict[str, Any]]: ...

@final
class Replay:
    def __new__(cls, bytes: bytes) -> Self: ...
    def setup(self) -> Setup: ...
    def facts(self) -> dict[str, Any]: ...
    def commands(self, start: int, stop: int) -> _Arrays: ...
    def units(self, turns: tuple[int, int, int], eye: int | None) -> _Arrays: ...
    def players(self, turns: tuple[int, int, int]) -> tuple[_Arrays, _Arrays]: ...

@final
class FolderLock:
    def __new__(cls, folder: Path) -> Self: ...
    def close(self) -> None: ...

def read_replay(file: Path, most: int) -> bytes: ...
def join(
    ticket: str,
    bot: _BotSpec,
    name: str,
    team: int | None,
    seat: int | None,
    predict: int,
    folder: Path | None,
    overwrite: bool,
    faction: str | None,
    hub: str | None,
) -> dict[str, Any]: ...
def command(arguments: list[str], bots: Sequence[tuple[str, _BotSpec]]) -> int: ...
