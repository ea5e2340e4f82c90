"""The checks of PettingZoo, Gymnasium and mypy themselves."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import phalanx

SETUPS = ["duel", "bases", phalanx.Setup("range", turns=200), phalanx.Setup("battle", players=3, units=30, turns=200)]


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_pettingzoo_accepts_the_parallel_env(setup):
    parallel_api_test(phalanx.parallel_env(setup), num_cycles=400)
    parallel_seed_test(lambda: phalanx.parallel_env(setup), num_cycles=100)


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_gymnasium_accepts_the_env(setup):
    check_env(gymnasium.make("Phalanx-v0", setup=setup, render_mode="rgb_array").unwrapped)


def test_gymnasiums_vector_wrappers_count_episodes():
    env = gymnasium.make_vec("Phalanx-v0", 3, setup=phalanx.Setup("duel", turns=40), opponent="idle")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=0)
    infos = [env.step(np.zeros(env.action_space.shape, int))[-1] for _ in range(21)]
    assert [step for step, info in enumerate(infos) if "episode" in info] == [9, 20]
    assert infos[-1]["episode"]["l"].tolist() == [10, 10, 10]


def test_the_stubs_match_the_native_module(background):
    stubtest = background("-m", "mypy.stubtest", "phalanx._native", "--concise")
    assert (stubtest.communicate(timeout=300)[0], stubtest.returncode) == ("", 0)
