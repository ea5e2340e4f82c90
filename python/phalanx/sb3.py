"""Phalanx's matches as a vector environment of Stable-Baselines3, which must be installed."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from ._envs.batch import Observation, Options
from ._envs.vector import VectorEnv
from ._setup import SetupLike

__all__ = ["VecEnv"]


class VecEnv(vec_env.VecEnv):  # type: ignore[misc, unused-ignore]
    """A `phalanx.VectorEnv`, with the same arguments, for PPO, MaskablePPO and the rest. That is its `envs`.

    The info of an episode's last step has `result`. Wrap it in `VecMonitor` for the episodes' rewards and lengths.
    """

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
        mode = AutoresetMode.SAME_STEP
        envs = VectorEnv(
            num_envs, setup, opponent=opponent, player=player, threads=threads, autoreset_mode=mode, **options
        )
        self.envs = envs
        self._actions: NDArray[Any] | None = None
        self._masks: NDArray[np.bool_] | None = None
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def _noted(self, observations: Observation) -> Observation:
        self._masks = observations["action_mask"].reshape(self.num_envs, -1).astype(np.bool_)
        return observations

    def reset(self) -> Observation:
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        return self._noted(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observation, NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        if self._actions is None:
            raise RuntimeError("there are no actions yet: call step_async()")
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": it} for it in truncated.tolist()]
        for index in np.flatnonzero(terminated | truncated):
            infos[index] |= {"terminal_observation": info["final_obs"][index], "result": int(info["result"][index])}
        return self._noted(observations), rewards, terminated | truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """For each environment, the present `action_mask` with its rows end to end."""
        if self._masks is None:
            raise RuntimeError("there is no episode yet: call reset()")
        return self._masks

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or hasattr(self.envs, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"{attr_name} cannot be set: the options are fixed when the environment is made")

    def env_method(self, method_name: str, *_: Any, indices: VecEnvIndices = None, **__: Any) -> list[Any]:
        """Calls `action_masks` or `replay` for each environment."""
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        if method_name == "replay":
            return [self.envs.replay(index) for index in self._get_indices(indices)]
        raise AttributeError(f"the environments have no method {method_name!r}: they have action_masks and replay")

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self.envs.render() or [None] * self.num_envs

    def close(self) -> None:
        self.envs.close()
