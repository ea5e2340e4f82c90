"""The environments under the real Stable-Baselines3, sb3-contrib and SuperSuit. `python/check-training` runs these."""

import re
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import supersuit
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

import phalanx
import phalanx.sb3

pytestmark = pytest.mark.filterwarnings("default::UserWarning")

SHORT = phalanx.Setup("squads", turns=80)
ENVS = {
    "Env": lambda: phalanx.Env(SHORT),
    "make": lambda: gymnasium.make("Phalanx-v0", setup=SHORT),
    "make_vec_env": lambda: make_vec_env(lambda: phalanx.Env(SHORT), 2),
    "VecEnv": lambda: VecMonitor(phalanx.sb3.VecEnv(4, SHORT)),
    "self-play": lambda: VecMonitor(phalanx.sb3.VecEnv(4, SHORT, opponent=None)),
}


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
@pytest.mark.parametrize("name", ENVS)
def test_the_default_policy_trains(name, algorithm):
    model = algorithm("MultiInputPolicy", ENVS[name](), n_steps=64, n_epochs=1, seed=0)
    before = model.policy.parameters_to_vector()
    model.learn(64)
    assert not np.array_equal(model.policy.parameters_to_vector(), before)
    assert max(episode["l"] for episode in model.ep_info_buffer) == 20


def test_a_saved_model_is_evaluated_with_masks(tmp_path):
    MaskablePPO("MultiInputPolicy", ENVS["VecEnv"](), seed=0).save(tmp_path / "model")
    model = MaskablePPO.load(tmp_path / "model")
    _, lengths = evaluate_policy(model, ENVS["VecEnv"](), n_eval_episodes=8, return_episode_rewards=True)
    assert len(lengths) == 8


def test_the_vec_env_is_sb3s_own_vector_of_single_envs():
    ours, theirs = phalanx.sb3.VecEnv(3, SHORT, shaping=1), DummyVecEnv([lambda: phalanx.Env(SHORT, shaping=1)] * 3)
    rng, ends = np.random.default_rng(0), 0
    for env in (ours, theirs):
        env.seed(7)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    for _ in range(50):
        masks = ours.env_method("action_masks")
        np.testing.assert_equal(masks, theirs.env_method("action_masks"))
        masks = np.reshape(masks, (3, 5, -1))
        actions = (rng.random(masks.shape) + masks).argmax(axis=-1)
        (observation, *rest), (expected, *expected_rest) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal((observation, rest), (dict(expected), expected_rest))
        ends += rest[1].sum()
    assert ends == 6


WRAPPERS = {
    "agent_indicator": supersuit.agent_indicator_v0,
    "clip_reward": supersuit.clip_reward_v0,
    "delay_observations": lambda env: supersuit.delay_observations_v0(env, 2),
    "dtype": lambda env: supersuit.dtype_v0(env, np.float64),
    "flatten": supersuit.flatten_v0,
    "frame_skip": lambda env: supersuit.frame_skip_v0(env, 2),
    "frame_stack": lambda env: supersuit.frame_stack_v1(env, 3),
    "max_observation": lambda env: supersuit.max_observation_v0(env, 2),
    "normalize_obs": supersuit.normalize_obs_v0,
    "pad_observations": supersuit.pad_observations_v0,
    "sticky_actions": lambda env: supersuit.sticky_actions_v0(env, 0.25),
}
PARALLEL = {
    "seats": lambda: phalanx.parallel_env(SHORT, flat=True),
    "units": lambda: phalanx.UnitEnv(SHORT, bots=[None, "rush"]),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("name", PARALLEL)
def test_an_episode_plays_under_supersuit(name, wrapper):
    env = WRAPPERS[wrapper](PARALLEL[name]())
    env.reset(seed=0)
    while env.agents:
        observations, *_, infos = env.step({agent: env.action_space(agent).sample() for agent in env.agents})
        assert all(env.observation_space(agent).contains(it) for agent, it in observations.items())
    assert all("result" in info for info in infos.values())


@pytest.mark.parametrize("name", PARALLEL)
def test_supersuit_hands_the_agents_to_ppo(name):
    env = supersuit.pettingzoo_env_to_vec_env_v1(PARALLEL[name]())
    model = PPO(
        "MlpPolicy", VecMonitor(supersuit.concat_vec_envs_v1(env, 2, base_class="stable_baselines3")), n_steps=32
    )
    model.learn(64)
    assert max(episode["l"] for episode in model.ep_info_buffer) == 20


def test_the_manuals_code_runs():
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    (block,) = re.findall(r"^```python\n(import phalanx.sb3.*?)^```", manual, re.S | re.M)
    exec(block, names := {})
    assert names["model"].num_timesteps == 2048


def test_the_example_beats_rush_from_either_seat():
    before, *after = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "maskable_ppo.py"))["main"]()
    assert before < 0.1 and min(after) > 0.6
