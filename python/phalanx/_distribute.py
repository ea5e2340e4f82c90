"""Distributes numbered matches to threads or to Ray's workers.

The results come back in any order, and no match starts before the first result is asked for.
"""

import itertools
import os
from collections.abc import Callable, Iterator
from concurrent import futures
from typing import Any, TypeVar

T = TypeVar("T")

# A match whose worker dies is played again elsewhere, which is safe because it is deterministic.
RETRIES = 5
# This many matches are queued for each core. More would only fill the memory with replays.
BACKLOG = 4


def on_threads(
    play: Callable[[int], T], count: int, threads: int | None, stop: Callable[[], None]
) -> Iterator[tuple[int, T]]:
    """Calls `stop` when it ends, so that after Ctrl-C the running matches end early."""
    threads = threads or os.cpu_count() or 1
    numbers = iter(range(count))
    running: dict[futures.Future[T], int] = {}
    pool = futures.ThreadPoolExecutor(threads, "phalanx-match")
    try:
        while True:
            for number in itertools.islice(numbers, BACKLOG * threads - len(running)):
                running[pool.submit(play, number)] = number
            if not running:
                return
            for done in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                yield running.pop(done), done.result()
    finally:
        stop()
        pool.shutdown(cancel_futures=True)


def _play_match(play: Callable[[int], T], number: int) -> T:
    return play(number)


def on_ray(play: Callable[[int], T], count: int) -> Iterator[tuple[int, T]]:
    try:
        import ray
    except ImportError as error:
        raise ImportError("ray=True needs the package's extra: pip install 'phalanx[ray]'") from error
    if not ray.is_initialized():
        raise RuntimeError("ray=True needs a cluster: call ray.init() first")
    task: Any = ray.remote(max_retries=RETRIES)(_play_match)
    shared = ray.put(play)

    def results() -> Iterator[tuple[int, T]]:
        numbers = iter(range(count))
        running: dict[Any, int] = {}
        try:
            while True:
                # A cluster grows only if it sees waiting tasks, so tasks for at least 16 cores are queued.
                room = BACKLOG * max(int(ray.cluster_resources().get("CPU", 0)), 16) - len(running)
                for number in itertools.islice(numbers, max(room, 0)):
                    running[task.remote(shared, number)] = number
                if not running:
                    return
                [done], _ = ray.wait(list(running))
                number = running.pop(done)
                try:
                    yield number, ray.get(done)
                except ray.exceptions.WorkerCrashedError as error:
                    raise RuntimeError(f"match {number} lost its worker {RETRIES + 1} times") from error
        finally:
            for waiting in running:
                ray.cancel(waiting)

    return results()
