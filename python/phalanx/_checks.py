"""Checks of users' arguments. Each error names the argument and what was given."""

import math
import numbers
import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

StrPath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

MAX_DELAY = 600
MAX_PLAYERS = 16
MAX_SEED = 2**64 - 1
MAX_THREADS = 256
MAX_TURNS = 100_000_000
PICKLE_FORMAT = 1


def wrong_type(name: str, expected: str, given: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {reprlib.repr(given)}")


def instance(name: str, given: object, kind: type[T]) -> T:
    if not isinstance(given, kind):
        raise wrong_type(name, f"of type {kind.__name__}", given)
    return given


def whole(name: str, given: object, least: int, most: int) -> int:
    expected = f"a whole number from {least} to {most}"
    if isinstance(given, bool) or not isinstance(given, SupportsIndex):
        raise wrong_type(name, expected, given)
    try:
        number = given.__index__()
    except TypeError:
        raise wrong_type(name, expected, given) from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be {expected}, not {number}")
    return number


def whole_or_none(name: str, given: object, least: int, most: int) -> int | None:
    return None if given is None else whole(name, given, least, most)


def finite(name: str, given: object, least: float, most: float) -> float:
    expected = f"a number from {least:g} to {most:g}"
    if isinstance(given, bool) or not isinstance(given, numbers.Real):
        raise wrong_type(name, expected, given)
    if given < least or not given <= most:
        raise ValueError(f"{name} must be {expected}, not {reprlib.repr(given)}")
    return float(given)


def integers(name: str, given: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """Checks that `given` is an array of integers of this shape, and returns it flattened."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} must have the shape {shape}, but its parts differ in length") from None
    if array.dtype.kind not in "iu":
        kind = array.dtype if array.dtype.kind in "fbc" else type(given).__name__
        raise TypeError(f"{name} must be an array of integers, not {kind}")
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return np.require(array, np.int64, ["C", "A"]).ravel()


def time_limit(given: object) -> float:
    return math.inf if given is None else finite("time_limit", given, 0.001, 3600)


def picture_size(name: str, given: object) -> int:
    return whole(name, given, 64, 8192)


def path(name: str, given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise wrong_type(name, "a path", given)
    return Path(given)


def path_or_none(name: str, given: object) -> Path | None:
    return None if given is None else path(name, given)


def pickled(state: Mapping[str, Any]) -> Mapping[str, Any]:
    if state["format"] > PICKLE_FORMAT:
        raise ValueError(f"this pickle has format {state['format']}, which needs a newer phalanx")
    return state
