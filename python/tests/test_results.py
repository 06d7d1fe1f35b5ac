"""The dtype and shape of a result. Each kernel here gives the right bits in the right order."""

import os
import subprocess
import sys

import fpassay
import ml_dtypes as ml
import numpy as np
import pytest


def cast_check(function, target, **options):
    level = None if "input" in options else "quick"
    return fpassay.check(function, "f16", target, level=level, **options)


def viewed(dtype, view):
    return lambda x: x.astype(dtype).view(view)


@pytest.mark.parametrize(
    ("target", "dtype", "view"),
    [
        ("e4m3fn", ml.float8_e4m3fn, ml.float8_e4m3fnuz),
        ("e4m3fn", ml.float8_e4m3fn, ml.float8_e4m3),  # alike below 256
        ("e4m3fn", ml.float8_e4m3fn, np.bool_),
        ("e5m2", ml.float8_e5m2, ml.float8_e4m3fn),
        ("e2m1", ml.float4_e2m1fn, ml.float6_e2m3fn),
        ("bf16", ml.bfloat16, np.float16),
        ("f16", np.float16, ml.bfloat16),
    ],
)
def test_a_dtype_that_reads_other_values_fails(target, dtype, view):
    result = cast_check(viewed(dtype, view), target)
    says = f"returned results as {np.dtype(view).name}, where {target} or integer codes were"
    assert not result and says in result.report


def test_the_failure_gives_both_readings():
    result = cast_check(viewed(ml.float8_e4m3fn, ml.float8_e4m3fnuz), "e4m3fn", input=0x3C00)
    assert "it reads 0x38 (1) as 0x38 (0.5)" in result.report


@pytest.mark.parametrize("view", ["u1", "i1", "V1", ml.float8_e4m3fn])
@pytest.mark.parametrize("shape", [(-1,), (-1, 1), (1, -1)])
def test_codes_pass_in_any_shape(view, shape):
    assert cast_check(lambda x: x.astype(ml.float8_e4m3fn).view(view).reshape(shape), "e4m3fn")


def test_a_dtype_that_reads_the_same_values_passes():
    assert cast_check(lambda x: x.astype("f4"), "tf32", input=0x3555)
    # P3109's finite format of precision 4 is e4m3fnuz under another name.
    assert cast_check(lambda x: x.astype(ml.float8_e4m3fnuz), "binary8p4sf", input=0x3555)


def test_a_dtype_is_judged_in_every_call():
    def kernel(x):
        return x.astype(ml.float8_e5m2).view(ml.float8_e5m2fnuz if len(x) == 7 else ml.float8_e5m2)

    assert "as float8_e5m2fnuz" in cast_check(kernel, "e5m2").report


def test_packed_results_and_flags_have_no_float_dtype():
    def packed(x):
        codes = x.astype(ml.float4_e2m1fn).view("u1")
        return codes[::2] | codes[1::2] << 4

    options = {"packed": True, "multiple": 2}
    assert cast_check(packed, "e2m1", **options)
    result = cast_check(lambda x: packed(x).view(ml.float4_e2m1fn), "e2m1", **options)
    assert "does not hold packed e2m1" in result.report
    result = cast_check(lambda x: (x, np.zeros(len(x), ml.float8_e5m2)), "f16", flags=True)
    assert "returned flags as float8_e5m2" in result.report


def test_torch_dtypes():
    torch = pytest.importorskip("torch")
    assert cast_check(lambda x: x.to(torch.bfloat16), "bf16", array="torch")
    result = cast_check(lambda x: x.to(torch.bfloat16).view(torch.half), "bf16", array="torch")
    assert "returned results as float16, where bf16" in result.report


def test_jax_dtypes():
    jnp = pytest.importorskip("jax.numpy")

    def kernel(view):
        return lambda x: jnp.asarray(x).astype(jnp.float8_e5m2).view(view)

    assert cast_check(kernel(jnp.float8_e5m2), "e5m2", input=0x3555)
    assert "as float8_e4m3fn," in cast_check(kernel(jnp.float8_e4m3fn), "e5m2", input=0x3555).report


