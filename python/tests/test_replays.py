"""Replays as files and as arrays."""

import re
import urllib.request

import numpy as np
import pytest
from helpers import PACKAGE, trace

import phalanx


@pytest.fixture
def episode(tmp_path):
    env = phalanx.Env("bases", delay=2)
    trace(env, env.reset(seed=0)[0], 100)
    env.replay().save(tmp_path / "out" / "episode.replay")
    return tmp_path / "out" / "episode.replay"


def test_the_command_verifies_an_episode(episode, command):
    replay, verified = phalanx.Replay(episode), command("replay", "verify", episode)
    assert (verified["turns"], verified["final_hash"]) == (400, replay.final_hash)
    assert replay.names == ["agent", "rush"]


def test_the_command_watches_an_episode(episode, background):
    viewer = background("-m", "phalanx", "watch", episode, "--no-open")
    address = re.search(r"http://127\.0\.0\.1:\S+", viewer.stdout.readline())[0]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=30) as page:
        assert b"<canvas" in page.read()


def test_saving_keeps_a_file_that_is_there(episode):
    before, other = episode.read_bytes(), phalanx.Match().replay()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        other.save(episode)
    assert episode.read_bytes() == before
    other.save(episode, overwrite=True)
    assert phalanx.Replay(episode).turns == 0


def test_the_commands_are_those_that_were_given():
    match = phalanx.Match("bases", delay=2)
    match.step(3)
    orders = match.orders(1)
    base, *workers = sorted(orders.view.own, key=lambda unit: unit.type)
    orders.move(workers[:2], (8.5, 9), queued=True)
    orders.train(base, "worker")
    match.submit(orders)
    match.step(5)
    table = {key: column.tolist() for key, column in match.replay().commands().items()}
    assert (table["turn"], table["player"], table["command"]) == ([5] * 3, [1] * 3, [0, 0, 1])
    assert table["unit"] == [workers[0].id, workers[1].id, base.id]
    assert [phalanx.ORDERS[code] for code in table["order"]] == ["move", "move", "train"]
    assert (table["x"][0], table["y"][0], table["queued"]) == (8.5, 9, [True, True, False])
    assert match.setup.types[table["type"][2]] == "worker"
    assert len(match.replay().commands(6)["turn"]) == 0


def test_the_units_and_players_are_those_of_the_match(episode):
    replay = phalanx.Replay(episode)
    units, seen, players = replay.units(100, 301, 100), replay.units(300, 301, eye=1), replay.players(300, 301)
    view = phalanx.Match.from_replay(replay, 300).view(1)
    own = (units["turn"] == 300) & (units["player"] == 1)
    assert set(units["turn"]) == {100, 200, 300}
    assert units["id"][own].tolist() == [unit.id for unit in view.own]
    assert np.allclose(units["x"][own], [unit.x for unit in view.own])
    assert set(seen["id"]) == {unit.id for unit in view.own + view.enemies + view.deposits}
    assert set(replay.units(0, 1, eye=1)["id"]) < set(replay.units(0, 1)["id"])
    assert {name: players[f"stock {name}"][1] for name in view.stock} == view.stock


@pytest.mark.parametrize("sample", sorted(PACKAGE.parent.glob("replays/samples/**/*.replay")), ids=lambda it: it.name)
def test_the_projects_samples_open(sample):
    replay = phalanx.Replay(sample)
    turns = replay.commands()["turn"]
    if sample.stem == "logic":
        assert len(turns) == 0
    elif sample.stem == "siege":
        assert turns.max() == 0
    else:
        assert 0 < turns.max() < replay.turns
    assert len(replay.players(0, 10)["turn"]) == 10 * replay.setup.players


def test_no_damage_to_a_replay_panics(episode):
    whole, refusals = episode.read_bytes(), 0
    for at in range(0, len(whole), len(whole) // 60):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            try:
                assert phalanx.Replay(damaged).units(every=100)["turn"].max() <= 400
            except ValueError:
                refusals += 1
    assert refusals >= 60
