"""Train and script bots for Phalanx, a deterministic real-time strategy engine.

`Env`, `parallel_env`, `UnitEnv` and `VectorEnv` are for learning. A scripted `Bot` plays in a `Match`, in a
`tournament` or, by `join`, in a live match. A `Replay` gives any match back as arrays.
"""

import gymnasium

from ._bots import Bot, Player
from ._command import main
from ._envs.batch import Names, Observation, Options
from ._envs.parallel import ParallelEnv, parallel_env
from ._envs.policy import PolicyBot
from ._envs.single import Env
from ._envs.spaces import ActionSpace
from ._envs.units import UnitEnv
from ._envs.vector import VectorEnv
from ._match import Match
from ._native import ORDERS, VERSION, Orders, Unit, View
from ._online import Joined, join
from ._replay import Replay
from ._results import MatchResult, Results, Standing
from ._setup import Setup, SetupLike
from ._tournament import tournament

__version__ = VERSION
__all__ = [
    "ORDERS",
    "ActionSpace",
    "Bot",
    "Env",
    "Joined",
    "Match",
    "MatchResult",
    "Names",
    "Observation",
    "Options",
    "Orders",
    "ParallelEnv",
    "Player",
    "PolicyBot",
    "Replay",
    "Results",
    "Setup",
    "SetupLike",
    "Standing",
    "Unit",
    "UnitEnv",
    "VectorEnv",
    "View",
    "join",
    "main",
    "parallel_env",
    "tournament",
]

# A pickle names the module of each class. Naming the package keeps pickles valid when a private module moves.
for _class in (
    ActionSpace,
    Env,
    Joined,
    Match,
    MatchResult,
    Names,
    ParallelEnv,
    PolicyBot,
    Replay,
    Results,
    Setup,
    Standing,
    UnitEnv,
    VectorEnv,
):
    _class.__module__ = __name__

gymnasium.register("Phalanx-v0", entry_point="phalanx:Env", vector_entry_point="phalanx:VectorEnv")
