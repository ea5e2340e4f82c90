"""The fixtures that the tests share."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def command():
    """Runs the package's `phalanx` command with `--json`, and gives what it printed."""

    def run(*arguments):
        line = [sys.executable, "-m", "phalanx", *map(str, arguments), "--json"]
        return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE, timeout=120).stdout)

    return run


@pytest.fixture
def background():
    """Starts Python programs, and ends those that are left."""
    started = []

    def start(*arguments):
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
