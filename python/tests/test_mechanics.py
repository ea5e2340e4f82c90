"""Research, abilities, transports and factions, through views, orders and environments."""

import pickle
from pathlib import Path

import pytest

import phalanx

FRONTIER = Path(__file__).parents[2] / "games/frontier/scenario.toml"
EVERY_TYPE = Path(__file__).parents[2] / "replays/samples/0.2.0/frontier.toml"


def test_a_setup_fixes_factions_and_a_pickle_keeps_them():
    setup = phalanx.Setup(FRONTIER, factions=["WILD", "wild"])
    assert pickle.loads(pickle.dumps(setup)).factions == ["wild", "wild"]
    assert phalanx.Setup("duel").factions == [None, None]
    with pytest.raises(ValueError, match="only settlers, wild"):
        phalanx.Setup(FRONTIER, factions=["pirates"])


def test_a_bot_researches_casts_and_boards():
    match = phalanx.Match(phalanx.Setup(EVERY_TYPE))
    view = match.view(0)
    own = {unit.type: unit for unit in view.own}
    assert view.faction == "settlers" and view.can_research("rifling") and not view.can_research("drill")
    assert view.can_cast(own["airship"], "flare") and not view.meets_requirements("marshal")
    orders = phalanx.Orders(view)
    orders.research(own["smithy"], "rifling")
    orders.cast(own["airship"], "flare", (50, 30))
    orders.enter(own["rifleman"], own["blockhouse"])
    with pytest.raises(ValueError, match="is cast at a point"):
        orders.cast(own["airship"], "flare")
    match.submit(orders)
    match.step(60)

    view = match.view(0)
    assert view.researching == ["rifling"] and not view.can_cast(own["airship"], "flare")
    assert pickle.loads(pickle.dumps(view.unit(own["rifleman"]))).inside == own["blockhouse"].id
    assert any("flare" in condition["cooldowns"] for condition in view.conditions)


def test_an_agent_is_offered_only_what_it_meets_the_requirements_for():
    env = phalanx.Env(phalanx.Setup(EVERY_TYPE), opponent="rush", shaping=0.5)
    observation, _ = env.reset(seed=1)
    is_offered = dict(zip(env.names.actions, observation["action_mask"].any(axis=0), strict=True))
    assert all(is_offered[name] for name in ["research rifling", "cast flare", "enter", "build barracks"])
    assert not any(is_offered[name] for name in ["research drill", "cast quick_march", "unload", "build blockhouse"])
    env.action_space.seed(1)
    for _ in range(100):
        observation, *_ = env.step(env.action_space.sample(observation["action_mask"]))
    used = {phalanx.ORDERS[code] for code in env.replay().commands()["order"]}
    assert used >= {"research", "cast", "enter", "unload"}
