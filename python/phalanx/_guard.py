"""Turns a scripted bot's exceptions and slowness into its forfeit."""

import ctypes
import logging
import threading
import time
from collections.abc import Callable

from ._bots import Bot, BotFactory, Player, name_of, notify_finish
from ._native import Orders, View

# The first answer may take this many times the limit, because it includes making the bot.
FIRST_ANSWER_FACTOR = 5
WATCH_SECONDS = 0.05


class TimeLimitExceeded(BaseException):
    """Not an Exception, so that a bot's own handlers let it pass."""


def _interrupt(thread: int) -> None:
    """Raises TimeLimitExceeded in another thread, at its next call of a Python function at the latest."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeLimitExceeded))


def _let_interrupt_arrive() -> None:
    """Calling this raises an interrupt that is still on its way.

    Python could cancel it instead, but 3.11 then leaves a flag set on which every traced or profiled thread spins.
    """


class _Watchdog:
    """Enforces time limits. It runs one bot at a time, since bots that ran together would use up each other's time."""

    def __init__(self) -> None:
        self._turn = threading.RLock()
        self._lock = threading.Lock()
        self._running: tuple[int, float] | None = None
        self._watcher: threading.Thread | None = None

    def run(self, call: Callable[[], None], seconds: float) -> None:
        with self._turn:
            thread, deadline = threading.get_ident(), time.monotonic() + seconds
            try:
                try:
                    self._start(thread, deadline)
                    call()
                finally:
                    self._running = None
            finally:
                # This is repeated because the interrupt may have arrived just before the inner assignment.
                self._running = None
                with self._lock:
                    pass  # Once the lock has been free, the watcher can send no further interrupt.
                _let_interrupt_arrive()
            if time.monotonic() > deadline:
                raise TimeLimitExceeded

    def _start(self, thread: int, deadline: float) -> None:
        with self._lock:
            self._running = (thread, deadline)
            if self._watcher is None or not self._watcher.is_alive():
                self._watcher = threading.Thread(target=self._watch, name="phalanx-clock", daemon=True)
                self._watcher.start()

    def _watch(self) -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            with self._lock:
                running = self._running
                if running is None:
                    self._watcher = None
                    return
                if time.monotonic() > running[1]:
                    _interrupt(running[0])


_WATCHDOG = _Watchdog()


class Guard:
    """Wraps the bot of one seat in one match. The native half calls `act` and `finish`."""

    def __init__(self, make: BotFactory, seconds: float) -> None:
        self._make, self._seconds = make, seconds
        self._bot: Bot | None = None

    def act(self, view: View, orders: Orders) -> None:
        def answer() -> None:
            if self._bot is None:
                self._bot = self._make()
            self._bot.act(view, orders)

        failure = self._failure_of(answer, self._seconds * (FIRST_ANSWER_FACTOR if self._bot is None else 1))
        if failure is not None:
            self._bot = None
            orders.resign(failure)

    def finish(self, winners: list[int]) -> None:
        if (bot := self._bot) is not None:
            self._failure_of(lambda: notify_finish(bot, winners), self._seconds)

    def _failure_of(self, call: Callable[[], None], seconds: float) -> str | None:
        try:
            _WATCHDOG.run(call, seconds)
        except TimeLimitExceeded:
            return f"it took longer than {seconds * 1000:.0f} ms to answer"
        except (Exception, SystemExit) as error:
            logging.getLogger("phalanx").warning("the bot %s failed", name_of(self._make), exc_info=True)
            return f"it raised {type(error).__name__}: {error}".encode(errors="replace").decode()
        return None


def guarded(player: Player, seconds: float | None) -> str | Callable[[float], Guard]:
    """A bot as the native half takes it. Without `seconds`, the time limit is the one that the native half gives."""
    if isinstance(player, str):
        return player
    return lambda given: Guard(player, given if seconds is None else seconds)
