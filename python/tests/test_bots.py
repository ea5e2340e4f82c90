"""Scripted bots in matches, tournaments and live matches."""

import json
import signal
import sys

import pytest
from helpers import PACKAGE, Charger, busy_policy, wait_for_text

import phalanx


def test_a_tournaments_match_is_the_same_as_one_played_by_itself(tmp_path):
    results = phalanx.tournament([Charger, "rush"], "duel", games=2, seed=7, delay=2, out=tmp_path, time_limit=None)
    for result, bots in zip(results.matches, [[Charger, "rush"], ["rush", Charger]], strict=True):
        match = phalanx.Match("duel", bots, seed=result.seed, delay=2)
        assert match.play() == [result.winner]
        assert match.hash == result.final_hash == phalanx.Replay(result.replay).final_hash


def test_the_standings_are_those_of_the_command(command):
    setup = phalanx.Setup("battle", units=40, turns=1500)
    results = phalanx.tournament(["rush", "random", "idle"], setup, games=2)
    printed = command(*"tournament --scenario battle --units 40 --turns 1500 --bots rush,random,idle --games 2".split())
    assert [(row.bot, row.wins, row.draws) for row in results.standings] == [
        (row["bot"], row["wins"], row["draws"]) for row in printed["standings"]
    ]
    assert [it.final_hash for it in results.matches] == [it["final_hash"] for it in printed["matches"]]


def test_the_example_enters_the_commands_tournament(background):
    arguments = "tournament --scenario skirmish --bots raider,idle --games 2 --bot-time-limit 30000 --json"
    printed = json.loads(background(PACKAGE / "examples" / "raider.py", *arguments.split()).communicate(timeout=120)[0])
    assert [(row["bot"], row["wins"]) for row in printed["standings"]] == [("Raider", 2), ("idle", 0)]


class Raiser:
    def act(self, view, orders):
        orders.move([123456], (1, 1))


class Spinner:
    def act(self, view, orders):
        while view.turn > 0:
            pass


class Quitter:
    def act(self, view, orders):
        raise SystemExit(3)


@pytest.mark.parametrize(
    ("bot", "reason"), [(Raiser, "123456 is no living unit"), (Spinner, "longer than 300 ms"), (Quitter, "SystemExit")]
)
def test_a_failing_bot_forfeits_and_the_tournament_goes_on(bot, reason):
    # On a slow machine a short limit could strike before the fault that is meant.
    limit = 0.3 if bot is Spinner else 60
    results = phalanx.tournament({"bad": bot, "good": "idle"}, "squads", games=2, time_limit=limit)
    assert [(row.bot, row.wins, row.forfeits) for row in results.standings] == [("good", 2, 0), ("bad", 0, 2)]
    assert reason in results.matches[0].forfeits[0]


WATCHED = """
import cProfile, sys, threading, phalanx

class Idler:
    def act(self, view, orders):
        orders.sleep(50)

class Spinner:
    def act(self, view, orders):
        while view.turn > 0:
            pass

def trace(frame, event, argument):
    return trace

{watch}
for bot, time_limit in [(Idler, 60), (Spinner, 0.2), (Idler, 60)]:
    results = phalanx.tournament([bot, "idle"], "squads", games=2, time_limit=time_limit)
    print(sum(row.forfeits for row in results.standings))
"""


@pytest.mark.parametrize("watch", ["cProfile.Profile().enable()", "sys.settrace(trace); threading.settrace(trace)"])
def test_a_tournament_ends_under_a_profiler_or_a_tracer(background, watch):
    assert background("-c", WATCHED.format(watch=watch)).communicate(timeout=120)[0].split() == ["0", "2", "0"]


def test_a_tournament_does_not_overwrite_one_that_is_still_running(tmp_path):
    refusals = []

    class Meddler:
        def act(self, view, orders):
            with pytest.raises(OSError, match="still running") as refusal:
                phalanx.tournament(["idle", "idle"], "squads", games=1, out=tmp_path, overwrite=True)
            refusals.append(refusal)
            orders.resign()

    phalanx.tournament([Meddler, "idle"], "squads", games=1, out=tmp_path, time_limit=None)
    assert len(refusals) == 1
    assert phalanx.tournament(["idle", "idle"], "squads", games=1, out=tmp_path, overwrite=True).matches[0].replay


