"""Measures environment steps a second, with their observations and the resets, under random legal actions."""

import argparse
import time

import phalanx


def measure(env: phalanx.VectorEnv, steps: int) -> tuple[float, float]:
    """Returns the steps a second inside `step`, and with the drawing of the actions too."""
    observation, _ = env.reset(seed=0)
    env.action_space.seed(0)
    inside, began = 0.0, time.perf_counter()
    for _ in range(steps):
        actions = env.action_space.sample(observation["action_mask"])
        called = time.perf_counter()
        observation, *_ = env.step(actions)
        inside += time.perf_counter() - called
    return steps * env.num_envs / inside, steps * env.num_envs / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=["duel", "bases", "squads"])
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--runs", type=int, default=3, help="the best counts")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--frame-skips", type=int, nargs="+", default=[1, 4])
    given = parser.parse_args()
    print("scenario  frame skip  steps/s  with sampling")
    for scenario in given.scenarios:
        for skip in given.frame_skips:
            env = phalanx.VectorEnv(given.envs, scenario, threads=given.threads, frame_skip=skip)
            inside, overall = map(max, zip(*(measure(env, given.steps) for _ in range(given.runs)), strict=True))
            print(f"{scenario:8} {skip:11} {inside:8,.0f} {overall:14,.0f}", flush=True)


if __name__ == "__main__":
    main()
