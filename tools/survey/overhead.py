"""Times what `fpassay.check` adds to ml_dtypes' and PyTorch's own casts of f32 to e4m3fn.

Each round times a whole check, then the cast alone on the same 2^32 inputs in pieces of the same
size; making those inputs is not counted.
"""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import casts
import fpassay
import numpy as np

PIECE, ROUNDS = 1 << 19, 7


def seconds_alone(cast: casts.Cast, wrap: Callable[[Any], Any]) -> float:
    codes = np.arange(PIECE, dtype=np.uint32)
    values, seconds = wrap(codes.view(np.float32)), 0.0
    with np.errstate(all="ignore"):
        for _ in range((1 << 32) // PIECE):
            start = time.perf_counter()
            cast(values)
            seconds += time.perf_counter() - start
            codes += np.uint32(PIECE)
    return seconds


def report(library: str, array: str, wrap: Callable[[Any], Any], overflow: str) -> None:
    cast = casts.LIBRARIES[library]("float8_e4m3fn")
    rounds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        fpassay.assert_conforms(cast, "f32", "e4m3fn", overflow=overflow, array=array)
        rounds.append((time.perf_counter() - start, seconds_alone(cast, wrap)))
    checked, alone = (statistics.median(times) for times in zip(*rounds, strict=True))
    added = ", ".join(f"{100 * (whole / own - 1):.0f}%" for whole, own in rounds)
    version = importlib.import_module(library).__version__
    print(f"{library} {version}: check {checked:.2f} s, cast alone {alone:.2f} s; added {added}")


if __name__ == "__main__":
    torch = importlib.import_module("torch")
    report("ml_dtypes", "numpy", lambda values: values, "ieee")
    report("torch", "torch", torch.from_numpy, "sat" if torch.__version__ >= (2, 13) else "ieee")
