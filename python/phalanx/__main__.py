"""Runs the `phalanx` command, for `python -m phalanx`."""

from . import main

main()
