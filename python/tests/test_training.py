"""What training libraries expect: mirrored seats, Gymnasium's resets, reused arrays, and an agent for each unit."""

import copy
import pickle

import numpy as np
import pytest
from helpers import all_rows, busy_policy, legal_actions
from pettingzoo.test import parallel_api_test, parallel_seed_test

import phalanx

SHORT = phalanx.Setup("squads", turns=40)


def one_each(tmp_path, first, second):
    scenario = tmp_path / "one each.toml"
    armies = (f"[[army]]\nplayer = {seat}\ntype = 'soldier'\nat = {at}\n" for seat, at in enumerate([first, second]))
    (tmp_path / "open.map").write_text("type octile\nheight 16\nwidth 32\nmap\n" + ("." * 32 + "\n") * 16)
    scenario.write_text('map = "open.map"\n' + "".join(armies))
    return scenario


@pytest.mark.parametrize("second", [[28.5, 11.5], [28.5, 4.5], [3.5, 11.5]], ids=["half turn", "across", "down"])
@pytest.mark.parametrize("action", ["move e", "move n", "attack-move se"])
def test_both_seats_see_and_move_alike(tmp_path, second, action):
    env = phalanx.parallel_env(one_each(tmp_path, [3.5, 4.5], second))
    first = env.reset(seed=0)[0]
    np.testing.assert_equal(first["player_0"], first["player_1"])
    after = env.step({agent: [env.names.actions.index(action)] for agent in env.agents})[0]
    assert not np.array_equal(after["player_0"]["units"], first["player_0"]["units"])
    np.testing.assert_allclose(after["player_0"]["units"], after["player_1"]["units"], atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_rows_of_mirrored_armies_are_in_one_order(seed):
    env = phalanx.parallel_env("squads")
    observations = env.reset(seed=seed)[0]
    while not observations["player_0"]["enemies"].any():
        np.testing.assert_allclose(observations["player_0"]["units"], observations["player_1"]["units"], atol=0.01)
        observations = env.step({agent: [env.names.actions.index("move se")] * 5 for agent in env.agents})[0]
    np.testing.assert_allclose(observations["player_0"]["enemies"], observations["player_1"]["enemies"], atol=0.01)


def test_seat_0_is_never_mirrored_and_the_option_turns_it_off():
    mirrored, plain = (phalanx.parallel_env("duel", mirror=it).reset(seed=0)[0] for it in (True, False))
    np.testing.assert_equal(mirrored["player_0"], plain["player_0"])
    np.testing.assert_equal(mirrored["player_1"]["grid"], plain["player_1"]["grid"][:, ::-1, ::-1])
    assert plain["player_1"]["player"][1] > 0.5 > mirrored["player_1"]["player"][1]


def test_a_policy_bot_is_mirrored_as_its_env_is():
    env = phalanx.Env("squads", player=1)
    observation, is_over = env.reset(seed=3)[0], False
    while not is_over:
        observation, _, *ends, _ = env.step(busy_policy(observation))
        is_over = any(ends)
    match = phalanx.Match("squads", ["rush", lambda: phalanx.PolicyBot(busy_policy, "squads")], seed=3, delay=0)
    match.play()
    assert match.replay().final_hash == env.replay().final_hash


def test_action_masks_is_the_flat_mask():
    env = phalanx.Env("bases")
    mask = env.reset(seed=0)[0]["action_mask"]
    assert env.action_masks().dtype == bool and np.array_equal(env.action_masks().reshape(mask.shape), mask)


def test_same_step_resets_as_a_single_env_does():
    batch, single = phalanx.VectorEnv(2, SHORT, autoreset_mode="SameStep"), phalanx.Env(SHORT)
    batch = pickle.loads(pickle.dumps(batch))
    assert batch.metadata["autoreset_mode"].value == "SameStep"
    observations, rng, ends = batch.reset(seed=[9, 4])[0], np.random.default_rng(0), 0
    single.reset(seed=4)
    for _ in range(25):
        actions = legal_actions(observations["action_mask"], rng)
        observations, *_, info = batch.step(actions)
        expected, _, *is_over, last_info = single.step(actions[1])
        if any(is_over):
            np.testing.assert_equal(info["final_obs"][1], expected)
            assert info["final_info"]["result"][1] == last_info["result"]
            expected, ends = single.reset()[0], ends + 1
        np.testing.assert_equal({key: array[1] for key, array in observations.items()}, expected)
    assert ends == 2


def test_without_autoreset_a_mask_starts_only_its_environments():
    env = phalanx.VectorEnv(2, SHORT, autoreset_mode="Disabled")
    with pytest.raises(RuntimeError, match="first reset must start every"):
        env.reset(options={"reset_mask": np.array([True, False])})
    env.reset(seed=0)
    for _ in range(10):
        env.step(all_rows(env, "continue"))
    observations, _ = env.reset(options={"reset_mask": np.array([True, False])})
    assert observations["player"][:, 0].tolist() == [0, 1]
    with pytest.raises(RuntimeError, match="environment 1 is over"):
        env.step(all_rows(env, "continue"))
    with pytest.raises(ValueError, match="2 entries"):
        env.reset(seed=[1])
    with pytest.raises(ValueError, match="2 booleans"):
        env.reset(options={"reset_mask": [0, 1]})


def test_out_is_filled_in_place_and_leaves_nothing_old():
    reusing, fresh, rng = phalanx.VectorEnv(3, "duel"), phalanx.VectorEnv(3, "duel"), np.random.default_rng(0)
    out = reusing.reset(seed=0)[0]
    arrays = dict(out)
    fresh.reset(seed=0)
    for _ in range(120):
        actions = legal_actions(out["action_mask"], rng)
        assert reusing.step(actions, out=out)[0] is out
        np.testing.assert_equal(arrays, fresh.step(actions)[0])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda out: out["units"].astype(np.float64),
        lambda out: out["units"][:1],
        lambda out: np.asfortranarray(out["units"]),
        lambda out: np.broadcast_to(out["units"], out["units"].shape),
        lambda out: out["enemies"],
        lambda out: None,
    ],
)
def test_a_wrong_out_is_refused_before_the_step(spoil):
    env = phalanx.VectorEnv(2, SHORT)
    out = env.reset(seed=0)[0]
    with pytest.raises(ValueError, match=r'out\["units"\] must be .* float32 and the shape \[2, 5, 10\]'):
        env.step(all_rows(env, "continue"), out=out | {"units": spoil(out)})
    assert env.replay(0).turns == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: phalanx.UnitEnv("squads"),
        lambda: phalanx.UnitEnv("duel", bots=[None, "rush"]),
        lambda: phalanx.parallel_env("bases", flat=True),
    ],
)
def test_pettingzoo_accepts_it(make):
    parallel_api_test(make(), num_cycles=200)
    parallel_seed_test(make, num_cycles=50)


