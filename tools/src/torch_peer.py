"""Times PyTorch's cast for `fpassay bench`, which runs this text with `python -c`.

Arguments: source format, target format, size of the input in bytes. It answers "ready NAME" or
"skip REASON", reads the input, then answers each line with the nanoseconds that one cast takes.
"""

import importlib
import sys
import time
from typing import Any

DTYPES = {
    "f64": "float64",
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "e5m2": "float8_e5m2",
    "e4m3fn": "float8_e4m3fn",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e5m2fnuz": "float8_e5m2fnuz",
}
CALLS = 200


def nanoseconds_per_call(src: Any, dst: Any) -> float:
    copy = dst.copy_
    start = time.perf_counter_ns()
    for _ in range(CALLS):
        copy(src)
    return (time.perf_counter_ns() - start) / CALLS


def main(source: str, target: str, size: str) -> None:
    if source not in DTYPES or target not in DTYPES:
        print("skip it has no such cast")
        return
    try:
        torch = importlib.import_module("torch")
    except ImportError as error:
        print(f"skip {error}")
        return
    torch.set_num_threads(1)
    print(f"ready PyTorch {torch.__version__}", flush=True)
    data = bytearray(sys.stdin.buffer.read(int(size)))
    src = torch.frombuffer(data, dtype=getattr(torch, DTYPES[source])).clone()
    dst = torch.empty(len(src), dtype=getattr(torch, DTYPES[target]))
    for _ in sys.stdin.buffer:
        # What a call on one element costs is Python and dispatch, not the cast.
        overhead = nanoseconds_per_call(src[:1], dst[:1])
        print(nanoseconds_per_call(src, dst) - overhead, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
