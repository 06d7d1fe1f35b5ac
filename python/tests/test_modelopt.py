"""NVIDIA Model Optimizer's NVFP4 as a subject of the recipe that is named after it."""

import fpassay
import pytest

torch = pytest.importorskip("torch")
# ModelOpt 0.49 wraps a function that is not used here in jit.script, which PyTorch 2.16 lacks.
vars(torch.jit).setdefault("script", lambda function: function)
NVFP4 = pytest.importorskip("modelopt.torch.quantization.qtensor.nvfp4_tensor").NVFP4QTensor

OPTIONS = {"recipe": "nvfp4-modelopt", "packed": True, "multiple": 16, "array": "torch"}
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


@pytest.mark.parametrize("source", DTYPES)
def test_it_quantizes_by_its_recipe(source):
    def cast(x, g):
        tensor, scales, _ = NVFP4.quantize(x, 16, weights_scaling_factor_2=g)
        return tensor._quantized_data, scales

    fpassay.assert_conforms(cast, source, level="quick", **OPTIONS)


@pytest.mark.parametrize("target", DTYPES)
def test_it_dequantizes_by_its_recipe(target):
    def back(codes, scales, g):
        tensor = NVFP4(torch.Size([len(codes), 2 * codes.shape[1]]), DTYPES[target], codes)
        scale = scales.view(torch.float8_e4m3fn)
        return tensor.dequantize(scale=scale, double_scale=g, block_sizes={-1: 16})

    fpassay.assert_conforms(back, None, target, level="quick", **OPTIONS)
