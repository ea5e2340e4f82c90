"""Clones and pickles go on exactly as their originals do."""

import copy
import pickle

import numpy as np
import pytest
from helpers import PACKAGE, Charger, busy_policy, trace

import phalanx

COPIERS = {
    "clone": lambda it: it.clone(),
    "deepcopy": copy.deepcopy,
    "pickle": lambda it: pickle.loads(pickle.dumps(it)),
}
ENVS = {
    "duel": lambda: phalanx.Env("duel", shaping=1),
    "delayed": lambda: phalanx.Env("duel", opponent="random", delay=9, player=1, max_units=7),
    "economy": lambda: phalanx.Env("bases", opponent="boom", delay=2, frame_skip=10),
    "shots": lambda: phalanx.Env("range", opponent="marksman", delay=6),
    "batch": lambda: phalanx.VectorEnv(3, "squads", delay=5),
}


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("name", ENVS)
def test_a_copy_of_an_env_goes_on_alike(name, copier):
    env = ENVS[name]()
    trace(env, env.reset(seed=1)[0], 33)
    other = COPIERS[copier](env)
    assert trace(other, other.observe(), 150) == trace(env, env.observe(), 150)


def test_an_env_goes_back_to_a_clone_again_and_again():
    env = phalanx.Env()
    trace(env, env.reset(seed=1)[0], 20)
    mark, expected = env.clone(), trace(env, env.observe(), 30)
    for _ in range(2):
        env.restore(mark)
        assert env.replay().turns == 80
        assert trace(env, env.observe(), 30) == expected


def test_an_env_pickles_before_its_first_reset():
    env = phalanx.parallel_env("squads", bots=["rush", None], frame_skip=3)
    other = pickle.loads(pickle.dumps(env))
    assert other.agents == []
    assert np.array_equal(other.reset(seed=4)[0]["player_1"]["units"], env.reset(seed=4)[0]["player_1"]["units"])


def test_a_pickle_needs_none_of_the_setups_files(tmp_path):
    scenario = tmp_path / "one each.toml"
    scenario.write_text("".join(f"[[army]]\nplayer = {it}\ntype = 'soldier'\nat = [{5 + it}, 5]\n" for it in (0, 1)))
    env = phalanx.Env(scenario)
    env.reset(seed=0)
    saved = pickle.dumps(env)
    scenario.unlink()
    assert pickle.loads(saved).setup == env.setup


class Hoarder(Charger):
    """Keeps units from one view to the next."""

    squad = None

    def act(self, view, orders):
        self.squad = self.squad or view.own[:8]
        orders.attack_move([unit for unit in self.squad if unit in view.own], self.squad[-1].position)
        orders.sleep(10)


def test_a_bot_that_keeps_its_view_can_be_cloned():
    class Keeper:
        def act(self, view, orders):
            self.last = view

    match = phalanx.Match("duel", [Keeper, "rush"])
    match.step(3)
    assert match.clone().play() == match.play()


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("bot", [Charger, Hoarder, lambda: phalanx.PolicyBot(busy_policy)])
def test_a_copy_of_a_match_goes_on_alike(bot, copier):
    match = phalanx.Match("duel", [bot, "rush"], seed=2, delay=4)
    match.step(62)
    other = COPIERS[copier](match)
    assert other.play() == match.play()
    assert (other.turn, other.hash) == (match.turn, match.hash)
    assert match.turn > 100


def released(file):
    return pickle.loads((PACKAGE.parent / "replays" / "samples" / file).read_bytes())


@pytest.mark.parametrize(("file", "revision"), [("python.pickle", 1), ("0.2.0/python.pickle", 2)])
def test_the_pickles_of_each_release_open_and_go_on_alike(file, revision):
    stored = released(file)
    for name, (saved, digests) in stored["envs"].items():
        env = pickle.loads(saved)
        assert trace(env, env.observe(), len(digests)) == digests, name
    parallel, units = pickle.loads(stored["parallel"][0]), stored["parallel"][1]
    assert {agent: it["units"].tolist() for agent, it in parallel.observe().items()} == units
    match, state_hash = pickle.loads(stored["match"][0]), stored["match"][1]
    assert match.hash == pickle.loads(stored["replay"]).final_hash == state_hash
    assert match.setup == pickle.loads(stored["setup"]) and match.setup.revision == revision


def test_a_released_pickle_of_a_unit_env_has_its_state():
    saved, state = released("0.2.0/python.pickle")["units"]
    assert pickle.loads(saved).state().tolist() == state
