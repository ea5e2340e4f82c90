"""A match without a network, played by views and orders."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _checks as check
from . import _native
from ._bots import Bot, Player, name_of, notify_finish, seated
from ._native import Orders, View
from ._replay import Replay
from ._setup import Setup, SetupLike, as_setup


class Match:
    """`bots` has a bot for each seat, or None for a seat that is played by `submit`, as all are by default.

    Orders run `delay` turns after they are given. A scripted bot has no time limit here, and its exceptions reach the
    caller.

    A clone or a pickle includes the bots. A scripted bot may keep a `Unit`, but cannot be pickled if it keeps a `View`.
    """

    def __init__(
        self, setup: SetupLike = "duel", bots: Sequence[Player | None] | None = None, *, seed: int = 0, delay: int = 0
    ) -> None:
        setup = as_setup(setup)
        self._seat(bots, setup.players, delay)
        seed = check.whole("seed", seed, 0, check.MAX_SEED)
        self._native = _native.Match(setup._native, seed, self._built_in, self._delay)

    @classmethod
    def from_replay(
        cls,
        replay: Replay | check.StrPath,
        turn: int | None = None,
        bots: Sequence[Player | None] | None = None,
        *,
        delay: int = 0,
    ) -> Self:
        """The match of a replay before `turn`, or at its end, to look at or to play on from."""
        replay = replay if isinstance(replay, Replay) else Replay(replay)
        end = replay.turns if turn is None else check.whole("turn", turn, 0, replay.turns)
        match, players = cls.__new__(cls), replay.setup.players
        match._seat(bots, players, delay)
        since = [max(end - 1, 0)] * players
        match._native = _native.Match.load(bytes(replay), None, end, match._built_in, match._delay, since)
        return match

    def _seat(self, bots: Sequence[Player | None] | None, players: int, delay: int) -> None:
        seats = seated(bots, players)
        self._delay = check.whole("delay", delay, 0, check.MAX_DELAY)
        self._names = ["python" if bot is None else name_of(bot) for bot in seats]
        self._built_in = [bot if isinstance(bot, str) else None for bot in seats]
        self._scripted: dict[int, Bot] = {seat: bot() for seat, bot in enumerate(seats) if callable(bot)}
        # The turn before which each scripted bot that still plays is asked next.
        self._wakes = dict.fromkeys(self._scripted, 0)

    def _player(self, name: str, given: int) -> int:
        return check.whole(name, given, 0, len(self._names) - 1)

    @property
    def setup(self) -> Setup:
        """The match's setup."""
        return Setup._of(self._native.setup())

    @property
    def turn(self) -> int:
        """The turn that runs next."""
        return self._native.turn()

    @property
    def hash(self) -> str:
        """The hash of the whole state, as the `phalanx` command prints it."""
        return self._native.hash()

    @property
    def is_over(self) -> bool:
        """Whether it is decided, or has reached its turn limit."""
        return self._native.is_over()

    @property
    def winners(self) -> list[int]:
        """The seats that have won. There are none in a draw."""
        return self._native.winners()

    def view(self, player: int) -> View:
        """What a player sees now. Its events are those of the last `step`."""
        return self._native.view(self._player("player", player))

    def orders(self, player: int) -> Orders:
        """Empty orders for a player's present view, to fill and `submit`."""
        return Orders(self.view(player))

    def submit(self, orders: Orders) -> None:
        """Gives orders for a seat that has no bot."""
        seat = self._player("the player of these orders", check.instance("orders", orders, Orders).view.player)
        if self.is_over:
            raise RuntimeError("the match is over")
        if self._built_in[seat] is not None or seat in self._scripted:
            raise ValueError(f"player {seat} is played by the bot {self._names[seat]}")
        self._native.submit(orders)

    def step(self, turns: int = 1) -> None:
        """Runs this many turns, or as many as the match has left."""
        end = self.turn + check.whole("turns", turns, 0, check.MAX_TURNS)
        if self.is_over:
            return
        for seat in range(len(self._names)):
            if seat not in self._wakes:
                self._native.forget_events(seat)
        while self.turn < end and not self.is_over:
            for seat in [seat for seat, wake in self._wakes.items() if wake <= self.turn]:
                self._ask(seat)
            self._native.step(min([end, *self._wakes.values()]) - self.turn)
        if self.is_over:
            for bot in self._scripted.values():
                notify_finish(bot, self.winners)

    def _ask(self, seat: int) -> None:
        orders = self.orders(seat)
        is_defeated = seat in orders.view.defeated
        if not is_defeated:
            self._scripted[seat].act(orders.view, orders)
            self._native.submit(orders)
        self._native.forget_events(seat)
        self._wakes[seat] = self.turn + orders._sleep
        if is_defeated or orders._resignation is not None:
            del self._wakes[seat]

    def play(self) -> list[int]:
        """Runs to the end, and returns the winners."""
        self.step(check.MAX_TURNS)
        return self.winners

    def clone(self) -> Self:
        """A match that goes on by itself from here. Scripted bots are copied with `copy.deepcopy`."""
        other = type(self).__new__(type(self))
        other._copy_from(self)
        return other

    def restore(self, clone: "Match") -> None:
        """Goes back, or forward, to a clone, which stays as it is."""
        self._copy_from(check.instance("clone", clone, Match))

    def _copy_from(self, other: "Match") -> None:
        self._scripted, self._native = copy.deepcopy(other._scripted), other._native.copy()
        self._delay, self._names, self._built_in = other._delay, other._names, other._built_in
        self._wakes = dict(other._wakes)

    def replay(self) -> Replay:
        """The match so far."""
        return Replay(self._native.replay(self._names))

    def render(self, size: int = 512, eye: int | None = None) -> NDArray[np.uint8]:
        """An RGB picture whose longer side has `size` pixels. With `eye`, it has that player's fog."""
        return self._native.render(check.picture_size("size", size), None if eye is None else self._player("eye", eye))

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.clone()

    def __getstate__(self) -> dict[str, Any]:
        (replay, coming), since = self._native.save()
        game = {"replay": replay, "coming": coming, "since": since, "delay": self._delay}
        seats = {"names": self._names, "built_in": self._built_in, "scripted": self._scripted, "wakes": self._wakes}
        return {"format": check.PICKLE_FORMAT, **game, **seats}

    def __setstate__(self, state: dict[str, Any]) -> None:
        saved = check.pickled(state)
        self._delay, self._names, self._built_in = saved["delay"], saved["names"], saved["built_in"]
        self._scripted, self._wakes = saved["scripted"], saved["wakes"]
        self._native = _native.Match.load(
            saved["replay"], saved["coming"], check.MAX_TURNS, self._built_in, self._delay, saved["since"]
        )

    def __repr__(self) -> str:
        return f"<Match of {', '.join(self._names)} before turn {self.turn}>"
