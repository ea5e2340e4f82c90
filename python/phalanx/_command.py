"""The `phalanx` command."""

import signal
import sys
from typing import NoReturn

from . import _native
from ._bots import Field, named
from ._guard import guarded


def main(bots: Field = ()) -> NoReturn:
    """Runs the `phalanx` command with the program's arguments, and exits. It knows these bots beside its own."""
    entrants = [(name, guarded(bot, None)) for name, bot in named(bots)]
    # Python's handler would only take note of Ctrl-C, for after the command.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout.flush()
    sys.exit(_native.command(["phalanx", *sys.argv[1:]], entrants))
