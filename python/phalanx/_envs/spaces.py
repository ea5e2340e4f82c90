"""Gymnasium's spaces for observations and actions."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

# The first values of `player` lie between 0 and 1: `time`, `start_x` and `start_y`. The others are counts.
NORMALISED_PLAYER_VALUES = 3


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


def observation_space(shapes: dict[str, tuple[int, ...]]) -> spaces.Dict:
    most = np.full(shapes["player"], 2**32, np.float32)
    most[..., :NORMALISED_PLAYER_VALUES] = 1
    return spaces.Dict(
        {
            "action_mask": spaces.Box(0, 1, shapes["action_mask"], np.int8),
            "enemies": spaces.Box(0, 1, shapes["enemies"], np.float32),
            "grid": spaces.Box(0, 255, shapes["grid"], np.uint8),
            "player": spaces.Box(np.zeros_like(most), most),
            "units": spaces.Box(0, 1, shapes["units"], np.float32),
        }
    )
