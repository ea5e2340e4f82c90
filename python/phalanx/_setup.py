"""The setup of a match: its scenario, map, rules and players."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self, TypeAlias

from . import _checks as check
from . import _native
from ._checks import StrPath

# The package's own scenarios, and the seconds that each lasts by default.
SECONDS = {"duel": 60, "squads": 30, "bases": 300}
COMMAND_SCENARIOS = ("battle", "skirmish", "range")
DEFAULT_RATE = 20


def own_scenario(name: str) -> Path | None:
    name = name.strip().lower()
    return Path(__file__).with_name("scenarios") / f"{name}.toml" if name in SECONDS else None


class Setup:
    """A scenario with its map, rules, players and turn limit. It never changes.

    `scenario` is "duel", "squads", "bases", "skirmish", "battle", "range" or a scenario file. The other arguments are
    the options of the `phalanx` command by the same names.

    The package's `phalanx` command knows these names too, as in `phalanx serve --scenario duel`, but keeps its own
    default for `--turns`.
    """

    def __init__(
        self,
        scenario: StrPath = "duel",
        *,
        map: StrPath | None = None,
        rules: StrPath | None = None,
        players: int | None = None,
        teams: Sequence[int] = (),
        units: int | None = None,
        turns: int | None = None,
        rate: int | None = None,
        revision: int | None = None,
        factions: Sequence[str] = (),
        logic: StrPath | None = None,
    ) -> None:
        file = check.path("scenario", scenario)
        name = str(file).strip().lower()
        rate = check.whole_or_none("rate", rate, 5, 120)
        turns = check.whole_or_none("turns", turns, 1, check.MAX_TURNS)
        if units is not None and name != "battle":
            raise ValueError(f"units is only for the scenario 'battle', not for {str(file)!r}")
        if own := own_scenario(name):
            file = own
            turns = turns or SECONDS[name] * (rate or DEFAULT_RATE)
        elif name in COMMAND_SCENARIOS:
            file = Path(name)
        elif not file.suffix and not file.exists():
            known = ", ".join([*SECONDS, *COMMAND_SCENARIOS])
            raise ValueError(f"the scenario {str(file)!r} is no file, and none of {known}")
        if not isinstance(teams, Iterable):
            raise check.wrong_type("teams", "a team's number for each player", teams)
        if isinstance(factions, str) or not isinstance(factions, Iterable):
            raise check.wrong_type("factions", "a faction's name for each player", factions)
        self._native = _native.Setup(
            file,
            check.path_or_none("map", map),
            check.path_or_none("rules", rules),
            check.whole_or_none("players", players, 1, check.MAX_PLAYERS),
            [check.whole("each of teams", team, 0, check.MAX_PLAYERS - 1) for team in teams],
            check.whole_or_none("units", units, 1, 2_000_000),
            turns,
            rate,
            check.whole_or_none("revision", revision, 1, 2**32 - 1),
            [check.instance("each of factions", faction, str) for faction in factions],
            check.path_or_none("logic", logic),
        )

    @classmethod
    def _of(cls, native: _native.Setup) -> Self:
        setup = cls.__new__(cls)
        setup._native = native
        return setup

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self.teams)

    @property
    def teams(self) -> list[int]:
        """Each seat's team."""
        return self._native.teams()

    @property
    def size(self) -> tuple[int, int]:
        """The map's width and height in cells."""
        return self._native.size()

    @property
    def rate(self) -> int:
        """Turns a second."""
        return self._native.rate()

    @property
    def revision(self) -> int:
        """The revision of the RTS, which decides how units behave. By default it is the newest."""
        return self._native.revision()

    @property
    def turn_limit(self) -> int:
        """A match that has run this many turns is a draw."""
        return self._native.turn_limit()

    @property
    def types(self) -> list[str]:
        """The rules' types of units, buildings and deposits. A replay's column `type` counts in this list."""
        return self._native.types()

    @property
    def factions(self) -> list[str | None]:
        """Each seat's faction, or None if the rules have none."""
        return self._native.factions()

    @property
    def research(self) -> list[str]:
        """The rules' research. For the order "research", a replay's column `type` counts in this list."""
        return self._native.research()

    @property
    def abilities(self) -> list[str]:
        """The rules' abilities. For the order "cast", a replay's column `type` counts in this list."""
        return self._native.abilities()

    @property
    def resources(self) -> list[str]:
        """The rules' resources."""
        return self._native.resources()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setup) and self._native.equals(other._native)

    def __hash__(self) -> int:
        return hash((self.size, self.players, self.turn_limit))

    def __getstate__(self) -> bytes:
        return self._native.replay()

    def __setstate__(self, state: bytes) -> None:
        self._native = _native.Replay(state).setup()

    def __repr__(self) -> str:
        return f"<Setup: {self.players} players on {self._native.map_name()}, up to {self.turn_limit} turns>"


SetupLike: TypeAlias = Setup | StrPath


def as_setup(given: SetupLike) -> Setup:
    return given if isinstance(given, Setup) else Setup(given)
