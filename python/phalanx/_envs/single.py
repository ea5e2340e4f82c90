"""The Gymnasium environment, with one agent against a built-in bot."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._replay import Replay
from .._setup import SetupLike, as_setup
from .batch import Batch, Observation, Options
from .common import BatchedEnv, checked_seed, observation_at, seats_against
from .spaces import ActionSpace


class Env(BatchedEnv, gymnasium.Env[Observation, ArrayLike]):
    """The agent has the seat `player`, and the built-in bot `opponent` has all others."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012
    action_space: ActionSpace

    def __init__(
        self, setup: SetupLike = "duel", *, opponent: str = "rush", player: int = 0, **options: Unpack[Options]
    ) -> None:
        setup = as_setup(setup)
        self._open(Batch(setup, seats_against(opponent, player, setup), 1, 1, options))

    def _derived(self) -> dict[str, Any]:
        spaces = {"observation_space": self._batch.observation_space(), "action_space": self._batch.action_space()}
        return super()._derived() | spaces

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts a match with this seed, or with the next one that follows from the last. It ignores `options`."""
        seed = checked_seed(seed)
        super().reset(seed=seed)
        return observation_at(self._batch.reset(seed), 0), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Takes an action for each row. The last step's info has `result`: 1 for a win, -1 for a loss, 0 for a draw."""
        self._expect_running()
        observations, *scores = self._batch.native.step(self._batch.actions("action", action))
        reward, terminated, truncated, result = (np.asarray(score).item() for score in scores)
        info = {"result": result} if terminated or truncated else {}
        return observation_at(observations, 0), reward, terminated, truncated, info

    def observe(self) -> Observation:
        """The present observation again, as is needed after `restore`."""
        return observation_at(self._batch.native.observe(), 0)

    def render(self) -> NDArray[np.uint8] | None:
        """With the render mode `rgb_array`, a picture of the match without fog."""
        return self._batch.render(0) if self.render_mode else None

    def replay(self) -> Replay:
        """The episode so far."""
        return self._batch.replay(0)
