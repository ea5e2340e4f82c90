"""The PettingZoo environment, with an agent in each seat."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack, cast

import numpy as np
import pettingzoo
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .._bots import seated
from .._replay import Replay
from .._setup import SetupLike, as_setup
from .batch import Batch, Observation, Options
from .common import BatchedEnv, checked_seed, observation_at
from .spaces import ActionSpace

Infos = dict[str, dict[str, Any]]


class ParallelEnv(BatchedEnv, pettingzoo.ParallelEnv[str, Observation, ArrayLike]):
    """The agents are "player_0", "player_1" and so on. `bots` may give seats to built-in bots, as [None, "rush", None].

    All agents stay until the episode ends, even one that has lost its last unit.
    """

    metadata = {"name": "phalanx_v0", "render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self, setup: SetupLike = "duel", *, bots: Sequence[str | None] | None = None, **options: Unpack[Options]
    ) -> None:
        setup = as_setup(setup)
        given = seated(bots, setup.players)
        seats = [None if bot is None else check.instance("each of bots", bot, str) for bot in given]
        if None not in seats:
            raise ValueError("bots must leave a seat to an agent, with None")
        self._open(Batch(setup, seats, 1, 1, options))
        # The environment does not use this generator, but wrappers such as SuperSuit's frame skip do.
        self.np_random = np.random.default_rng()

    def _derived(self) -> dict[str, Any]:
        agents = [f"player_{seat}" for seat, bot in enumerate(self._batch.seats) if bot is None]
        return super()._derived() | {
            "possible_agents": agents,
            "observation_spaces": {agent: self._batch.observation_space() for agent in agents},
            "action_spaces": {agent: self._batch.action_space() for agent in agents},
        }

    @property
    def agents(self) -> list[str]:  # type: ignore[override]
        """All the agents while an episode runs, and otherwise none."""
        is_running = self._batch.native.has_started() and not self._batch.native.is_over(0)
        return list(self.possible_agents) if is_running else []

    def _known(self, agent: str) -> str:
        if agent not in self.possible_agents:
            raise ValueError(f"there is no agent {agent!r}: the agents are {', '.join(self.possible_agents)}")
        return agent

    def _by_agent(self, observations: Observation) -> dict[str, Observation]:
        return {agent: observation_at(observations, index) for index, agent in enumerate(self.possible_agents)}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The space of an agent's observations, which has the same shapes for every agent."""
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> ActionSpace:
        """The space of an agent's actions, which has the same shape for every agent."""
        return cast(ActionSpace, self.action_spaces[self._known(agent)])

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Starts a match with this seed, or with the next one that follows from the last. It ignores `options`."""
        if (seed := checked_seed(seed)) is not None:
            self.np_random = np.random.default_rng(seed)
        return self._by_agent(self._batch.reset(seed)), {agent: {} for agent in self.possible_agents}

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Takes every agent's actions. The last infos have `result`: 1 for a win, -1 for a loss, 0 for a draw."""
        self._expect_running()
        agents = self.possible_agents
        if not isinstance(actions, Mapping):
            raise check.wrong_type("actions", "a dict by agent", actions)
        if missing := sorted(set(agents) - set(map(self._known, actions))):
            raise ValueError(f"actions has nothing for {missing[0]}")
        flat = np.concatenate([self._batch.actions(f"actions[{agent!r}]", actions[agent]) for agent in agents])
        observations, *scores = self._batch.native.step(flat)
        rewards, terminated, truncated, results = (
            dict(zip(agents, np.asarray(it).tolist(), strict=True)) for it in scores
        )
        infos = {it: {"result": results[it]} if terminated[it] or truncated[it] else {} for it in agents}
        return self._by_agent(observations), rewards, terminated, truncated, infos

    def observe(self) -> dict[str, Observation]:
        """The present observations again, as are needed after `restore`."""
        return self._by_agent(self._batch.native.observe())

    def render(self) -> NDArray[np.uint8] | None:
        """With the render mode `rgb_array`, a picture of the match without fog."""
        return self._batch.render(0) if self.render_mode else None

    def replay(self) -> Replay:
        """The episode so far."""
        return self._batch.replay(0)


parallel_env = ParallelEnv
