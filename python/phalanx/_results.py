"""The results of a tournament."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Standing:
    """One bot's record. `score` counts a draw as half a win, and `interval` is its 95% Wilson interval."""

    bot: str
    wins: int
    losses: int
    draws: int
    forfeits: int
    score: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class MatchResult:
    """`bots` and `forfeits` are by side, and side 0 is seat 0's team. `winner` is a side, or None for a draw."""

    number: int
    seed: int
    bots: tuple[str, str]
    winner: int | None
    forfeits: tuple[str | None, str | None]
    turns: int
    final_hash: str
    replay: Path | None


@dataclass(frozen=True)
class Results:
    """`standings` has the best bot first. It prints as a table."""

    standings: list[Standing]
    matches: list[MatchResult]

    def __str__(self) -> str:
        names = [row.bot if row.bot.isprintable() else repr(row.bot) for row in self.standings]
        width = max(map(len, ["bot", *names]))
        lines = [f"{'bot':{width}}    wins  losses   draws  forfeits   score  95% interval"]
        for name, row in zip(names, self.standings, strict=True):
            counts = f"{row.wins:7} {row.losses:7} {row.draws:7} {row.forfeits:9}"
            low, high = row.interval
            lines.append(f"{name:{width}} {counts} {row.score:7.1%}  {100 * low:.1f} to {high:.1%}")
        return "\n".join(lines)
