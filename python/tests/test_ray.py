"""Tournaments on a local Ray with two workers."""

import dataclasses
import functools
import os
import signal

import pytest
from helpers import PACKAGE, Charger

import phalanx


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # Without this file, Ray asks the clouds' metadata addresses where it runs, even with its statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # This keeps Ray to loopback on every system.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("PYTHONPATH", str(PACKAGE / "tests"), prepend=os.pathsep)
        import ray

        ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=100 << 20)
        try:
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            yield
        finally:
            ray.shutdown()


class Witness(Charger):
    """Leaves its process's id in a folder. With `kills`, the first to reach turn 50 kills its own process."""

    def __init__(self, folder, kills=False):
        self.folder, self.kills = folder, kills
        (folder / f"process {os.getpid()}").touch()

    def act(self, view, orders):
        if self.kills and view.turn == 50:
            try:
                (self.folder / "killed").mkdir()
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        super().act(view, orders)


def play(bot, **options):
    return phalanx.tournament({"python": bot, "a": "rush", "b": "random"}, "duel", games=12, time_limit=None, **options)


@pytest.mark.parametrize("kills", [False, True])
def test_the_results_equal_those_of_one_process(cluster, tmp_path, kills):
    shared = play(functools.partial(Witness, tmp_path, kills), ray=True, out=tmp_path / "replays")
    alone = play(Charger, threads=1)
    assert shared.standings == alone.standings
    assert [dataclasses.replace(match, replay=None) for match in shared.matches] == alone.matches
    assert [phalanx.Replay(it.replay).final_hash for it in shared.matches] == [it.final_hash for it in alone.matches]
    workers = {file.name for file in tmp_path.glob("process *")}
    assert len(workers) >= 2
    assert f"process {os.getpid()}" not in workers
    assert (tmp_path / "killed").exists() == kills
