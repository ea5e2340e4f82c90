"""The batch of matches behind each environment, with its options and its spaces."""

import copy
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypedDict

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .. import _native
from .._replay import Replay
from .._setup import Setup
from .spaces import ActionSpace, observation_space

MAX_FRAME_SKIP = 1000
MAX_ROWS = 1024

Observation: TypeAlias = dict[str, NDArray[Any]]
Scores: TypeAlias = tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], NDArray[np.int8]]
"""Each agent's reward, whether its episode is terminated or truncated, and its result."""


class Options(TypedDict, total=False):
    """The keyword options that every environment takes."""

    frame_skip: int
    delay: int
    shaping: float
    max_units: int | None
    mirror: bool
    render_mode: str | None
    render_size: int


DEFAULTS: Options = {
    "frame_skip": 4,
    "delay": 0,
    "shaping": 0.0,
    "max_units": None,
    "mirror": True,
    "render_mode": None,
    "render_size": 512,
}


@dataclass(frozen=True)
class Names:
    """What the numbers of an environment mean."""

    actions: list[str]
    """The name of each action, by its number."""
    features: list[str]
    """The columns of `units` and `enemies`."""
    player: list[str]
    """The values of `player`."""
    planes: list[str]
    """The planes of `grid`."""
    types: list[str]
    """In `grid`, a type is its place in this list plus 1."""


def with_defaults(given: Options) -> Options:
    """Fills in the defaults, and checks each option."""
    if unknown := sorted(given.keys() - DEFAULTS.keys()):
        raise TypeError(f"there is no option {unknown[0]!r}: the options are {', '.join(DEFAULTS)}")
    options = DEFAULTS | given
    if options["render_mode"] not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {options['render_mode']!r}")
    return {
        "frame_skip": check.whole("frame_skip", options["frame_skip"], 1, MAX_FRAME_SKIP),
        "delay": check.whole("delay", options["delay"], 0, check.MAX_DELAY),
        "shaping": check.finite("shaping", options["shaping"], 0, 1e6),
        "max_units": check.whole_or_none("max_units", options["max_units"], 1, MAX_ROWS),
        "mirror": check.instance("mirror", options["mirror"], bool),
        "render_mode": options["render_mode"],
        "render_size": check.picture_size("render_size", options["render_size"]),
    }


def arrays_of(out: Observation | None) -> Observation:
    """The dict that a call fills: the caller's, or a new one."""
    return {} if out is None else check.instance("out", out, dict)


class Batch:
    """Matches that step together.

    `seats` has each seat's built-in bot, or None for an agent. Arrays are ordered by match, and then by agent.
    """

    def __init__(
        self, setup: Setup, seats: list[str | None], count: int, threads: int | None, options: Options
    ) -> None:
        self.setup, self.seats, self.count, self.threads = setup, seats, count, threads
        self.options = chosen = with_defaults(options)
        pace = (chosen["frame_skip"], chosen["delay"], chosen["shaping"])
        form = (chosen["max_units"], chosen["mirror"])
        self.native = _native.EnvironmentBatch(setup._native, count, seats, *pace, *form, threads)
        self.names = Names(**self.native.names())
        self.rows = self.native.rows()

    def observation_space(self, *leading: int) -> spaces.Dict:
        (width, height), names = self.setup.size, self.names
        shapes = {
            "action_mask": (self.rows, len(names.actions)),
            "enemies": (self.rows, len(names.features)),
            "grid": (len(names.planes), height, width),
            "player": (len(names.player),),
            "units": (self.rows, len(names.features)),
        }
        return observation_space({key: (*leading, *shape) for key, shape in shapes.items()}, len(names.types))

    def action_space(self, *leading: int) -> ActionSpace:
        return ActionSpace(np.full((*leading, self.rows), len(self.names.actions)))

    def actions(self, name: str, given: ArrayLike, *leading: int) -> NDArray[np.int64]:
        return check.integers(name, given, (*leading, self.rows))

    def reset(self, seeds: Mapping[int, int | None], out: Observation | None = None) -> Observation:
        """Starts the matches that `seeds` names anew."""
        out = arrays_of(out)
        if not self.native.has_started():
            seeds = {index: secrets.randbits(64) if seed is None else seed for index, seed in seeds.items()}
        self.native.reset(dict(seeds), out)
        return out

    def step(self, actions: NDArray[np.int64], out: Observation | None = None) -> tuple[Observation, Scores]:
        out = arrays_of(out)
        return out, self.native.step(actions, out)

    def observe(self, out: Observation | None = None) -> Observation:
        out = arrays_of(out)
        self.native.observe(out)
        return out

    def replay(self, index: int) -> Replay:
        return Replay(self.native.replay(index, [bot or "agent" for bot in self.seats]))

    def render(self, index: int) -> NDArray[np.uint8]:
        return self.native.render(index, self.options["render_size"])

    def is_like(self, other: "Batch") -> bool:
        return (self.setup, self.seats, self.count, self.options) == (
            other.setup,
            other.seats,
            other.count,
            other.options,
        )

    def __copy__(self) -> Self:
        other = type(self).__new__(type(self))
        vars(other).update(vars(self), native=self.native.copy())
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return copy.copy(self)

    def to_saved(self) -> dict[str, Any]:
        arguments = (self.setup, self.seats, self.count, self.threads, self.options)
        return {"format": check.PICKLE_FORMAT, "arguments": arguments, "matches": self.native.save()}

    @classmethod
    def from_saved(cls, state: dict[str, Any]) -> Self:
        setup, seats, count, threads, options = check.pickled(state)["arguments"]
        # Release 0.1.0 did not mirror.
        batch = cls(setup, seats, count, threads, {"mirror": False} | options)
        if state["matches"]:
            batch.native.load(state["matches"])
        return batch
