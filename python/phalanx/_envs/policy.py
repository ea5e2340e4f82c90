"""Lets a trained policy play as a scripted bot."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from .. import _checks as check
from .. import _native
from .._setup import SetupLike, as_setup
from .batch import DEFAULTS, Observation, with_defaults
from .common import observation_at


class PolicyBot:
    """Plays by `policy`, which turns an observation into an action as in an `Env` with this setup and these options."""

    def __init__(
        self,
        policy: Callable[[Observation], ArrayLike],
        setup: SetupLike = "duel",
        *,
        frame_skip: int = DEFAULTS["frame_skip"],
        max_units: int | None = None,
        mirror: bool = DEFAULTS["mirror"],
    ) -> None:
        if not callable(policy):
            raise check.wrong_type("policy", "a function from an observation to an action", policy)
        options = with_defaults({"frame_skip": frame_skip, "max_units": max_units, "mirror": mirror})
        self._policy, self._setup = policy, as_setup(setup)
        self._frame_skip, self._max_units, self._mirror = options["frame_skip"], options["max_units"], mirror
        self._adapter = _native.PolicyAdapter(self._setup._native, self._frame_skip, self._max_units, mirror)
        self._rows: _native._Rows | None = None

    def act(self, view: _native.View, orders: _native.Orders) -> None:
        """Asks the policy, and sleeps for the frame skip."""
        observations, self._rows = self._adapter.observe(view, self._rows)
        action = self._policy(observation_at(observations, 0))
        self._adapter.act(orders, self._rows, check.integers("the policy's action", action, (len(self._rows[0]),)))
        orders.sleep(self._frame_skip)

    def __getstate__(self) -> dict[str, Any]:
        arguments = {"setup": self._setup, "frame_skip": self._frame_skip, "max_units": self._max_units}
        arguments["mirror"] = self._mirror
        return {"format": check.PICKLE_FORMAT, "policy": self._policy, "arguments": arguments, "rows": self._rows}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Release 0.1.0 did not mirror.
        PolicyBot.__init__(self, check.pickled(state)["policy"], **{"mirror": False} | state["arguments"])
        self._rows = state["rows"]
