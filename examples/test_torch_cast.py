"""PYTHONPATH=python pytest examples/test_torch_cast.py"""

import fpassay
import pytest

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_cast_is_right_on_every_input(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    fpassay.assert_conforms(lambda x: x.to(torch.float8_e5m2), "f32", "e5m2", device=device)
