"""The Gymnasium vector environment, whose matches step together on all cores."""

from typing import Any, Unpack

import numpy as np
from gymnasium import vector
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .._replay import Replay
from .._setup import SetupLike, as_setup
from .batch import Batch, Observation, Options
from .common import BatchedEnv, checked_seed, seats_against
from .spaces import ActionSpace

MAX_ENVS = 65_536


class VectorEnv(BatchedEnv, vector.VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """`num_envs` of `Env` as one, on `threads` with the GIL released. By default there is one for each core.

    With `opponent=None` agents play each other, and each match's seats are neighbouring environments. The step after
    an episode's last one starts the next, and ignores its actions.

    In a duel of agents, environments 2K and 2K + 1 are the seats of match K. No result depends on `threads`.
    `gymnasium.make_vec("Phalanx-v0", 256)` makes one too. The limits are 65,536 environments, 4,000,000 starting units
    and 1 GiB of observations a step.
    """

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012
    action_space: ActionSpace

    def __init__(
        self,
        num_envs: int,
        setup: SetupLike = "duel",
        *,
        opponent: str | None = "rush",
        player: int = 0,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        num_envs, setup = check.whole("num_envs", num_envs, 1, MAX_ENVS), as_setup(setup)
        if opponent is None and player != 0:
            raise ValueError("with no opponent, agents have every seat, so there is no player to choose")
        seats: list[str | None] = [None] * setup.players if opponent is None else seats_against(opponent, player, setup)
        agents = seats.count(None)
        if num_envs % agents:
            raise ValueError(f"with no opponent, num_envs must be a multiple of {agents}, not {num_envs}")
        threads = check.whole_or_none("threads", threads, 1, check.MAX_THREADS)
        self._open(Batch(setup, seats, num_envs // agents, threads, options))

    @property
    def _agents(self) -> int:
        return self._batch.seats.count(None)

    def _derived(self) -> dict[str, Any]:
        batch, count = self._batch, self._batch.count * self._agents
        return super()._derived() | {
            "num_envs": count,
            "single_observation_space": batch.observation_space(),
            "single_action_space": batch.action_space(),
            "observation_space": batch.observation_space(count),
            "action_space": batch.action_space(count),
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts every match anew. Match K has `seed` + K, or without a seed one that follows from its last."""
        if isinstance(options, dict) and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: an episode that ends is reset by the next step")
        seed = checked_seed(seed)
        super().reset(seed=seed)
        return self._batch.reset(seed), {}

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Takes an action for each row of each environment. The info has `result` where `_result` is true."""
        flat = self._batch.actions("actions", actions, self.num_envs)
        observations, rewards, terminated, truncated, results = self._batch.native.step(flat)
        return observations, rewards, terminated, truncated, {"result": results, "_result": terminated | truncated}

    def observe(self) -> Observation:
        """The present observations again, as are needed after `restore`."""
        return self._batch.native.observe()

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """With the render mode `rgb_array`, a picture for each environment, without fog."""
        if not self.render_mode:
            return None
        pictures = map(self._batch.render, range(self._batch.count))
        return tuple(picture for picture in pictures for _ in range(self._agents))

    def replay(self, index: int) -> Replay:
        """One environment's episode so far. One that has ended stays until the next step."""
        return self._batch.replay(check.whole("index", index, 0, self.num_envs - 1) // self._agents)
