"""Standard normal numbers by table look-up, several times faster than NumPy's generator."""

from functools import cache
from math import prod

import numpy as np
from scipy.special import ndtri


@cache
def normal_quantiles(bits: int) -> np.ndarray:
    """Evenly spaced quantiles, to be indexed by that many random bits."""
    return ndtri((np.arange(2**bits) + 0.5) / 2**bits).astype(np.float32)


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    size = prod(shape)
    ranks = rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size]
    return normal_quantiles(16).take(ranks, mode="wrap").reshape(shape)
