"""Runs the `phalanx` command from Python, with the package's scenarios and the user's bots."""

import itertools
import signal
import sys
from collections.abc import Iterator
from typing import NoReturn

from . import _native
from ._bots import Players, named
from ._guard import guarded
from ._setup import own_scenario


def _with_own_scenarios(arguments: list[str]) -> Iterator[str]:
    for before, argument in itertools.pairwise(["", *arguments]):
        option = "--scenario=" if argument.startswith("--scenario=") else ""
        file = own_scenario(argument.removeprefix(option)) if option or before == "--scenario" else None
        yield f"{option}{file}" if file else argument


def main(bots: Players = ()) -> NoReturn:
    """Runs the `phalanx` command with the program's arguments, and exits. It knows these bots too."""
    entrants = [(name, guarded(bot, None)) for name, bot in named(bots)]
    # Python's own handler would only raise KeyboardInterrupt after the command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout.flush()
    sys.exit(_native.command(["phalanx", *_with_own_scenarios(sys.argv[1:])], entrants))
