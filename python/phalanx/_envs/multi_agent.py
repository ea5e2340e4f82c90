"""The base of the two PettingZoo environments, which differ in what an agent commands."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import _checks as check
from .._bots import seated
from .._replay import Replay
from .._setup import SetupLike, as_setup
from .batch import Batch, Observation, Options
from .common import BatchedEnv, checked_seed

Infos = dict[str, dict[str, Any]]


class MultiAgentEnv(BatchedEnv, pettingzoo.ParallelEnv[str, Any, ArrayLike], ABC):
    metadata = {"name": "phalanx_v0", "render_modes": ["rgb_array"]}  # noqa: RUF012
    state_space: spaces.Box

    def __init__(self, setup: SetupLike, bots: Sequence[str | None] | None, options: Options) -> None:
        setup = as_setup(setup)
        given = seated(bots, setup.players)
        seats = [None if bot is None else check.instance("each of bots", bot, str) for bot in given]
        if None not in seats:
            raise ValueError("bots must leave a seat to an agent, with None")
        self._open(Batch(setup, seats, 1, 1, options))
        # The environment does not use this generator, but wrappers such as SuperSuit's frame skip do.
        self.np_random = np.random.default_rng()

    @abstractmethod
    def _agent_names(self, seat: int) -> list[str]:
        """The agents of one seat. Every seat has as many."""

    @abstractmethod
    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """New spaces for one agent's observations and actions."""

    @abstractmethod
    def _by_agent(self, observations: Observation) -> tuple[dict[str, Any], Infos]:
        """Each agent's observation and info, out of the seats' observations."""

    @abstractmethod
    def _joined(self, actions: Mapping[str, ArrayLike]) -> NDArray[np.int64]:
        """The action of each row of each seat."""

    def _derived(self) -> dict[str, Any]:
        seats = [seat for seat, bot in enumerate(self._batch.seats) if bot is None]
        each = {agent: self._spaces() for seat in seats for agent in self._agent_names(seat)}
        return super()._derived() | {
            "possible_agents": list(each),
            "observation_spaces": {agent: space for agent, (space, _) in each.items()},
            "action_spaces": {agent: space for agent, (_, space) in each.items()},
            "state_space": spaces.Box(0, 1, (self._batch.native.state_length(),), np.float32),
        }

    @property
    def agents(self) -> list[str]:  # type: ignore[override]
        """All the agents while an episode runs, and otherwise none."""
        is_running = self._batch.native.has_started() and not self._batch.native.is_over(0)
        return list(self.possible_agents) if is_running else []

    def _known(self, agent: str) -> str:
        if not isinstance(agent, str) or agent not in self.action_spaces:
            raise ValueError(f"there is no agent {agent!r}: the agents are {', '.join(self.possible_agents)}")
        return agent

    def _shared(self, scores: NDArray[Any]) -> dict[str, Any]:
        """Each seat's score for each of its agents."""
        agents = self.possible_agents
        return dict(zip(agents, scores.repeat(len(agents) // len(scores)).tolist(), strict=True))

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The space of an agent's observations, which has the same shapes for every agent."""
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The space of an agent's actions, which has the same shape for every agent."""
        return self.action_spaces[self._known(agent)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Any], Infos]:
        """Starts a match with this seed, or with the next one that follows from the last. It ignores `options`."""
        if (seed := checked_seed(seed)) is not None:
            self.np_random = np.random.default_rng(seed)
        return self._by_agent(self._batch.reset({0: seed}))

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Takes every agent's actions. The last infos have `result`: 1 for a win, -1 for a loss, 0 for a draw."""
        self._expect_running()
        agents = self.possible_agents
        if not isinstance(actions, Mapping):
            raise check.wrong_type("actions", "a dict by agent", actions)
        if missing := sorted(set(agents) - set(map(self._known, actions))):
            raise ValueError(f"actions has nothing for {missing[0]}")
        seats, scores = self._batch.step(self._joined(actions))
        rewards, terminated, truncated, results = map(self._shared, scores)
        observations, infos = self._by_agent(seats)
        for agent in agents:
            if terminated[agent] or truncated[agent]:
                infos[agent]["result"] = results[agent]
        return observations, rewards, terminated, truncated, infos

    def observe(self) -> dict[str, Any]:
        """The present observations again, as are needed after `restore`."""
        return self._by_agent(self._batch.observe())[0]

    def state(self) -> NDArray[np.float32]:
        """The whole match without fog or mirroring, for a central critic.

        It is a table of seats x rows x columns, as one vector. The columns are `present`, `x`, `y`, `health`, and
        `is TYPE` for each type. An agent's units have the same rows as in its observation.
        """
        return self._batch.native.state(0)

    def render(self) -> NDArray[np.uint8] | None:
        """With the render mode `rgb_array`, a picture of the match without fog."""
        return self._batch.render(0) if self.render_mode else None

    def replay(self) -> Replay:
        """The episode so far."""
        return self._batch.replay(0)
