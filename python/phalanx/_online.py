"""Lets a bot join and play a live match."""

from dataclasses import dataclass
from pathlib import Path

from . import _checks as check
from . import _native
from ._bots import Player, checked, name_of
from ._guard import guarded

MAX_PREDICT = 128


@dataclass(frozen=True)
class Joined:
    """How a live match went for the bot."""

    player: int | None
    completed: bool
    """Whether it was decided or reached its turn limit. If not, `ending` has the cause."""
    winners: list[int]
    turns: int
    final_hash: str | None
    ending: str
    forfeit: str | None
    replay: Path | None
    reports: list[Path]
    """The files of any desync reports."""


def join(
    ticket: str,
    bot: Player,
    *,
    name: str | None = None,
    team: int | None = None,
    seat: int | None = None,
    predict: int = 0,
    time_limit: float | None = 1.0,
    out: check.StrPath | None = None,
    overwrite: bool = False,
    faction: str | None = None,
    hub: str | None = None,
) -> Joined:
    """Lets a bot play the live match of a ticket to its end. Raises ConnectionError if it does not get in.

    With `hub`, which is the line of the game's hub, `ticket` can be a code.

    `out` gets the replay and the hash log. After a crash, the same call takes the seat back. `seat` insists on one
    seat, as a resumed match needs if the name does not say which.
    """
    joined = _native.join(
        check.instance("ticket", ticket, str),
        guarded(checked("bot", bot), check.time_limit(time_limit)),
        name_of(bot) if name is None else check.instance("name", name, str),
        check.whole_or_none("team", team, 0, check.MAX_PLAYERS - 1),
        check.whole_or_none("seat", seat, 0, check.MAX_PLAYERS - 1),
        check.whole("predict", predict, 0, MAX_PREDICT),
        check.path_or_none("out", out),
        bool(overwrite),
        None if faction is None else check.instance("faction", faction, str),
        None if hub is None else check.instance("hub", hub, str),
    )
    return Joined(**joined)
