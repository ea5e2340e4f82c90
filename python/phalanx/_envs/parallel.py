"""The PettingZoo environment, with an agent in each seat."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .._setup import SetupLike
from .batch import Observation, Options
from .common import observation_at
from .multi_agent import Infos, MultiAgentEnv
from .spaces import ActionSpace, flat_space, flatten


class ParallelEnv(MultiAgentEnv):
    """The agents are "player_0", "player_1" and so on. `bots` may give seats to built-in bots, as [None, "rush", None].

    All agents stay until the episode ends, even one that has lost its last unit.

    With `flat=True`, an observation is one float32 vector, as most of SuperSuit's wrappers need it. It has `enemies`,
    `grid`, `player` and `units` end to end, with each plane of the grid scaled to lie from 0 to 1. The mask is then
    `action_mask` in the agent's info.
    """

    _is_flat = False
    _parts: spaces.Dict

    def __init__(
        self,
        setup: SetupLike = "duel",
        *,
        bots: Sequence[str | None] | None = None,
        flat: bool = False,
        **options: Unpack[Options],
    ) -> None:
        self._is_flat = check.instance("flat", flat, bool)
        super().__init__(setup, bots, options)

    def _derived(self) -> dict[str, Any]:
        return super()._derived() | {"_parts": self._batch.observation_space()}

    def _agent_names(self, seat: int) -> list[str]:
        return [f"player_{seat}"]

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        parts = self._batch.observation_space()
        return flat_space(parts) if self._is_flat else parts, self._batch.action_space()

    def _by_agent(self, observations: Observation) -> tuple[dict[str, Any], Infos]:
        each = {agent: observation_at(observations, index) for index, agent in enumerate(self.possible_agents)}
        if not self._is_flat:
            return each, {agent: {} for agent in each}
        flat = {agent: flatten(observation, self._parts) for agent, observation in each.items()}
        return flat, {agent: {"action_mask": observation["action_mask"]} for agent, observation in each.items()}

    def _joined(self, actions: Mapping[str, ArrayLike]) -> NDArray[np.int64]:
        return np.concatenate([self._batch.actions(f"actions[{it!r}]", actions[it]) for it in self.possible_agents])

    def action_space(self, agent: str) -> ActionSpace:
        """The space of an agent's actions, which has the same shape for every agent."""
        return cast(ActionSpace, super().action_space(agent))


parallel_env = ParallelEnv
