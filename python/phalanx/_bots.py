"""The types of the bots that users pass in, and the checks of those arguments."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeAlias

from . import _checks as check
from ._native import Orders, View


class Bot(Protocol):
    """A scripted bot: any object with `act`. It need not inherit from this.

    If it has a method `finish(winners)`, that is called when its match ends.
    """

    def act(self, view: View, orders: Orders) -> None:
        """Answers a view by calling methods of `orders`."""


BotFactory: TypeAlias = Callable[[], Bot]
# A built-in bot's name, or what makes a scripted one for each seat of each match, such as its class.
Player: TypeAlias = str | BotFactory
Players: TypeAlias = Sequence[Player] | Mapping[str, Player]


def checked(name: str, given: Player) -> Player:
    if isinstance(given, str):
        return given
    expected = "a built-in bot's name, a bot's class, or a function without arguments that makes a bot"
    if not callable(given) or (hasattr(given, "act") and not isinstance(given, type)):
        raise check.wrong_type(name, expected, given)
    if isinstance(given, type) and not hasattr(given, "act"):
        raise TypeError(f"{name}: the class {given.__name__} has no method act(view, orders)")
    try:
        inspect.signature(given).bind()
    except TypeError as error:
        raise TypeError(f"{name} must be {expected}, but {name_of(given)} is {error}") from None
    return given


def name_of(player: Player) -> str:
    if isinstance(player, functools.partial):
        return name_of(player.func)
    return player if isinstance(player, str) else getattr(player, "__name__", type(player).__name__)


def named(bots: Players) -> list[tuple[str, Player]]:
    if isinstance(bots, Mapping):
        return [(check.instance("a bot's name", name, str), checked(f"bots[{name!r}]", bots[name])) for name in bots]
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        raise check.wrong_type("bots", "a list of bots, or a dict of them by name", bots)
    return [(name_of(bot), checked(f"bots[{index}]", bot)) for index, bot in enumerate(bots)]


def seated(bots: Sequence[Player | None] | None, players: int) -> list[Player | None]:
    if bots is None:
        return [None] * players
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        raise check.wrong_type("bots", "a list with a bot or None for each seat", bots)
    if len(bots) != players:
        raise ValueError(f"bots must have a bot or None for each of {players} seats, not {len(bots)}")
    return [None if bot is None else checked(f"bots[{seat}]", bot) for seat, bot in enumerate(bots)]


def notify_finish(bot: Bot, winners: list[int]) -> None:
    if hasattr(bot, "finish"):
        bot.finish(winners)
