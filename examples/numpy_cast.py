"""fpassay check --from f32 --to e4m3fn --python examples/numpy_cast.py:cast"""

from typing import Any

import ml_dtypes


def cast(x: Any) -> Any:
    return x.astype(ml_dtypes.float8_e4m3fn)
