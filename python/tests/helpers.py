"""The helpers that the tests share."""

import hashlib
import time
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parents[1]


class Charger:
    def act(self, view, orders):
        orders.attack_move([unit for unit in view.own if not unit.busy], view.enemy_starts[0])
        orders.sleep(10)


def legal_actions(mask, rng):
    return (rng.random(mask.shape) + mask).argmax(axis=-1)


def busy_policy(observation):
    """Random, but the same for the same observation."""
    seed = hashlib.sha256(b"".join(array.tobytes() for array in observation.values())).digest()
    return legal_actions(observation["action_mask"], np.random.default_rng(list(seed)))


def trace(env, observation, steps, seed=0):
    """Plays an `Env` or a `VectorEnv` at random. Gives a digest of each step's results."""
    rng, digests = np.random.default_rng(seed), []
    for _ in range(steps):
        observation, *scores, _ = env.step(legal_actions(observation["action_mask"], rng))
        arrays = [*observation.values(), *scores]
        digests.append(hashlib.sha256(b"".join(np.asarray(it).tobytes() for it in arrays)).hexdigest())
        if scores[1] is True or scores[2] is True:
            observation, _ = env.reset()
    return digests


def all_rows(env, action):
    return np.full(env.action_space.shape, env.names.actions.index(action))


def wait_for_text(file):
    for _ in range(1200):
        if file.exists() and (text := file.read_text()):
            return text
        time.sleep(0.05)
    raise TimeoutError(file)
