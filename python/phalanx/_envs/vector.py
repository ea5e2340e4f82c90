"""The Gymnasium vector environment, whose matches step together on all cores."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium import vector
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .._replay import Replay
from .._setup import SetupLike, as_setup
from .batch import Batch, Observation, Options
from .common import BatchedEnv, checked_seed, observation_at, seats_against
from .spaces import ActionSpace

MAX_ENVS = 65_536


class VectorEnv(BatchedEnv, vector.VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """`num_envs` of `Env` as one, on `threads` with the GIL released. By default there is one for each core.

    With `opponent=None` agents play each other, and each match's seats are neighbouring environments.

    `autoreset_mode` is one of Gymnasium's. With `NEXT_STEP`, the default, the step after an episode's last one starts
    the next, and ignores its actions. With `SAME_STEP`, the last step starts the next, and its info has `final_obs` and
    `final_info`. With `DISABLED`, pass `options={"reset_mask": mask}` to `reset`.

    `reset`, `step` and `observe` write into the arrays of `out`, if you pass one, such as an earlier observation.

    In a duel of agents, environments 2K and 2K + 1 are the seats of match K. No result depends on `threads`.
    `gymnasium.make_vec("Phalanx-v0", 256)` makes one too. The limits are 65,536 environments, 4,000,000 starting units
    and 1 GiB of observations a step.
    """

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012
    action_space: ActionSpace
    _autoreset_mode = vector.AutoresetMode.NEXT_STEP

    def __init__(
        self,
        num_envs: int,
        setup: SetupLike = "duel",
        *,
        opponent: str | None = "rush",
        player: int = 0,
        threads: int | None = None,
        autoreset_mode: str | vector.AutoresetMode = vector.AutoresetMode.NEXT_STEP,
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
        if autoreset_mode not in [name for mode in vector.AutoresetMode for name in (mode, mode.value)]:
            modes = ", ".join(repr(mode.value) for mode in vector.AutoresetMode)
            raise ValueError(f"autoreset_mode must be one of {modes}, not {autoreset_mode!r}")
        self._autoreset_mode = vector.AutoresetMode(autoreset_mode)
        self._open(Batch(setup, seats, num_envs // agents, threads, options))

    @property
    def _agents(self) -> int:
        return self._batch.seats.count(None)

    def _derived(self) -> dict[str, Any]:
        batch, count = self._batch, self._batch.count * self._agents
        derived = super()._derived()
        return derived | {
            "metadata": derived["metadata"] | {"autoreset_mode": self._autoreset_mode},
            "num_envs": count,
            "single_observation_space": batch.observation_space(),
            "single_action_space": batch.action_space(),
            "observation_space": batch.observation_space(count),
            "action_space": batch.action_space(count),
        }

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """A seed for each match."""
        if not isinstance(seed, list | tuple | np.ndarray):
            first = check.whole_or_none("seed", seed, 0, check.MAX_SEED)
            return [None if first is None else (first + index) & check.MAX_SEED for index in range(self._batch.count)]
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must have {self.num_envs} entries, one for each environment, not {len(seed)}")
        return [checked_seed(it) for it in seed][:: self._agents]

    def _chosen(self, options: dict[str, Any] | None) -> Sequence[int]:
        """The matches that a reset starts."""
        if not isinstance(options, dict) or "reset_mask" not in options:
            return range(self._batch.count)
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of the shape {mask.shape}")
        return [int(index) for index in np.flatnonzero(mask.reshape(-1, self._agents).any(axis=1))]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
        out: Observation | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts every match anew, or those in `options["reset_mask"]`.

        Match K has `seed` + K, or without a seed one that follows from its last. Out of a list with a seed for each
        environment, a match takes that of its first.
        """
        seeds, chosen = self._seeds(seed), self._chosen(options)
        observations = self._batch.reset({index: seeds[index] for index in chosen}, out)
        super().reset(seed=seeds[0])
        return observations, {}

    def step(
        self, actions: ArrayLike, *, out: Observation | None = None
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Takes an action for each row of each environment. The info has `result` where `_result` is true."""
        mode, native = self._autoreset_mode, self._batch.native
        if mode is vector.AutoresetMode.DISABLED and (index := native.first_finished()) is not None:
            raise RuntimeError(f"the episode of environment {index * self._agents} is over: reset it with a reset_mask")
        flat = self._batch.actions("actions", actions, self.num_envs)
        observations, (rewards, terminated, truncated, results) = self._batch.step(flat, out)
        ended = terminated | truncated
        info: dict[str, Any] = {"result": results, "_result": ended}
        if mode is vector.AutoresetMode.SAME_STEP and ended.any():
            last = np.full(self.num_envs, None, object)
            for it in np.flatnonzero(ended):
                last[it] = {key: array.copy() for key, array in observation_at(observations, int(it)).items()}
            info |= {"final_obs": last, "_final_obs": ended, "final_info": dict(info), "_final_info": ended}
            native.restart_finished(observations)
        return observations, rewards, terminated, truncated, info

    def observe(self, *, out: Observation | None = None) -> Observation:
        """The present observations again, as are needed after `restore`."""
        return self._batch.observe(out)

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """With the render mode `rgb_array`, a picture for each environment, without fog."""
        if not self.render_mode:
            return None
        pictures = map(self._batch.render, range(self._batch.count))
        return tuple(picture for picture in pictures for _ in range(self._agents))

    def replay(self, index: int) -> Replay:
        """One environment's episode so far. One that has ended stays until the next episode starts."""
        return self._batch.replay(check.whole("index", index, 0, self.num_envs - 1) // self._agents)
