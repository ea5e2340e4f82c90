"""A wrong shape, type or id raises an exception that names it."""

import itertools
import re

import numpy as np
import pytest

import phalanx
from phalanx import Env, Match, PolicyBot, Replay, Setup, VectorEnv, parallel_env, tournament

ROWS = np.zeros(16, int)


def started(env):
    env.reset(seed=0)
    return env


def ended():
    env = started(Env(Setup(turns=1)))
    env.step(ROWS)
    return env


def orders():
    return Match().orders(0)


CASES = [
    (lambda: started(Env()).step(ROWS[:3]), ValueError, "action must have the shape (16,), not (3,)"),
    (lambda: started(Env()).step(ROWS + 0.5), TypeError, "array of integers, not float64"),
    (lambda: started(Env()).step(None), TypeError, "not NoneType"),
    (lambda: started(Env()).step([[1], [1, 2]]), ValueError, "its parts differ in length"),
    (lambda: started(Env()).step(ROWS - 1), ValueError, "row 0 must be from 0 to 34, not -1"),
    (lambda: started(VectorEnv(2)).step([ROWS, ROWS + 35]), ValueError, "row 0 of agent 1 must be from 0 to 34"),
    (lambda: started(VectorEnv(2)).step(ROWS), ValueError, "shape (2, 16), not (16,)"),
    (lambda: started(VectorEnv(2)).replay(2), ValueError, "index must be a whole number from 0 to 1, not 2"),
    (lambda: started(parallel_env()).step({"player_0": ROWS}), ValueError, "nothing for player_1"),
    (lambda: started(parallel_env()).step({"red": ROWS}), ValueError, "no agent 'red'"),
    (lambda: started(parallel_env()).step([ROWS, ROWS]), TypeError, "a dict by agent"),
    (lambda: Env().step(ROWS), RuntimeError, "call reset()"),
    (lambda: ended().step(ROWS), RuntimeError, "the episode is over"),
    (lambda: Env().reset(seed=-1), ValueError, "seed must be"),
    (lambda: Env().restore(Env("squads")), ValueError, "another setup"),
    (lambda: Env().action_space.sample(np.ones(3)), ValueError, "mask must have the shape (16, 35)"),
    (lambda: Env("dual"), ValueError, "'dual' is no file, and none of duel"),
    (lambda: Env("absent.toml"), FileNotFoundError, "absent.toml"),
    (lambda: Env(opponent="rash"), ValueError, "rash"),
    (lambda: Env(player=2), ValueError, "player must be"),
    (lambda: Env(Setup(players=3), player=2), ValueError, "player 2, who has no units"),
    (lambda: Env(frame_skip=np.array(2.5)), TypeError, "frame_skip must be a whole number"),
    (lambda: Env(shaping=10**400), ValueError, "shaping must be a number"),
    (lambda: Match("squads").submit(orders()), ValueError, "a view of another match"),
    (lambda: Match("duel", [lambda: PolicyBot(len, "squads"), None]).play(), ValueError, "another map"),
    (lambda: Match("duel", [lambda: PolicyBot(len), None]).play(), ValueError, "policy's action must have the shape"),
    (lambda: orders().move(True, (1, 1)), TypeError, "not True"),
    (lambda: Env(frameskip=2), TypeError, "no option 'frameskip'"),
    (lambda: Env(frame_skip=0), ValueError, "frame_skip must be"),
    (lambda: Env(shaping=float("nan")), ValueError, "shaping must be"),
    (lambda: Env(render_mode="human"), ValueError, "'human'"),
    (lambda: VectorEnv(3, opponent=None), ValueError, "a multiple of 2"),
    (lambda: VectorEnv(65_536, "skirmish"), ValueError, "at most 1024"),
    (lambda: VectorEnv(5000, Setup("battle", units=2000), max_units=1), ValueError, "at most"),
    (lambda: Match("duel", ["rush"]), ValueError, "each of 2 seats"),
    (lambda: Match("duel", [dict, None]), TypeError, "has no method act"),
    (lambda: Match().view(2), ValueError, "player must be"),
    (lambda: Match("duel", ["rush", None]).submit(orders()), ValueError, "played by the bot rush"),
    (lambda: orders().move([20], (1, 1)), ValueError, "20 is no living unit of player 0"),
    (lambda: orders().move("all", (1, 1)), TypeError, "units must be"),
    (lambda: orders().move(itertools.repeat(0), (1, 1)), ValueError, "at most 2000000"),
    (lambda: orders().move(0, (1, float("nan"))), ValueError, "to must"),
    (lambda: orders().move(0, 5), TypeError, "to must"),
    (lambda: orders().attack(0, 20), ValueError, "20 is no enemy in sight"),
    (lambda: orders().train(0, "dragon"), ValueError, "dragon"),
    (lambda: Replay(b"no replay"), ValueError, "replay"),
    (lambda: Replay("absent.replay"), FileNotFoundError, "absent.replay"),
    (lambda: Match().replay().units(eye=2), ValueError, "eye must be"),
    (lambda: tournament("rush,boom"), TypeError, "a list of bots"),
    (lambda: tournament(["rush"]), ValueError, "bots"),
    (lambda: phalanx.join("no ticket", "idle"), ValueError, "ticket"),
    (lambda: phalanx.join("no ticket", "idle", hub="no line"), ValueError, "hub: this is not a hub's line"),
]


@pytest.mark.parametrize(("call", "kind", "words"), CASES, ids=[words for *_, words in CASES])
def test_the_exception_names_the_cause(call, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        call()


def test_a_refused_step_changes_nothing():
    env = started(VectorEnv(2))
    with pytest.raises(ValueError, match="99"):
        env.step([ROWS + 3, ROWS + 99])
    assert env.replay(0).turns == 0


ODD = [None, True, -1, 0, 2**31, 2**70, 1e300, float("nan"), "", "\ud800", b"x", [], [[]], (1e9, -1e9), {}, ROWS]


def test_no_odd_argument_panics():
    """A panic is no Exception, so it would come through."""
    match = Match("bases")
    view, given = match.view(0), match.orders(0)
    methods = [getattr(it, name) for it in (view, given, match.replay()) for name in dir(it) if name[0] != "_"]
    refusals = 0
    for method in [it for it in methods if callable(it) and it.__name__ != "save"]:
        for arguments in itertools.chain(*(itertools.product([*ODD, "house", view.own], repeat=n) for n in (1, 2, 3))):
            try:
                method(*arguments)
            except (TypeError, ValueError):
                refusals += 1
    match.submit(given)
    match.step(20)
    assert refusals > 10_000
    assert len(given) > 0
