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
    """The agent has the seat `player`, and the built-in bot `opponent` has all others.

    `gymnasium.make("Phalanx-v0", setup="duel")` makes the same environment inside Gymnasium's wrappers. Behind a
    wrapper, `names`, `replay` and `clone` are on `env.unwrapped`, and so is the action space whose `sample` takes a
    mask as an array. An environment serves one Python thread at a time.

    All environments take these options:

    - `frame_skip` is the number of turns in a step, up to 1,000. The default is 4, and a second has 20 turns.
    - `delay` is the number of turns before an order runs, up to 600. The default is 0.
    - `shaping` multiplies the step's change in the agent's lead in hit points, as a share of all hit points at the
      start, and adds it to the reward. It counts units in the fog too. The default is 0.
    - `max_units` is the number of rows for own units, and for enemies, up to 1,024. The default is the largest army, up
      to 256, and at least 64 with an economy. A unit without a row gets no orders until one is free.
    - `mirror` flips the map for each later seat, so that its start lies nearest to that of seat 0. Positions, the grid
      and the directions of actions are all flipped, so one policy plays from any seat. The default is true.
    - `render_mode="rgb_array"` lets `render` draw the match, `render_size` pixels along its longer side. The default
      size is 512.

    An observation is a dict of new arrays. Their shapes follow from the setup, and `names` labels them.

    - `units` (rows x features, float32) has the agent's units and buildings. The features are `present`, `x`, `y`,
      `health`, `finished`, `busy`, `fighting`, `loaded`, `queue`, and `is TYPE` for each type. All are from 0 to 1, and
      an empty row is zeros. A unit keeps its row while it lives.
    - `enemies` has the same form. An enemy keeps its row while any of its body is in sight, so its centre may be in a
      cell that is not visible. Its orders and queue read as 0.
    - `grid` (7 x height x width, uint8) has the planes `wall`, `fog`, `own`, `ally`, `enemy`, `deposit` and `health`.
      Fog is 0 for hidden, 1 for explored and 2 for visible. The next four hold a type's index in `names.types` plus 1,
      for one unit of each side in a cell. Health goes up to 255. Enemy buildings and deposits stay as last seen.
    - `player` (float32) has `time`, `start_x` and `start_y` from 0 to 1, and the counts `supply_used`, `supply_limit`
      and `stock RESOURCE`.
    - `action_mask` (rows x actions, int8) is 1 where a row's unit can take an action.

    North is the top of the map as the agent sees it, where y is 0.

    An action has one number for each row of `units`. A setup has only the actions that its types can take.

    - `continue` goes on with the last order. It is number 0, and the only action for an empty row.
    - `stop` and `hold` halt the unit. Like any idle unit, it fights enemies that come near.
    - `move D` and `attack-move D` walk in one of 8 directions, such as `ne`, as far as the unit gets in a step plus 2
      cells.
    - `attack R` and `aimed-shot R` attack or fire at the enemy in row R.
    - `gather RESOURCE` works the nearest known deposit.
    - `train TYPE` adds to a building's queue. `cancel` drops its last entry, or removes an unfinished building.
    - `build TYPE` builds on the nearest free ground within 6 cells that leaves a lane around it. `assist` helps at the
      nearest site.
    - `teleport D` and `stance TYPE` use the unit's abilities.
    - `research NAME` adds to a building's queue. `cast NAME` casts at the nearest unit that suits the ability. One
      that only reveals or summons is cast towards the nearest enemy.
    - `enter` goes into the nearest transport or building that takes the unit, and `unload` lets passengers out.
    - `repair` repairs the nearest of the player's own that is damaged.

    The mask judges each unit alone, so two units may ask for something that the stock can pay for only once. The lower
    row gets it.
    """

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
        return observation_at(self._batch.reset({0: seed}), 0), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Takes an action for each row. The last step's info has `result`: 1 for a win, -1 for a loss, 0 for a draw."""
        self._expect_running()
        observations, (reward, terminated, truncated, result) = self._batch.step(self._batch.actions("action", action))
        info = {"result": result.item()} if terminated[0] or truncated[0] else {}
        return observation_at(observations, 0), reward.item(), terminated.item(), truncated.item(), info

    def observe(self) -> Observation:
        """The present observation again, as is needed after `restore`."""
        return observation_at(self._batch.observe(), 0)

    def action_masks(self) -> NDArray[np.bool_]:
        """The present `action_mask` with its rows end to end, as sb3-contrib's MaskablePPO asks for it."""
        return self.observe()["action_mask"].astype(np.bool_).ravel()

    def render(self) -> NDArray[np.uint8] | None:
        """With the render mode `rgb_array`, a picture of the match without fog."""
        return self._batch.render(0) if self.render_mode else None

    def replay(self) -> Replay:
        """The episode so far."""
        return self._batch.replay(0)
