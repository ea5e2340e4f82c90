"""Five soldiers learn to beat the five of the built-in bot `rush`, by REINFORCE with nothing but NumPy.

Usage: python learn.py [ROUNDS] [SEED]
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import phalanx

Array = NDArray[Any]
ENVS, DISCOUNT, STEP_SIZE = 256, 0.97, 0.03


def features(observation: dict[str, Array]) -> Array:
    """For each soldier: its own row, and each enemy's presence, offset and health."""
    own, enemies = observation["units"][:, :, None, :4], observation["enemies"][:, None, :, :4]
    seen = (enemies - own * np.array([0, 1, 1, 0], np.float32)) * enemies[..., :1]
    return np.concatenate([own[:, :, 0], seen.reshape(*seen.shape[:2], -1)], axis=-1)


def play(env: phalanx.VectorEnv, weights: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Plays one episode in each environment. Returns the results, and the direction in which to move the weights."""
    observation, _ = env.reset(seed=int(rng.integers(2**63)))
    running, results, steps = np.ones(ENVS, bool), np.zeros(ENVS), []
    while running.any():
        inputs = features(observation)
        logits = np.where(observation["action_mask"], inputs @ weights, -np.inf)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        odds /= odds.sum(axis=-1, keepdims=True)
        actions = (odds.cumsum(axis=-1)[..., :-1] < rng.random((*odds.shape[:2], 1))).sum(axis=-1)
        observation, rewards, terminated, truncated, info = env.step(actions)
        steps.append((inputs, np.eye(odds.shape[-1], dtype=np.float32)[actions] - odds, rewards, running))
        results += info["result"] * running
        running = running & ~(terminated | truncated)

    gradient, returns = np.zeros_like(weights), np.zeros(ENVS, np.float32)
    for inputs, surprise, rewards, counts in reversed(steps):
        returns = (rewards + DISCOUNT * returns) * counts
        advantage = (returns - returns[counts].mean()) * counts
        gradient += np.tensordot(inputs * advantage[:, None, None], surprise, axes=([0, 1], [0, 1]))
    return results, gradient


def main(rounds: int = 400, seed: int = 0) -> tuple[float, float]:
    """Returns the win rates before and after the training, each over 1,024 new matches."""
    env, rng = phalanx.VectorEnv(ENVS, "squads", opponent="rush", shaping=2.0), np.random.default_rng(seed)
    weights = np.zeros((features(env.reset()[0]).shape[-1], len(env.names.actions)), np.float32)

    def win_rate() -> float:
        return float(np.mean([play(env, weights, rng)[0] == 1 for _ in range(4)]))

    before, scale = win_rate(), np.zeros_like(weights)
    for number in range(1, rounds + 1):
        results, gradient = play(env, weights, rng)
        scale += (gradient**2 - scale) / min(number, 20)  # RMSProp
        weights += STEP_SIZE * gradient / (np.sqrt(scale) + 1e-8)
        if number % 50 == 0:
            print(f"round {number}: won {np.mean(results == 1):.0%}", flush=True)
    after = win_rate()
    weights[:] = 0
    weights[0, env.names.actions.index("continue")] = 50
    print(
        f"the untrained policy won {before:.1%}, giving no orders {win_rate():.1%}, and the trained policy {after:.1%}"
    )
    return before, after


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