def test_the_command_judges_the_dtype_and_identify_reads_the_bits(tmp_path):
    file = tmp_path / "kernel.py"
    file.write_text("import ml_dtypes\ndef f(x): return x.astype(ml_dtypes.bfloat16).view('f2')")

    def run(*words):
        return subprocess.run(
            [os.environ["FPASSAY"], *words, "--from=e5m2", f"--python={file}:f"],
            env={**os.environ, "FPASSAY_PYTHON": sys.executable},
            capture_output=True,
            text=True,
            check=False,
        )

    done = run("check", "--to=bf16")
    assert done.returncode == 1 and "as float16, where bf16" in done.stdout
    assert "e5m2 -> bf16" in run("identify").stdout


def fp8(x, block=(1, 32)):
    """DeepGEMM's formula for UE8M0 scales, which it holds as f32."""
    tiles = x.astype("f4").reshape(len(x) // block[0], block[0], -1, block[1])
    amax = np.maximum(np.abs(tiles).max(axis=(1, 3), keepdims=True), np.float32(1e-4))
    fraction, exponent = np.frexp(amax / np.float32(448))
    exponent = np.where(np.isfinite(amax), exponent - (fraction == 0.5), 127)
    scales = np.ldexp(np.float32(1), exponent)
    return (tiles * (1 / scales)).astype(ml.float8_e4m3fn).reshape(x.shape), scales[:, 0, :, 0]


def as_e8m0(scales):
    return scales.astype(ml.float8_e8m0fnu)


def exchanged(array):
    return array.reshape(array.shape[::-1])


def padded(scales, value):
    return np.pad(scales, ((0, 0), (0, -scales.shape[1] % 4)), constant_values=value)


OPTIONS = {"recipe": "fp8-1x128-ue8m0", "block": "1x32"}
VALUES = np.linspace(-9, 30, 6 * 96, dtype="f4").reshape(6, 96)


def block_check(change, **options):
    options = {**OPTIONS, "multiple": 32, "level": "quick", **options}
    return fpassay.check(lambda x: change(*fp8(x)), "f16", **options)


RIGHT = {
    "f32 scales": (lambda c, s: (c, s), {}),
    "own dtypes": (lambda c, s: (c, as_e8m0(s)), {}),
    "flat integers": (lambda c, s: (c.view("u1").ravel(), as_e8m0(s).view("u1").ravel()), {}),
    "blocked": (lambda c, s: (c.reshape(len(c), -1, 32), s[..., None]), {}),
    "a row a block": (lambda c, s: (c.reshape(-1, 32), s.reshape(-1, 1)), {}),
    "words": (lambda c, s: (c.view("i4"), s), {}),
    "columns": (lambda c, s: (c, s.T), {"scale_layout": "columns"}),
    "any padding": (lambda c, s: (c, padded(s, 0.3)), {"scale_layout": "row-packed"}),
    "zero padding": (
        lambda c, s: (c, padded(s, 0)),
        {"scale_layout": "row-packed", "padding": "zero"},
    ),
}


@pytest.mark.parametrize("form", RIGHT)
def test_a_right_form_passes(form):
    change, options = RIGHT[form]
    result = block_check(change, **options)
    assert result, result.report
    fpassay.assert_quantized(VALUES, *change(*fp8(VALUES)), **OPTIONS, **options)


WRONG = {
    "codes' dtype": (lambda c, s: (c.view(ml.float8_e5m2), s), {}, "float8_e5m2"),
    "scales' dtype": (lambda c, s: (c, as_e8m0(s).view(ml.float8_e4m3fn)), {}, "float8_e4m3fn"),
    "codes' axes": (lambda c, s: (exchanged(c), s), {}, r"codes (of shape|are)"),
    "scales' axes": (lambda c, s: (c, exchanged(s)), {}, r"scales (of shape|are)"),
    "blocks first": (lambda c, s: (c.reshape(-1, len(c), 32), s), {}, r"codes (of shape|are)"),
    "columns' axes": (
        lambda c, s: (c, exchanged(s.T)),
        {"scale_layout": "columns"},
        r"scales (of shape|are)",
    ),
    "no power of two": (lambda c, s: (c, np.nextafter(s, np.inf)), {}, "power of two"),
    "negative": (lambda c, s: (c, -s), {}, "power of two"),
    "zero among padding": (
        lambda c, s: (c, padded(s * 0, 0)),
        {"scale_layout": "row-packed"},
        "power of two",
    ),
    "dirty padding": (
        lambda c, s: (c, padded(s, 1e-40)),
        {"scale_layout": "row-packed", "padding": "zero"},
        "padding",
    ),
    "a step high": (lambda c, s: (c, np.minimum(s, 2.0**126) * 2), {}, "scales: .* wrong"),
}


@pytest.mark.parametrize("form", WRONG)
def test_a_wrong_form_fails(form):
    change, options, says = WRONG[form]
    with pytest.raises(AssertionError, match=says):
        fpassay.assert_conforms(
            lambda x: change(*fp8(x)), "f16", multiple=32, level="quick", **OPTIONS, **options
        )
    with pytest.raises(AssertionError, match=says):
        fpassay.assert_quantized(VALUES, *change(*fp8(VALUES)), **OPTIONS, **options)


@pytest.mark.parametrize(("side", "part"), [(16, None), (16, 0), (16, 1), (128, 0), (128, 1)])
def test_axes_are_told_apart_in_whole_tiles(side, part):
    def kernel(x):
        return [exchanged(a) if i == part else a for i, a in enumerate(fp8(x, (side, side)))]

    options = {**OPTIONS, "block": f"{side}x{side}", "multiple": side, "level": "quick"}
    result = fpassay.check(kernel, "f16", **options)
    assert result if part is None else "of shape" in result.report


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (np.ravel, "PASS"),
        (exchanged, "returned values of shape"),
        (lambda values: values.view("f2"), "returned values as float16, where bf16"),
    ],
)
def test_dequantised_values(change, says):
    def kernel(codes, scales):
        steps = scales.view(ml.float8_e8m0fnu).astype("f4").repeat(32, axis=1)
        return change((codes.view(ml.float4_e2m1fn).astype("f4") * steps).astype(ml.bfloat16))

    result = fpassay.check(kernel, None, "bf16", recipe="mxfp4", multiple=32, level="quick")
    assert says in result.report