def test_a_bot_sleeps_hears_of_events_and_is_told_the_winners():
    turns, events, ends = [], set(), []

    class Diarist(Charger):
        def act(self, view, orders):
            turns.append(view.turn)
            events.update(event["event"] for event in view.events)
            super().act(view, orders)

        def finish(self, winners):
            ends.append(winners)

    assert [phalanx.Match("duel", [Diarist, "rush"]).play()] == ends
    assert turns[:3] == [0, 10, 20]
    assert {"hit", "died"} <= events


@pytest.mark.parametrize(("setup", "delay"), [("duel", 0), ("bases", 2), (phalanx.Setup("range", turns=300), 6)])
def test_a_policy_plays_as_a_bot_exactly_as_in_its_env(setup, delay):
    env = phalanx.Env(setup, opponent="random", player=1, delay=delay, frame_skip=3)
    observation, scores = env.reset(seed=4)[0], []
    while not any(scores[1:]):
        observation, *scores, _ = env.step(busy_policy(observation))
    bots = ["random", lambda: phalanx.PolicyBot(busy_policy, setup, frame_skip=3)]
    match = phalanx.Match(setup, bots, seed=4, delay=delay)
    match.play()
    assert match.hash == env.replay().final_hash
    assert (match.replay().commands()["player"] == 1).sum() > 100


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_ctrl_c_ends_a_tournaments_running_matches(background):
    endless = "phalanx.Setup('duel', turns=100_000_000)"
    alarm = "threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()"
    # A shell's background job inherits an ignored SIGINT.
    listen = "import os, signal, threading, phalanx; signal.signal(signal.SIGINT, signal.default_int_handler)"
    program = f"{listen}; {alarm}; phalanx.tournament(['idle', 'idle'], {endless})"
    assert background("-c", program).wait(60) == -signal.SIGINT


def test_a_bot_joins_a_live_match_by_its_ticket(tmp_path, background):
    ticket = tmp_path / "ticket"
    options = "--listen 127.0.0.1:0 --bot idle --rate 120 --turns 240 --json".split()
    host = background("-m", "phalanx", "serve", "--scenario", "squads", "--ticket-file", ticket, *options)
    refusals = []

    class Peeker(Charger):
        def act(self, view, orders):
            if view.turn > 0 and not refusals:
                with pytest.raises(PermissionError, match="a player is still writing this replay") as refusal:
                    phalanx.Replay(tmp_path / "guest" / "match.replay")
                refusals.append(refusal)
            super().act(view, orders)

    with pytest.raises(ConnectionError, match="seat 0 is taken"):
        phalanx.join(wait_for_text(ticket), Charger, seat=0, out=tmp_path / "refused")
    joined = phalanx.join(wait_for_text(ticket), Peeker, name="Charger", out=tmp_path / "guest", time_limit=30)
    assert len(refusals) == 1
    hosted = json.loads(host.communicate(timeout=60)[0])
    assert (joined.completed, joined.forfeit, joined.final_hash) == (True, None, hosted["final_hash"])
    replay = phalanx.Replay(joined.replay)
    assert replay.names[joined.player] == "Charger"
    assert set(replay.commands()["player"]) == {joined.player}


def test_a_bot_joins_by_a_code(background, tmp_path):
    hub, code = tmp_path / "hub", tmp_path / "code"
    background("-m", "phalanx", "hub", "--listen", "127.0.0.1:0", "--hub-file", hub)
    line = wait_for_text(hub)
    serve = "serve --listen 127.0.0.1:0 --bot idle --units 20 --turns 20 --json".split()
    host = background("-m", "phalanx", *serve, "--hub", hub, "--code-file", code)
    joined = phalanx.join(wait_for_text(code).lower(), "idle", hub=line)
    assert joined.final_hash == json.loads(host.communicate(timeout=60)[0])["final_hash"]
