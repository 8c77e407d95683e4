"""Numba settings for every kernel: cached in the user's folder, and safe under threads."""

import sys
from collections.abc import Callable
from typing import Any

import numba

from mrp_core.paths import cache_folder

_FOLDER = cache_folder() / f"kernels-{sys.implementation.cache_tag}-numba-{numba.__version__}"
_KERNELS: list[Any] = []


def kernel(function: Callable[..., Any], *, inline: bool = False) -> Any:
    """Compile on first use. Kernels use no threads of their own and release the GIL."""
    # Numba would otherwise write beside the source. It reads this setting while decorating.
    settings: Any = numba.config
    theirs, settings.CACHE_DIR = settings.CACHE_DIR, str(_FOLDER)
    try:
        compiled = numba.njit(
            cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, forceinline=inline
        )(function)
    finally:
        settings.CACHE_DIR = theirs
    _KERNELS.append(compiled)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A part of other kernels, copied into their loops so that those still vectorise."""
    return kernel(function, inline=True)


def is_compiled() -> bool:
    """Whether an earlier launch has left compiled kernels on disk."""
    return any(compiled.signatures for compiled in _KERNELS) or any(_FOLDER.glob("*/*.nbi"))