def test_the_ends_of_e8m0_as_f32():
    ones = np.full((1, 3), 0x38, "u1")
    scales = np.array([[2.0**-127, 2.0**127, np.nan]], "f4")
    values = fpassay.dequantize(ones, scales, "mxfp8-e4m3", block=(1, 1))
    assert np.array_equal(values, scales, equal_nan=True)
    for wrong in 0, 2.0**-128, 1.5 * 2.0**-127, np.inf:
        with pytest.raises(ValueError, match="power of two"):
            fpassay.dequantize(ones, np.full((1, 1), wrong, "f4"), "mxfp8-e4m3")


def test_a_lone_tensor_keeps_its_leading_axes_and_its_packing():
    values = VALUES.reshape(2, 3, 96)
    codes, scales = fpassay.quantize(values, "mxfp4", packed=True)
    fpassay.assert_quantized(values, codes.reshape(6, 48), scales, "mxfp4", packed=True)
    for wrong in (
        (codes.reshape(3, 2, 48), scales),
        (codes, scales.reshape(3, 2, 3)),
        (codes.reshape(96, 3), scales),
        (codes.view(ml.float4_e2m1fn), scales),
    ):
        with pytest.raises(AssertionError):
            fpassay.assert_quantized(values, *wrong, "mxfp4", packed=True)


def test_adjacency_fails_for_another_dtype():
    ones = np.ones(2, ml.float8_e4m3fn)
    with pytest.raises(AssertionError, match="float8_e4m3fnuz does not hold e4m3fn"):
        fpassay.assert_adjacent(ones.view(ml.float8_e4m3fnuz), ones, "e4m3fn")