def test_the_agents_of_units_play_as_the_agent_of_their_seat():
    units, seat = phalanx.UnitEnv("squads", bots=["rush", None], shaping=1), phalanx.Env("squads", player=1, shaping=1)
    (vectors, infos), whole, rng = units.reset(seed=2), seat.reset(seed=2)[0], np.random.default_rng(0)
    assert units.agents == [f"player_1_unit_{row}" for row in range(5)]
    while units.agents:
        for row, agent in enumerate(units.agents):
            assert units.observation_space(agent).contains(vectors[agent])
            own, *others = vectors[agent].reshape(11, -1)
            expected = np.concatenate([whole["units"], whole["enemies"]]) * own[0]
            expected[:, 1:3] -= own[1:3] * expected[:, :1]
            np.testing.assert_equal((own, np.array(others)), (whole["units"][row], expected))
        actions = {agent: legal_actions(infos[agent]["action_mask"], rng) for agent in units.agents}
        vectors, rewards, *_, infos = units.step(actions)
        whole, reward, *_ = seat.step(list(actions.values()))
        assert set(rewards.values()) == {reward}
    assert units.replay().final_hash == seat.replay().final_hash


def test_the_state_shows_what_the_fog_hides_and_keeps_its_rows():
    env = phalanx.parallel_env("squads", bots=[None, "rush"])
    observation = env.reset(seed=0)[0]["player_0"]
    before = env.state().reshape(2, 5, -1)
    assert not observation["enemies"].any() and before[..., 0].all()
    while env.agents:
        observation = env.step({"player_0": np.zeros(5, int)})[0]["player_0"]
        assert env.state_space.contains(env.state())
        state = env.state().reshape(2, 5, -1)
        np.testing.assert_equal(state[0, :, :4], observation["units"][:, :4])
        assert (state[..., 3] <= before[..., 3]).all()
        before = state
    assert not before[..., 0].all()


@pytest.mark.parametrize("mirror", [True, False])
def test_a_pickle_keeps_its_mirror_and_one_without_the_option_has_none(mirror):
    env, plain = phalanx.Env(player=1, mirror=mirror), phalanx.Env(player=1, mirror=False)
    np.testing.assert_equal(pickle.loads(pickle.dumps(env)).reset(seed=0), env.reset(seed=0))
    state, older = copy.deepcopy(env.__getstate__()), phalanx.Env.__new__(phalanx.Env)
    del state["arguments"][-1]["mirror"]
    older.__setstate__(state)
    np.testing.assert_equal(older.reset(seed=0), plain.reset(seed=0))
