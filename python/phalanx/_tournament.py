"""Plays round-robin tournaments between bots."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import _checks as check
from . import _distribute, _native
from ._bots import Player, Players, named
from ._guard import guarded
from ._replay import write
from ._results import MatchResult, Results, Standing
from ._setup import Setup, SetupLike, as_setup

MAX_MATCHES = 1_000_000


@dataclass(frozen=True)
class TournamentConfig:
    """All that another machine needs to play any of the matches."""

    setup: Setup
    bots: list[tuple[str, Player]]
    games: int
    seed: int
    delay: int
    seconds: float
    records: bool

    def open(self) -> _native.Tournament:
        bots = [(name, guarded(bot, self.seconds)) for name, bot in self.bots]
        return _native.Tournament(self.setup._native, self.seed, bots, self.games, self.delay)

    def __call__(self, number: int) -> "_native._Played":
        return self.open().play(number, self.records)


@contextmanager
def _locked_folder(folder: Path | None, overwrite: bool) -> Iterator[None]:
    """Locks the folder, and with `overwrite` deletes an earlier tournament's replays, so that none looks new."""
    if folder is None:
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    with closing(_native.FolderLock(folder)):
        for file in list(folder.iterdir()):
            if re.fullmatch(r"match-\d+\.replay", file.name):
                if not overwrite:
                    raise FileExistsError(f"{file} already exists: choose another folder, or pass overwrite=True")
                file.unlink()
        yield


def tournament(
    bots: Players,
    setup: SetupLike = "skirmish",
    *,
    games: int = 10,
    seed: int = 0,
    delay: int = 2,
    time_limit: float | None = 1.0,
    out: check.StrPath | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    ray: bool = False,
) -> Results:
    """Lets each pair of `bots`, a list or a dict by name, play `games` matches. They change sides after each.

    A scripted bot forfeits a match if it raises, or takes over `time_limit` seconds for an answer. `out` gets a
    `match-K.replay` for each match. The matches run on `threads`, by default one for each core, or with `ray` on the
    cluster that `ray.init()` has joined. The results are the same wherever they run.

    A bot is a built-in name, a class, or any function that makes a bot. `time_limit=None` removes the limit. A bot that
    is stuck in Python code is stopped, but one that is stuck in a native call holds up the tournament until that
    returns. A tournament has at most 1,000,000 matches.

    On Ray the setup travels with the matches and the replays come back, so the workers need no shared files. A bot's
    class travels too if the main program defines it. Otherwise the workers must be able to import it. A match whose
    worker dies is played again, up to 5 times. The results can differ only if a bot comes near its time limit.
    """
    folder = check.path_or_none("out", out)
    config = TournamentConfig(
        as_setup(setup),
        named(bots),
        check.whole("games", games, 1, MAX_MATCHES),
        check.whole("seed", seed, 0, check.MAX_SEED),
        check.whole("delay", delay, 0, check.MAX_DELAY),
        check.time_limit(time_limit),
        records=folder is not None,
    )
    threads = check.whole_or_none("threads", threads, 1, check.MAX_THREADS)
    native, count = config.open(), games * len(config.bots) * (len(config.bots) - 1) // 2
    if ray:
        played = _distribute.on_ray(config, count)
    else:
        played = _distribute.on_threads(lambda number: native.play(number, config.records), count, threads, native.stop)

    matches = []
    with _locked_folder(folder, overwrite):
        for number, ((winner, forfeits), turns, final_hash, replay) in played:
            file = None if folder is None else folder / f"match-{number}.replay"
            if file is not None:
                write(file, replay, overwrite)
            match_seed, (first, second) = native.fixture(number)
            names, reasons = (config.bots[first][0], config.bots[second][0]), (forfeits[0], forfeits[1])
            matches.append(MatchResult(number, match_seed, names, winner, reasons, turns, final_hash, file))
    matches.sort(key=lambda match: match.number)
    rows = native.standings([(match.winner, match.forfeits) for match in matches])
    return Results([Standing(**row) for row in rows], matches)
