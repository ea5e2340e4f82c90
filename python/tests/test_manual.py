"""The manual's code runs as it is printed."""

import re
import runpy

import pytest
from helpers import PACKAGE

BLOCKS = re.findall(r"^```python\n(.*?)^```", (PACKAGE.parent / "docs" / "python.md").read_text(), re.S | re.M)


def test_the_manuals_code_runs(tmp_path, monkeypatch):
    """All but what needs other machines or Stable-Baselines3, which has tests of its own."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for block in BLOCKS:
        if not any(sign in block for sign in ("phalanx.join(", "ray.init(", "phalanx.sb3")):
            exec(block, names)
    assert (tmp_path / "out" / "episode.replay").exists()


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_example_learns():
    learn = runpy.run_path(str(PACKAGE / "examples" / "learn.py"))["main"]
    learn.__globals__["ENVS"] = 64
    before, after = learn(rounds=100)
    assert after > before + 0.1
