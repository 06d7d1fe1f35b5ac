"""Empty, strided and large arrays: a function may refuse them, but must not get them wrong."""

import ctypes
import json
import os
import platform
import subprocess
import sys

import fpassay
import ml_dtypes as ml
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided


def cast(x):
    return x.astype(ml.float8_e5m2)


def check(function, **options):
    return fpassay.check(function, "f16", "e5m2", **{"level": "quick", **options})


def quantize(x):
    if x.size == 0:
        return np.empty(x.shape, "u1"), np.empty((len(x), x.shape[1] // 32), "u1")
    return fpassay.quantize(np.ascontiguousarray(x), "mxfp4")[:2]


def check_blocks(function, **options):
    return fpassay.check(function, "f32", recipe="mxfp4", level="quick", **options)


def as_if_contiguous(x):
    strides = np.empty(x.shape, x.dtype).strides
    return as_strided(x, strides=strides)


def test_a_right_function_refuses_nothing():
    for result in check(cast), check_blocks(quantize):
        assert result and "Refused" not in result.report and "strided arrays" not in result.report


@pytest.mark.parametrize(
    "misread",
    [
        lambda x: as_if_contiguous(x) if x.strides[0] > 0 else x,
        lambda x: as_strided(x, strides=(abs(x.strides[0]),)),
    ],
)
def test_ignoring_a_stride_fails_unless_declared(misread):
    result = check(lambda x: cast(misread(x)))
    assert not result and result.faults == ["stride"]
    result = check(lambda x: cast(misread(x)), contiguous=True)
    assert result and "strided arrays" in result.report.partition("Not tried")[2]


@pytest.mark.parametrize(
    ("misread", "says"),
    [
        (lambda x: x.ravel("A").reshape(x.shape), "stored by columns"),
        (lambda x: as_if_contiguous(x) if x.strides[1] == 4 else x, "left part of a wider array"),
    ],
)
def test_ignoring_a_matrix_s_strides_fails(misread, says):
    result = check_blocks(lambda x: quantize(misread(x)))
    assert not result and result.faults == ["stride"] and says in result.report


def test_an_exception_is_a_refusal_that_the_verdict_states():
    def strict(x):
        assert x.flags.c_contiguous and x.size
        return x

    for result in (check(lambda x: cast(strict(x))), check_blocks(lambda x: quantize(strict(x)))):
        assert result and "Refused: empty arrays; strided arrays." in result.report


def test_an_exception_elsewhere_fails():
    def kernel(x):
        assert len(x) != 1
        return cast(x)

    assert not check(kernel)


def test_a_wrong_result_for_an_empty_array_fails_unless_declared():
    def kernel(x):
        return cast(x if len(x) else np.zeros(1, x.dtype))

    assert "returned more results" in check(kernel).report
    assert check(kernel, never_empty=True)


def test_an_empty_result_may_have_any_dtype():
    assert check(lambda x: cast(x) if len(x) else np.array([]))
    assert check_blocks(lambda x: quantize(x) if x.size else (np.array([]), np.array([])))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="FE_UPWARD is x86's")
def test_a_function_runs_under_its_caller_s_controls():
    def narrow():
        return fpassay.check(lambda x: x.astype("f4"), "f64", "f32", input=0x3FF0000000000001)

    libm = ctypes.CDLL("libm.so.6")
    libm.fesetround(0x800)
    try:
        result = narrow()
        assert libm.fegetround() == 0x800
    finally:
        libm.fesetround(0)
    assert not result and "fp-environment" in result.faults
    assert narrow()


def test_a_path_for_large_calls_is_tried():
    def kernel(x):
        return cast(x + np.float16(0) if len(x) >= 1 << 24 else x)

    assert check(kernel, level="standard").faults == ["size-dependence"]


def test_only_a_large_call_may_want_for_memory():
    def within(most):
        def kernel(x):
            if len(x) > most:
                raise MemoryError
            return cast(x)

        return check(kernel, level="standard")

    result = within(1 << 23)
    assert result and "Refused: a large call, for want of memory." in result.report
    assert not within(1000)


def test_torch_gets_strided_tensors():
    torch = pytest.importorskip("torch")
    assert check(lambda x: x.to(torch.float8_e5m2), array="torch")
    result = check(lambda x: x.as_strided(x.shape, (1,)).to(torch.float8_e5m2), array="torch")
    assert result.faults == ["stride"]


@pytest.mark.parametrize(
    ("body", "faults"),
    [
        ("if not x.flags.c_contiguous: os.abort()", ["stride"]),
        ("if THREADS == '3': x = abs(x)", ["thread-dependence"]),
    ],
)
def test_the_command_s_own_workers(tmp_path, body, faults):
    path = tmp_path / "kernel.py"
    path.write_text(
        "import os\nTHREADS = os.environ.get('OMP_NUM_THREADS')\n"
        f"def widen(x):\n    {body}\n    return x.astype('f4')\n"
    )
    words = f"check --from f16 --to f32 --level quick --json - --python {path}:widen".split()
    environment = {**os.environ, "FPASSAY_PYTHON": sys.executable}
    done = subprocess.run(
        [os.environ["FPASSAY"], *words], capture_output=True, check=False, env=environment
    )
    assert done.returncode == 1 and json.loads(done.stdout)["checks"][0]["faults"] == faults
