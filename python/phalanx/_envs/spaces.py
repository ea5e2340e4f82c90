"""Gymnasium's spaces for observations and actions."""

from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

# The first values of `player` lie between 0 and 1: `time`, `start_x` and `start_y`. The others are counts.
NORMALISED_PLAYER_VALUES = 3
# A count has no upper bound, so a flat observation holds n / (n + HALF_COUNT) for it.
HALF_COUNT = 100
FLAT_PARTS = ("enemies", "grid", "player", "units")


class ActionSpace(spaces.MultiDiscrete):
    """An action's number for each row. `sample` takes an observation's `action_mask` as it is."""

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[Any]:
        """Random actions. Each row's is drawn evenly from those that a mask allows, or is 0 if it allows none."""
        if not isinstance(mask, np.ndarray) or probability is not None:
            return super().sample(mask, probability)
        shape = (*self.shape, int(self.nvec.flat[0]))
        if mask.shape != shape:
            raise ValueError(f"mask must have the shape {shape}, not {mask.shape}")
        allowed, starts = np.flatnonzero(mask != 0), np.arange(0, mask.size + 1, shape[-1])
        edges = np.searchsorted(allowed, starts)
        counts = np.diff(edges)
        rows = np.flatnonzero(counts)
        actions = np.zeros(len(counts), np.int64)
        actions[rows] = allowed[edges[rows] + self.np_random.integers(counts[rows])] - starts[rows]
        return actions.reshape(self.shape)


def observation_space(shapes: dict[str, tuple[int, ...]], types: int) -> spaces.Dict:
    # With 255 for every plane, Stable-Baselines3 would take the grid for a picture.
    planes = np.array([1, 2, *[min(types, 255)] * 4, 255], np.uint8)
    grid = np.broadcast_to(planes[:, None, None], shapes["grid"])
    most = np.full(shapes["player"], 2**32, np.float32)
    most[..., :NORMALISED_PLAYER_VALUES] = 1
    return spaces.Dict(
        {
            "action_mask": spaces.Box(0, 1, shapes["action_mask"], np.int8),
            "enemies": spaces.Box(0, 1, shapes["enemies"], np.float32),
            "grid": spaces.Box(np.zeros_like(grid), grid, dtype=np.uint8),
            "player": spaces.Box(np.zeros_like(most), most),
            "units": spaces.Box(0, 1, shapes["units"], np.float32),
        }
    )


def flatten(observation: dict[str, NDArray[Any]], space: spaces.Dict) -> NDArray[np.float32]:
    """All but the mask as one vector of values from 0 to 1."""
    player = observation["player"].copy()
    counts = player[..., NORMALISED_PLAYER_VALUES:]
    counts /= counts + HALF_COUNT
    parts = dict(observation, grid=observation["grid"] / cast(spaces.Box, space["grid"]).high, player=player)
    return np.concatenate([parts[key].ravel() for key in FLAT_PARTS], dtype=np.float32)


def flat_space(space: spaces.Dict) -> spaces.Box:
    return spaces.Box(0, 1, (sum(spaces.flatdim(space[key]) for key in FLAT_PARTS),), np.float32)
