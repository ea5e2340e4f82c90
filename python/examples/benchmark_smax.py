"""Measures JaxMARL's SMAX on the CPU, for comparison with benchmark.py. It needs `pip install jaxmarl`.

Random legal actions play against SMAX's heuristic enemy. The time includes observations, masks and resets.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import jax
from jaxmarl.environments.smax import HeuristicEnemySMAX


def random_play(units: int, turns: int, envs: int) -> tuple[Any, Callable[[Any, Any], tuple[Any, Any]]]:
    """Returns the first states of `envs` matches, and a function that steps and observes them all."""
    env = HeuristicEnemySMAX(num_allies=units, num_enemies=units, world_steps_per_env_step=turns)

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        step_key, *keys = jax.random.split(key, 1 + units)
        masks = env.get_avail_actions(state)
        actions = {
            agent: jax.random.categorical(key, jax.numpy.log(masks[agent]))
            for agent, key in zip(env.agents, keys, strict=True)
        }
        observation, state, *_ = env.step(step_key, state, actions)
        return state, observation

    _, states = jax.vmap(env.reset)(jax.random.split(jax.random.key(0), envs))
    return states, jax.jit(lambda states, key: jax.vmap(step)(states, jax.random.split(key, envs)))


def measure(units: int, turns: int, envs: int, steps: int, runs: int) -> float:
    """Returns the steps a second of the best run."""
    states, step = random_play(units, turns, envs)
    keys, best = list(jax.random.split(jax.random.key(1), steps)), 0.0
    # The first run compiles, and so is never the best.
    for _ in range(1 + runs):
        began = time.perf_counter()
        for key in keys:
            states, observation = step(states, key)
        jax.block_until_ready(observation)
        best = max(best, steps * envs / (time.perf_counter() - began))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", type=int, nargs="*", default=[5, 16], help="on each side")
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--runs", type=int, default=3, help="the best counts")
    parser.add_argument("--frame-skip", type=int, default=4, help="SMAX's own default is 8")
    given = parser.parse_args()
    print("units  steps/s with sampling")
    for units in given.units:
        print(f"{units:5} {measure(units, given.frame_skip, given.envs, given.steps, given.runs):22,.0f}", flush=True)


if __name__ == "__main__":
    main()
