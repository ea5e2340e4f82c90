"""Games with logic, through views, orders, environments and errors."""

import logging
import pickle
from pathlib import Path

import pytest

import phalanx

HILL = Path(__file__).parents[2] / "games/hill/scenario.toml"


def with_logic(tmp_path, source):
    (tmp_path / "mode.rhai").write_text(source)
    return phalanx.Setup("squads", logic=tmp_path / "mode.rhai")


def test_a_command_is_answered_to_its_sender_alone(tmp_path, caplog):
    source = """fn on_command_ask(game, command) {
        command.player.say(`${command.value} ${command.units.len} ${command.to}`);
        command.player.marker("there", command.to);
        print("asked");
    }"""
    match = phalanx.Match(with_logic(tmp_path, source))
    orders = match.orders(1)
    assert orders.view.briefing["logic_commands"] == ["ask"]
    with pytest.raises(ValueError, match="only ask"):
        orders.logic("tell")
    orders.logic("ask", -3, to=(4, 5), units=orders.view.own[:2])
    match.submit(orders)
    with caplog.at_level(logging.INFO, "phalanx.logic"):
        match.step()
    assert caplog.messages == ["turn 0: asked"]
    match = pickle.loads(pickle.dumps(match))
    assert match.view(1).board["messages"] == [{"turn": 0, "text": "-3 2 [4, 5]"}]
    assert match.view(1).board["markers"] == [{"label": "there", "at": [4, 5]}]
    assert {"event": "told", "text": "-3 2 [4, 5]"} in match.view(1).events
    assert not any(match.view(0).board.values())
    assert all(event["event"] != "told" for event in match.view(0).events)
    assert [phalanx.ORDERS[code] for code in match.replay().commands()["order"]] == ["logic"] * 2


def test_mistakes_and_errors_raise(tmp_path):
    with pytest.raises(ValueError, match="line 1: logic has no floats"):
        with_logic(tmp_path, "const X = 0.5;")
    match = phalanx.Match(with_logic(tmp_path, "fn on_turn(game) { 1 / (2 - game.turn); }"))
    with pytest.raises(RuntimeError, match=r"turn 2: mode\.rhai: line 1"):
        match.play()
    assert match.is_over
    assert match.replay().turns == 3


def test_bots_finish_the_hill():
    match = phalanx.Match(phalanx.Setup(HILL, rate=5), bots=["rush", "idle"])
    assert match.play() == [0]
    assert match.view(1).board["objectives"][0]["state"] == "failed"
