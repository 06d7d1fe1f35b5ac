"""The casts that the survey judges, as `--python casts.py:LIBRARY.DTYPE[.OPTION...]`."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

Cast = Callable[[Any], Any]


def ml_dtypes_cast(dtype: str) -> Cast:
    target = getattr(importlib.import_module("ml_dtypes"), dtype)
    return lambda x: x.astype(target)


def torch_cast(dtype: str) -> Cast:
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    target = getattr(torch, dtype)
    return lambda x: x.to(target)


def onnxruntime_cast(dtype: str, opset: str, saturate: str) -> Cast:
    """Its Python interface has no FP8 arrays, so the model casts back, which is exact."""
    onnx, runtime = importlib.import_module("onnx"), importlib.import_module("onnxruntime")
    make = onnx.helper

    @functools.cache
    def session(source: int) -> Any:
        narrow = getattr(onnx.TensorProto, dtype)
        nodes = [
            make.make_node("Cast", ["x"], ["narrow"], to=narrow, saturate=int(saturate)),
            make.make_node("Cast", ["narrow"], ["y"], to=source),
        ]
        ends = [[make.make_tensor_value_info(name, source, [None])] for name in "xy"]
        model = make.make_model_gen_version(
            make.make_graph(nodes, "cast", *ends), opset_imports=[make.make_opsetid("", int(opset))]
        )
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return runtime.InferenceSession(model.SerializeToString(), options)

    return lambda x: session(make.np_dtype_to_tensor_dtype(x.dtype)).run(None, {"x": x})[0]


LIBRARIES: dict[str, Callable[..., Cast]] = {
    "ml_dtypes": ml_dtypes_cast,
    "torch": torch_cast,
    "onnxruntime": onnxruntime_cast,
}


@functools.cache
def __getattr__(name: str) -> Cast:
    library, *choices = name.split(".")
    if library not in LIBRARIES:
        raise AttributeError(name)
    return LIBRARIES[library](*choices)
