"""What lets the compiler turn loops that look things up into vector instructions."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def inlined(function: Function) -> Function:
    """Compile a helper into its callers. It makes no arrays, and counting references to those it takes is slow."""
    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "forceinline": True, "_nrt": False}
    return njit(cache=True, nogil=True, **options)(function)


def stack(count: int) -> Any:
    """A compiled function that points to room for `count` floats on its caller's stack, where no array overlaps it."""

    def build(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(types.float32), size=count)

    def typed(_: Any) -> Any:
        return types.CPointer(types.float32)(), build

    return intrinsic(typed)
