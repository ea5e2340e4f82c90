"""What an agent sees, can do and is paid."""

import numpy as np
import pytest
from helpers import all_rows, legal_actions

import phalanx


def test_an_agent_sees_exactly_its_fogged_view():
    env = phalanx.Env("squads", opponent="rush", player=1, mirror=False)
    observation, _ = env.reset(seed=3)
    counts, is_over = set(), False
    while not is_over:
        view = phalanx.Match.from_replay(env.replay()).view(1)
        grid = dict(zip(env.names.planes, observation["grid"], strict=True))
        for key, plane, units in [("units", "own", view.own), ("enemies", "enemy", view.enemies)]:
            rows = observation[key][observation[key][:, 0] == 1]
            assert np.allclose(sorted((rows[:, 1:3] * 16).tolist()), sorted(unit.position for unit in units))
            assert {(x, y) for y, x in np.argwhere(grid[plane])} == {(int(unit.x), int(unit.y)) for unit in units}
        assert np.array_equal(grid["fog"], view.fog)
        counts.add(len(view.enemies))
        observation, _, terminated, truncated, _ = env.step(all_rows(env, "continue"))
        is_over = terminated or truncated
    assert {0, 5} <= counts


def test_what_an_enemy_does_in_the_fog_changes_nothing():
    def first_players_observation(second_players_action):
        env = phalanx.parallel_env("squads")
        env.reset(seed=0)
        second = np.full(5, env.names.actions.index(second_players_action))
        return env.step({"player_0": np.zeros(5, int), "player_1": second})[0]

    still, moved = first_players_observation("continue"), first_players_observation("move s")
    assert all(np.array_equal(still["player_0"][key], moved["player_0"][key]) for key in still["player_0"])
    assert not np.array_equal(still["player_1"]["units"], moved["player_1"]["units"])


@pytest.mark.parametrize("setup", ["duel", "bases", "range"])
def test_observations_lie_in_their_space_and_a_masked_action_gives_no_order(setup):
    env, rng = phalanx.Env(setup, opponent="idle"), np.random.default_rng(0)
    observation, _ = env.reset(seed=0)
    for _ in range(30):
        assert observation in env.observation_space
        first_turn, masked = env.replay().turns, env.clone()
        masked.step(legal_actions(1 - observation["action_mask"], rng) * (observation["action_mask"].min(axis=1) == 0))
        assert len(masked.replay().commands(first_turn)["turn"]) == 0
        observation, *_ = env.step(legal_actions(observation["action_mask"], rng))
    assert len(env.replay().commands()["turn"]) > 20


def test_a_sample_is_drawn_evenly_from_what_the_mask_allows():
    space = phalanx.VectorEnv(1000, "squads").action_space
    mask = np.zeros((1000, 5, 24), np.int8)
    mask[:, :4, [0, 7, 23]] = 1
    mask[1:, 4, 5] = 1
    space.seed(0)
    actions = space.sample(mask)
    values, counts = np.unique(actions[:, :4], return_counts=True)
    assert values.tolist() == [0, 7, 23]
    assert counts.min() > 1200
    assert actions[:, 4].tolist() == [0] + [5] * 999


@pytest.mark.parametrize(("action", "signs"), [("move n", [0, -1]), ("move e", [1, 0]), ("attack-move se", [1, 1])])
def test_units_walk_the_way_they_are_told(action, signs):
    env = phalanx.Env("squads", opponent="idle", frame_skip=10)
    before = env.reset(seed=0)[0]["units"][:, 1:3].mean(axis=0)
    after = env.step(all_rows(env, action))[0]["units"][:, 1:3].mean(axis=0)
    assert np.sign(((after - before) * 16).round()).tolist() == signs


def test_an_agent_can_run_an_economy():
    env = phalanx.Env("bases", opponent="idle", frame_skip=20)
    observation, _ = env.reset(seed=0)
    for action in ["train worker", "build house", *["continue"] * 30]:
        observation, *_ = env.step(all_rows(env, action))
    gold = env.names.player.index("stock gold")
    before = observation["player"][gold]
    for action in ["gather gold", *["continue"] * 30]:
        observation, *_ = env.step(all_rows(env, action))
    columns = dict(zip(env.names.features, observation["units"].T, strict=True))
    assert columns["is worker"].sum() == 4
    assert (columns["is house"] * columns["finished"]).sum() >= 1
    assert observation["player"][gold] > before


def test_a_step_runs_frame_skip_turns_and_its_orders_come_after_the_delay():
    env = phalanx.Env("squads", opponent="idle", frame_skip=7, delay=3)
    env.reset(seed=0)
    env.step(all_rows(env, "continue"))
    env.step(all_rows(env, "move e"))
    assert env.replay().turns == 14
    assert env.replay().commands()["turn"].tolist() == [10] * 5


@pytest.mark.parametrize("shaping", [0, 2])
def test_a_win_pays_one_and_shaping_adds_the_lead_in_health(shaping):
    env = phalanx.parallel_env(phalanx.Setup("squads", turns=5000), shaping=shaping)
    env.reset(seed=0)
    totals, attack = np.zeros(2), np.full(5, env.names.actions.index("attack-move se"))
    while env.agents:
        observations, rewards, terminated, truncated, infos = env.step({"player_0": attack, "player_1": 0 * attack})
        totals += list(rewards.values())
    assert (set(terminated.values()), set(truncated.values())) == ({True}, {False})
    results = np.array([info["result"] for info in infos.values()])
    assert sorted(results) == [-1, 1]
    assert env.replay().winners == [results.argmax()]
    lead = sum(observation["units"][:, 3].sum() for observation in observations.values()) / 10
    assert np.allclose(totals, results * (1 + shaping * lead), atol=1e-4)


def test_the_turn_limit_truncates():
    env = phalanx.Env(phalanx.Setup("duel", turns=6), opponent="idle")
    env.reset()
    assert env.step(all_rows(env, "hold"))[1:] == (0, False, False, {})
    assert env.step(all_rows(env, "hold"))[1:] == (0, False, True, {"result": 0})
    assert env.replay().turns == 6


def test_a_picture_follows_the_match():
    env = phalanx.Env(render_mode="rgb_array", render_size=200)
    env.reset(seed=0)
    first = env.render()
    env.step(all_rows(env, "move e"))
    assert (first.shape, first.dtype) == ((200, 200, 3), np.uint8)
    assert not np.array_equal(first, env.render())


def test_both_seats_begin_with_the_same_fog_and_cells():
    first, second = (phalanx.Env("squads", player=seat).reset(seed=0)[0]["grid"] for seat in (0, 1))
    assert np.array_equal(first, second)
