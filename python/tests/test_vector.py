"""Vector environments, on threads and across processes."""

import multiprocessing
import sys
import threading

import numpy as np
import pytest
from helpers import all_rows, legal_actions, trace

import phalanx

SHORT = phalanx.Setup("duel", turns=100)


def test_a_batch_is_its_single_envs_through_resets():
    batch, singles = phalanx.VectorEnv(3, SHORT, shaping=1), [phalanx.Env(SHORT, shaping=1) for _ in range(3)]
    observations, rng, resets = batch.reset(seed=10)[0], np.random.default_rng(0), 0
    ended = [False for index, env in enumerate(singles) if env.reset(seed=10 + index)]
    for _ in range(60):
        actions = legal_actions(observations["action_mask"], rng)
        observations, *scores, _ = batch.step(actions)
        for index, env in enumerate(singles):
            resets += ended[index]
            observation, *score, _ = (env.reset()[0], 0, False, False, {}) if ended[index] else env.step(actions[index])
            assert all(np.array_equal(observation[key], observations[key][index]) for key in observation)
            assert score == [column[index] for column in scores]
            ended[index] = score[1] or score[2]
    assert resets == 6


def test_threads_change_nothing_and_the_seed_does():
    def played(threads, seed):
        env = phalanx.VectorEnv(7, SHORT, threads=threads)
        return trace(env, env.reset(seed=seed)[0], 40)

    assert played(1, 0) == played(3, 0) != played(3, 1)


def test_without_an_opponent_neighbours_play_each_other():
    env, pair = phalanx.VectorEnv(4, SHORT, opponent=None), phalanx.parallel_env(SHORT)
    actions = legal_actions(env.reset(seed=5)[0]["action_mask"], np.random.default_rng(0))
    pair.reset(seed=6)
    batch, by_agent = env.step(actions)[0], pair.step({"player_0": actions[2], "player_1": actions[3]})[0]
    assert np.array_equal(batch["units"][2:], [it["units"] for it in by_agent.values()])
    assert env.replay(2).final_hash == env.replay(3).final_hash == pair.replay().final_hash


def test_other_threads_run_during_a_step():
    env = phalanx.VectorEnv(64, frame_skip=200, threads=1)
    env.reset(seed=0)
    actions, ticks, is_done = all_rows(env, "continue"), [], threading.Event()

    def tick():
        while not is_done.wait(0.001):
            ticks.append(None)

    # With so long an interval, the other thread only ever runs when this one lets go of the GIL by itself.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=tick)
    try:
        thread.start()
        before = len(ticks)
        env.step(actions)
        assert len(ticks) > before + 2
    finally:
        is_done.set()
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_child_can_step_on():
    env = phalanx.VectorEnv(4, SHORT, threads=2)
    observation, _ = env.reset(seed=0)
    expected = trace(env.clone(), observation, 5)
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(trace(env, observation, 5) != expected))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
