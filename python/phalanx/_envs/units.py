"""The PettingZoo environment with an agent for each unit."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .._setup import SetupLike
from .batch import Observation, Options
from .multi_agent import Infos, MultiAgentEnv

# The columns of a unit's row.
PRESENT, POSITION = slice(0, 1), slice(1, 3)


class UnitEnv(MultiAgentEnv):
    """An agent for each row of `units` in `Env`, named "player_0_unit_0" and so on, as in SMAC and SMAX.

    `bots` gives seats to built-in bots, as in [None, "rush"]. Without it, agents have every seat.

    An action is one number. An observation is one float32 vector of rows with the columns of `names.features`: the
    agent's own unit, then every row of its seat's `units`, and then every row of `enemies`. In all but the first, `x`
    and `y` are relative to the agent's unit. A seat's agents share its sight and its reward.

    The agent's info has its `action_mask`. All agents stay until the episode ends. One without a unit sees zeros, and
    has only the action `continue`.
    """

    def __init__(
        self, setup: SetupLike = "duel", *, bots: Sequence[str | None] | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(setup, bots, options)

    def _agent_names(self, seat: int) -> list[str]:
        return [f"player_{seat}_unit_{row}" for row in range(self._batch.rows)]

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        length = (1 + 2 * self._batch.rows) * len(self.names.features)
        return spaces.Box(-1, 1, (length,), np.float32), spaces.Discrete(len(self.names.actions))

    def _by_agent(self, observations: Observation) -> tuple[dict[str, Any], Infos]:
        agents, own = self.possible_agents, observations["units"][:, :, None]
        others = np.concatenate([observations["units"], observations["enemies"]], axis=1)[:, None]
        others = others.repeat(self._batch.rows, axis=1)
        others[..., POSITION] -= own[..., POSITION] * others[..., PRESENT]
        vectors = np.concatenate([own, others * own[..., PRESENT]], axis=2).reshape(len(agents), -1)
        masks = observations["action_mask"].reshape(len(agents), -1)
        infos = {agent: {"action_mask": mask} for agent, mask in zip(agents, masks, strict=True)}
        return dict(zip(agents, vectors, strict=True)), infos

    def _joined(self, actions: Mapping[str, ArrayLike]) -> NDArray[np.int64]:
        last = len(self.names.actions) - 1
        return np.array(
            [check.whole(f"actions[{it!r}]", actions[it], 0, last) for it in self.possible_agents], np.int64
        )
