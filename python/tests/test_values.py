"""convert, rank and assert_adjacent, with results worked out from the formats' definitions."""

import fpassay
import ml_dtypes
import numpy as np
import pytest


def test_convert_rounds_once_and_keeps_the_shape():
    values = np.array([[1 + 2**-4 + 2**-40, 464], [465, -0.0]])
    assert fpassay.convert(values, "e4m3fn").tolist() == [[0x39, 0x7E], [0x7F, 0x80]]
    assert fpassay.convert(values.T, "e4m3fn", overflow="sat")[0].tolist() == [0x39, 0x7E]
    assert fpassay.convert(values.astype(">f4"), "e4m3fn")[0].tolist() == [0x38, 0x7E]
    assert fpassay.convert(np.zeros(0, "f4"), "e2m1").shape == (0,)


def test_convert_takes_codes_dtypes_profiles_and_words():
    assert fpassay.convert([0x3F80, 0xC040], "bf16", "e2m1").tolist() == [0x2, 0xD]
    assert fpassay.convert(np.array([3], ml_dtypes.float4_e2m1fn), "f16").tolist() == [0x4200]
    assert fpassay.convert(np.float32("nan"), "e2m1", profile="cuda") == 0x7
    drawn = fpassay.convert([2.25] * 4, "e2m1", round="sr-a", random_bits=2, random=[0, 1, 2, 3])
    assert drawn.tolist() == [0x4, 0x4, 0x4, 0x5]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (([1.5], "f32", "e2m1"), "float64 does not hold f32"),
        (([1], "e2m1"), "does not say the format"),
        (([0, 0x10], "e2m1", "f32"), "element 1: 0x10 is not a code"),
        (([0x10000], "bf16", "f32"), "not codes of 16 bits"),
        (([1.5], "e9m9"), "unknown format"),
    ],
)
def test_convert_refuses_what_it_would_have_to_guess(arguments, says):
    with pytest.raises(ValueError, match=says):
        fpassay.convert(*arguments)


def test_ranks():
    assert fpassay.rank([0xF, 0x8, 0x0, 0x7], "e2m1").tolist() == [0, 7, 7, 14]
    assert fpassay.rank(np.array([np.inf, np.nan, -65504], "f2")).tolist() == [-1, -1, 0]


def test_adjacency_holds_across_zero_and_exponents_but_not_to_inf():
    fpassay.assert_adjacent([0x80, 0x81, 0x03, 0x7D, 0x7C], [0x01, 0x00, 0x04, 0xFF, 0x7C], "e5m2")
    fpassay.assert_adjacent([0x81], [0x01], "e5m2", ranks=2)
    fpassay.assert_adjacent(np.array([1.0], ml_dtypes.float8_e5m2), [0x3D])
    for pair in [([0, 0x81], [0, 0x01]), ([0x7B], [0x7C]), ([0x7C], [0x7D]), ([0x7C], [0xFC])]:
        with pytest.raises(AssertionError, match="1 of "):
            fpassay.assert_adjacent(*pair, "e5m2")
    with pytest.raises(AssertionError, match="shapes differ"):
        fpassay.assert_adjacent([0], [0, 0], "e5m2")


def test_tensors():
    torch = pytest.importorskip("torch")
    values = torch.tensor([[1.0, 1.125], [-448.0, 0.0]], dtype=torch.bfloat16, requires_grad=True)
    codes = fpassay.convert(values.T, "e4m3fn")
    assert codes.dtype == torch.uint8 and codes.tolist() == [[0x38, 0xFE], [0x39, 0x00]]
    assert fpassay.rank(codes.view(torch.float8_e4m3fn))[0, 1] == 0
    fpassay.assert_adjacent(values.T.to(torch.float8_e4m3fn), codes, ranks=0)
