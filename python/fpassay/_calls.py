"""Calls a Python function on the C runner's own arrays."""

import ctypes
import functools
import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _library as c

Function = Callable[..., Any]


class WrongResult(Exception):
    """What the function returned cannot be judged."""


class Argument(NamedTuple):
    """An array in the runner's memory. With no format, it is one of integers."""

    address: int
    bits: int
    shape: tuple[int, ...]
    format: c.Format | None


class Caller:
    """Hands a function the runner's memory as arrays, and copies its results back.

    With `reads_bits`, dtypes and shapes are not judged: `identify` tries formats and layouts.
    """

    def __init__(self, function: Function, request: c.Request, reads_bits: bool) -> None:
        # Not before now: the command forks its workers, and NumPy starts threads.
        import numpy

        from . import _arrays, _results, _views

        self.np, self.arrays, self.function = numpy, _arrays, function
        self.results, self.views, self.reads_bits = _results, _views, reads_bits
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
        self.right_dtype: Any = None
        # A sweep makes thousands of calls on the same memory.
        self.wrap = functools.lru_cache(maxsize=1)(self.wrap_afresh)

    def array_at(self, kind: str, argument: Argument, view: int) -> Any:
        address, bits, shape, fmt = argument
        memory = (ctypes.c_ubyte * (bits // 8 * math.prod(shape))).from_address(address)
        codes = self.np.frombuffer(memoryview(memory), f"u{bits // 8}").reshape(shape)
        if view != c.CONTIGUOUS:
            codes = self.views.strided(codes, view, kind != "torch")
        if kind == "torch":
            # torch has little arithmetic on wide unsigned integers.
            return self.arrays.as_tensor(
                codes.view(f"i{codes.itemsize}") if bits > 8 else codes, fmt
            )
        return self.arrays.as_numpy(codes, fmt) if fmt and kind == "numpy" else codes

    def wrap_afresh(self, kind: str, arguments: tuple[Argument, ...]) -> list[Any]:
        return [self.array_at(kind, argument, c.CONTIGUOUS) for argument in arguments]

    def on_device(self, tensor: Any) -> Any:
        if tensor.is_contiguous():
            return tensor.detach().to(self.device)
        # `to` would close the gaps.
        room = tensor.new_empty_strided(tensor.shape, tensor.stride(), device=self.device)
        return room.copy_(tensor)

    def call_with(
        self, kind: str, arguments: tuple[Argument, ...], view: int, numbers: tuple[float, ...]
    ) -> Any:
        if view == c.CONTIGUOUS:
            arrays = self.wrap(kind, arguments)
        else:
            arrays = [self.array_at(kind, argument, view) for argument in arguments]
        # New objects each time, since the function may reshape them.
        if kind == "torch":
            if numbers:
                arrays = arrays + [
                    self.arrays.as_tensor(self.np.array(x, "f4"), None) for x in numbers
                ]
            if self.device:
                return self.function(*map(self.on_device, arrays))
            return self.function(*map(type(arrays[0]).detach, arrays))
        # Overflow and NaN are what is being tested, so NumPy's warnings about them are noise.
        with self.np.errstate(all="ignore"):
            return self.function(*map(self.np.ndarray.view, arrays), *map(self.np.float32, numbers))

    def call(
        self, arguments: tuple[Argument, ...], view: int, numbers: tuple[float, ...] = ()
    ) -> Any:
        if self.kind:
            return self.call_with(self.kind, arguments, view, numbers)
        # Nothing says what it takes, and a function written for tensors will refuse an array.
        try:
            result = self.call_with("numpy", arguments, view, numbers)
            self.kind = "numpy"
        except Exception as refusal:
            if "torch" not in sys.modules:
                raise
            try:
                result = self.call_with("torch", arguments, view, numbers)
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

    def as_array(self, returned: Any, what: str) -> Any:
        if not hasattr(returned, "dtype"):
            raise WrongResult(f"returned a {type(returned).__name__}, not an array of {what}")
        return self.arrays.as_array(returned)

    def as_codes(self, returned: Any, size: int, count: int, what: str) -> Any:
        array = self.as_array(returned, what)
        if count == 0 and 0 in array.shape:
            return self.np.empty(0, f"u{size}")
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

    def check_dtype(self, returned: Any, fmt: c.Format, is_packed: bool, what: str) -> None:
        # An empty array has no bits to misread, and NumPy makes an empty list float64.
        if self.reads_bits or 0 in returned.shape:
            return
        array = self.arrays.as_array(returned)
        try:
            self.results.check_dtype(array, fmt, is_packed)
        except self.arrays.WrongDtype as error:
            raise WrongResult(
                f"returned {what} as {self.arrays.dtype_name(array)}, "
                f"where {fmt.name} or integer codes were expected: {error}"
            ) from None

    def check_results(self, returned: Any, what: str) -> None:
        # A sweep cannot afford to look at the same dtype in every call.
        if returned.dtype is not self.right_dtype:
            self.check_dtype(returned, self.result, self.result_bits < 8, what)
            if self.arrays.dtype_name(self.arrays.as_array(returned)) in self.result.aliases:
                self.right_dtype = returned.dtype

    def check_flags(self, raised: Any) -> None:
        name = self.arrays.dtype_name(self.arrays.as_array(raised))
        if not name.startswith(("int", "uint", "bool")) and 0 not in raised.shape:
            raise WrongResult(f"returned flags as {name}, where integers were expected")

    def run(
        self, src: int, random: int, dst: int, flags: int, n: int, view: int, lent: Any
    ) -> None:
        self.held = None
        bits = self.input_bits
        inputs = (
            Argument(src, bits, (n,), self.source)
            if bits >= 8
            else Argument(src, 8, ((bits * n + 7) // 8,), None)
        )
        arguments = (inputs, Argument(random, 32, (n,), None)) if random else (inputs,)
        returned = self.call(arguments, view)
        if flags:
            if not isinstance(returned, tuple) or len(returned) != 2:
                raise WrongResult("did not return a pair of results and flags")
            returned, raised = returned
            ctypes.memmove(flags, *self.locate(raised, 8, n, "flags"))
            self.check_flags(raised)
        address, size = self.locate(returned, self.result_bits, n, "results")
        self.check_results(returned, "results")
        if lent:
            lent[0] = address
        else:
            ctypes.memmove(dst, address, size)
