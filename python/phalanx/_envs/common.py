"""The base class and the helpers that the environments share."""

import copy
from typing import Any, Self

from .. import _checks as check
from .._setup import Setup
from .batch import Batch, Names, Observation


def seats_against(opponent: str, player: int, setup: Setup) -> list[str | None]:
    """The seats of a match in which an agent is `player`, and a built-in bot has all the others."""
    if not isinstance(opponent, str):
        raise check.wrong_type("opponent", "a built-in bot's name", opponent)
    player = check.whole("player", player, 0, setup.players - 1)
    return [None if seat == player else opponent for seat in range(setup.players)]


def checked_seed(seed: int | None) -> int | None:
    return check.whole_or_none("seed", seed, 0, check.MAX_SEED)


def observation_at(observations: Observation, index: int) -> Observation:
    """One agent's observation out of a batch of them."""
    return {key: array[index] for key, array in observations.items()}


class BatchedEnv:
    """Clones, restores and pickles an environment."""

    metadata: dict[str, Any]
    render_mode: str | None

    def _open(self, batch: Batch) -> None:
        self._batch = batch
        vars(self).update(self._derived())

    def _derived(self) -> dict[str, Any]:
        """The attributes that follow from the batch, and so stay out of a pickle."""
        options = self._batch.options
        metadata = type(self).metadata | {"render_fps": self.setup.rate / options["frame_skip"]}
        return {"render_mode": options["render_mode"], "metadata": metadata}

    def _expect_running(self) -> None:
        if self._batch.native.is_over(0):
            raise RuntimeError("the episode is over: call reset()")

    @property
    def setup(self) -> Setup:
        """The setup of its matches."""
        return self._batch.setup

    @property
    def names(self) -> Names:
        """What the numbers in its observations and actions mean."""
        return self._batch.names

    def clone(self) -> Self:
        """An environment that goes on by itself from here, through later episodes too. It shares the spaces."""
        other = type(self).__new__(type(self))
        vars(other).update(vars(self), _batch=copy.copy(self._batch))
        return other

    def restore(self, clone: Self) -> None:
        """Goes back, or forward, to a clone, which stays as it is."""
        if not self._batch.is_like(check.instance("clone", clone, type(self))._batch):
            raise ValueError("clone has another setup or other options than this environment")
        self._batch = copy.copy(clone._batch)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = type(self).__new__(type(self))
        vars(other).update(copy.deepcopy(vars(self), memo))
        return other

    def __getstate__(self) -> dict[str, Any]:
        known = {"_batch", *self._derived()}
        return self._batch.to_saved() | {"others": {key: it for key, it in vars(self).items() if key not in known}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["others"])
        self._open(Batch.from_saved(state))
