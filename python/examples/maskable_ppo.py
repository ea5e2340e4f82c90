"""Five soldiers learn to beat the five of the built-in bot `rush`, by sb3-contrib's MaskablePPO on the CPU.

Usage: python maskable_ppo.py [STEPS] [SEED]
"""

import sys
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

import phalanx.sb3

ENVS = 128


class Offsets(BaseFeaturesExtractor):  # type: ignore[misc, unused-ignore]
    """Each unit's presence, place and health, and each soldier's offset to each enemy. Open ground needs no grid."""

    def __init__(self, space: spaces.Dict) -> None:
        rows = (space["units"].shape or (0,))[0]
        super().__init__(space, 8 * rows + 2 * rows * rows)

    def forward(self, observation: dict[str, torch.Tensor]) -> torch.Tensor:
        own, enemies = observation["units"][..., :4], observation["enemies"][..., :4]
        are_present = own[:, :, None, :1] * enemies[:, None, :, :1]
        offsets = (enemies[:, None, :, 1:3] - own[:, :, None, 1:3]) * are_present
        return torch.cat([own.flatten(1), enemies.flatten(1), offsets.flatten(1)], dim=1)


def win_rate(model: MaskablePPO, player: int) -> float:
    """The share of 512 new matches that the policy wins from this seat."""
    env = phalanx.sb3.VecEnv(512, "squads", opponent="rush", player=player)
    env.seed(1_000_000)
    observation: Any = env.reset()
    results: dict[int, int] = {}
    while len(results) < env.num_envs:
        actions, _ = model.predict(observation, action_masks=env.action_masks())
        observation, _, _, infos = env.step(actions)
        results = {index: info["result"] for index, info in enumerate(infos) if "result" in info} | results
    return float(np.mean([result == 1 for result in results.values()]))


def main(steps: int = 1_000_000, seed: int = 0) -> tuple[float, float, float]:
    """Returns the win rate before the training, and after it from each seat. It trains in seat 0 only."""
    # The network is too small to gain from threads, and checking each distribution takes a third of the time.
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    model = MaskablePPO(
        "MultiInputPolicy",
        phalanx.sb3.VecEnv(ENVS, "squads", opponent="rush", shaping=2.0),
        learning_rate=2e-3,
        n_steps=32,
        batch_size=1024,
        n_epochs=4,
        gamma=0.97,
        policy_kwargs={"features_extractor_class": Offsets},
        seed=seed,
        device="cpu",
    )
    before = win_rate(model, 0)
    model.learn(steps)
    first, second = win_rate(model, 0), win_rate(model, 1)
    print(f"won {before:.1%} untrained, and then {first:.1%} from seat 0 and {second:.1%} from seat 1")
    return before, first, second


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
