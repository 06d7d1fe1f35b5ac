"""A Python function as a subject: the C runner calls back with its own arrays."""

# No exception can pass through C, so the callbacks catch them all.
# ruff: noqa: BLE001

import ctypes
import functools
import os
import sys
from collections.abc import Callable
from typing import Any

from . import _library as c

Function = Callable[..., Any]
PROBLEM_ROOM = 300


class WrongResult(Exception):
    """What the function returned cannot be judged."""


class Caller:
    """Hands a function the runner's memory as arrays, and copies its results back."""

    def __init__(self, function: Function, request: c.Request) -> None:
        # Not before now: the command forks its workers, and NumPy starts threads.
        import numpy

        from . import _arrays

        self.np, self.arrays, self.function = numpy, _arrays, function
        self.source = c.format_named(request.source.decode())
        self.result = c.format_named(request.result.decode())
        self.input_bits, self.result_bits = request.input_bits, request.result_bits
        self.device = request.device and request.device.decode()
        self.kind = request.array.decode() if request.array else "torch" if self.device else None
        if self.device and self.kind != "torch":
            raise ValueError("a device needs torch arrays")
        if self.kind == "torch":
            _arrays.as_tensor(numpy.zeros(1, "u1"), None).to(self.device or "cpu")
        self.held: Any = None
        # A sweep makes thousands of calls on the same memory.
        self.wrap = functools.lru_cache(maxsize=1)(self.wrap_afresh)

    def array_at(self, kind: str, address: int, bits: int, n: int, fmt: c.Format | None) -> Any:
        memory = (ctypes.c_ubyte * ((bits * n + 7) // 8)).from_address(address)
        codes = self.np.frombuffer(memoryview(memory), f"u{max(bits // 8, 1)}")
        if kind == "torch":
            # torch has little arithmetic on wide unsigned integers.
            return self.arrays.as_tensor(
                codes.view(f"i{codes.itemsize}") if bits > 8 else codes, fmt
            )
        return self.arrays.as_numpy(codes, fmt) if fmt and kind == "numpy" else codes

    def wrap_afresh(self, kind: str, src: int, random: int, n: int) -> list[Any]:
        fmt = self.source if self.input_bits >= 8 else None
        words = [self.array_at(kind, random, 32, n, None)] if random else []
        return [self.array_at(kind, src, self.input_bits, n, fmt), *words]

    def call_with(self, kind: str, src: int, random: int, n: int) -> Any:
        arrays = self.wrap(kind, src, random, n)
        # New objects each time, since the function may reshape them.
        if kind == "torch" and self.device:
            return self.function(*(array.detach().to(self.device) for array in arrays))
        if kind == "torch":
            return self.function(*map(type(arrays[0]).detach, arrays))
        # Overflow and NaN are what is being tested, so NumPy's warnings about them are noise.
        with self.np.errstate(all="ignore"):
            return self.function(*map(self.np.ndarray.view, arrays))

    def call(self, src: int, random: int, n: int) -> Any:
        if self.kind:
            return self.call_with(self.kind, src, random, n)
        # Nothing says what it takes, and a function written for tensors will refuse an array.
        try:
            result = self.call_with("numpy", src, random, n)
            self.kind = "numpy"
        except Exception as refusal:
            if "torch" not in sys.modules:
                raise
            try:
                result = self.call_with("torch", src, random, n)
            except Exception as second:
                if repr(second) == repr(refusal):
                    raise
                both = (
                    f"raised {refusal!r:.130} for a NumPy array, and {second!r:.130} for a tensor"
                )
                raise WrongResult(both) from None
            self.kind = "torch"
        return result

    def locate(self, returned: Any, bits: int, n: int, what: str) -> tuple[int, int]:
        """The address and size of its codes, which last until the next call of this."""
        size, total = max(bits // 8, 1), (bits * n + 7) // 8
        self.held = returned
        if address := self.arrays.address_of(returned, size, total):
            return address, total
        self.held = self.as_codes(returned, size, total // size, what)
        return self.held.ctypes.data, total

    def as_codes(self, returned: Any, size: int, count: int, what: str) -> Any:
        if not hasattr(returned, "dtype"):
            raise WrongResult(f"returned a {type(returned).__name__}, not an array of {what}")
        array = self.arrays.as_array(returned)
        try:
            is_integer = self.arrays.holds_integers(array)
            codes = self.arrays.narrowed(array, size) if is_integer else self.arrays.bits_of(array)
        except ValueError as error:
            raise WrongResult(f"returned {what} that cannot be judged: {error}") from None
        if codes.itemsize != size:
            hint = "" if self.source == self.result else "; converting there and back needs qdq"
            dtype = self.arrays.dtype_name(array)
            raise WrongResult(f"returned {dtype} where {what} take {size} byte(s){hint}")
        if len(codes) != count:
            more = "more" if len(codes) > count else "fewer"
            raise WrongResult(f"returned {more} {what} than it was given inputs")
        return codes

    def run(self, src: int, random: int, dst: int, flags: int, n: int, lent: Any) -> None:
        self.held = None
        returned = self.call(src, random, n)
        if flags:
            if not isinstance(returned, tuple) or len(returned) != 2:
                raise WrongResult("did not return a pair of results and flags")
            returned, raised = returned
            ctypes.memmove(flags, *self.locate(raised, 8, n, "flags"))
        address, size = self.locate(returned, self.result_bits, n, "results")
        if lent:
            lent[0] = address
        else:
            ctypes.memmove(dst, address, size)


class Subject:
    """`find` gives the function for the text of --python. `host` is for the library."""

    def __init__(self, find: Callable[[str], Function]) -> None:
        self.find = find
        self.caller: Caller | None = None
        self.interruption: BaseException | None = None
        self.host = c.Host(c.Open(self.open), c.Run(self.run))

    def open(self, request: Any, opened: Any, error: Any) -> None:
        try:
            caller = Caller(self.find(os.fsdecode(request[0].function)), request[0])
            caller.kind = caller.kind or (self.caller.kind if self.caller else None)
            self.caller = caller
            opened[0] = True
        except (Exception, SystemExit) as problem:
            error[0].set(f"--python: {type(problem).__name__}: {problem}")
        except BaseException as interruption:
            self.interruption = interruption

    def run(
        self, src: int, random: int, dst: int, flags: int, n: int, lent: Any, status: Any, why: Any
    ) -> None:
        if self.interruption or not self.caller:
            return
        try:
            self.caller.run(src, random, dst, flags, n, lent)
            status[0] = c.RETURNED
        except WrongResult as problem:
            why[0].set(str(problem), PROBLEM_ROOM)
            status[0] = c.FAILED
        except (Exception, SystemExit) as problem:
            why[0].set(f"raised {type(problem).__name__}: {problem}", PROBLEM_ROOM)
            status[0] = c.FAILED
        except BaseException as interruption:
            self.interruption = interruption
