"""Random numbers that depend on a label and a draw's number, and on nothing else.

They give a level with no respondents the same draws in every call on one fit, whatever other rows
the population has and in whatever order, so that groups add up to areas and areas to the total.
"""

from functools import lru_cache
from hashlib import blake2b

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.model.columns import Columns
from mrp_core.normal import normal_quantiles

_RANK_BITS = 13  # a table of this size stays in the fastest cache


def row_keys(columns: Columns, *purpose: object) -> np.ndarray:
    """A 64-bit key for each row's labels."""
    keys = np.array([_hash(purpose)], np.uint64)
    for name, column in columns.items():
        of_level = np.array([_hash((name, key)) for key in column.levels.keys], np.uint64)
        keys = keys + of_level[column.codes]
    return scramble(keys)


def scramble(keys: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31


def draw_keys(draws: np.ndarray) -> np.ndarray:
    return scramble(draws.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15))


def normals(keys: np.ndarray, draws: np.ndarray, scales: np.ndarray, out: np.ndarray) -> None:
    """Fill `out[key, draw]` with normals of mean zero and SD `scales[draw]`."""
    of_draws = draw_keys(draws).astype(np.uint32)
    _normals(keys, of_draws, scales.astype(np.float32), normal_quantiles(_RANK_BITS), out)


@lru_cache(maxsize=2**14)
def _hash(value: object) -> int:
    return int.from_bytes(blake2b(ascii(value).encode(), digest_size=8).digest(), "little")


@kernel
def _uniform_bits(key: np.uint32, draw_key: np.uint32) -> np.uint32:
    """MurmurHash3's finaliser, in 32 bits so that it vectorises."""
    u = np.uint32
    bits = u(u(key ^ draw_key) * u(0x85EBCA6B))
    bits = u(u(bits ^ bits >> u(13)) * u(0xC2B2AE35))
    return u(u(bits ^ bits >> u(16)) * u(0x85EBCA6B))


@kernel
def _normals(
    keys: np.ndarray,
    of_draws: np.ndarray,
    scales: np.ndarray,
    quantiles: np.ndarray,
    out: np.ndarray,
) -> None:
    ranks = np.empty(len(of_draws), np.uint32)
    for row in range(len(keys)):
        key = np.uint32(keys[row])
        for draw in range(len(ranks)):  # apart from the look-up, so that it vectorises
            ranks[draw] = _uniform_bits(key, of_draws[draw]) >> np.uint32(32 - _RANK_BITS)
        for draw in range(len(ranks)):
            out[row, draw] = scales[draw] * quantiles[ranks[draw]]


@kernel
def count_simulated(
    person_keys: np.ndarray,
    first_person: np.ndarray,
    of_draws: np.ndarray,
    chances: np.ndarray,
    groups: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Let each person of each cell answer by `chances`, and add the answers to their group's."""
    _, shares, draws = chances.shape
    u, whole = np.uint32, np.float32(2**31)
    lower, upper = np.empty(draws, u), np.empty(draws, u)
    for cell in range(len(groups)):
        group, first, stop = groups[cell], first_person[cell], first_person[cell + 1]
        for share in range(shares if stop > first else 0):
            # The last of several categories takes whatever rounding has left over.
            slack = u(2**30 * (0 < share == shares - 1))
            for draw in range(draws):
                lower[draw] = upper[draw] if share else u(0)
                upper[draw] = lower[draw] + u(whole * chances[cell, share, draw]) + slack
            for person in range(first, stop):
                key = person_keys[person]
                for draw in range(draws):
                    bits = u(_uniform_bits(key, of_draws[draw]) >> u(1))
                    totals[group, share, draw] += (bits >= lower[draw]) & (bits < upper[draw])
