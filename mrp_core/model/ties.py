"""Priors that tie levels to their neighbours, in time or in space, as sparse precisions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from mrp_core.errors import InputError, listed
from mrp_core.model.columns import Column, Levels, code_series

_MOST_SCALED = 100  # areas of a component whose variances set its scale; the rest are alike


class LevelOrder(NamedTuple):
    """What a walk runs over."""

    levels: Levels
    """The sampled ones."""
    steps: list[Any]
    """Every level in order, with those between the sampled ones that nobody was asked in."""
    places: Callable[[Levels], np.ndarray]
    """Where any levels lie, from 0 for the first sampled one to 1 for the last."""
    unit: str
    is_numeric: bool


class Ties(NamedTuple):
    """A precision of `own[level]` on each effect, and of `strengths[pair]` on their differences."""

    own: np.ndarray
    pairs: np.ndarray
    strengths: np.ndarray


def correlations(places: np.ndarray) -> np.ndarray:
    """Of a walk's levels. It is an Ornstein-Uhlenbeck process that takes its whole span to fade."""
    return np.exp(-np.abs(places[:, None] - places))


def walk_ties(places: np.ndarray, paths: int) -> Ties:
    """The inverse of `correlations`, for levels numbered by period and then by path."""
    order = places.argsort()
    near = np.exp(-np.diff(places[order]))
    own = np.empty(len(places))
    own[order] = 1 / (1 + np.append(near, 0)) + 1 / (1 + np.append(0, near)) - 1
    pairs = np.column_stack([order[:-1], order[1:]])[:, None] * paths + np.arange(paths)[:, None]
    return Ties(own.repeat(paths), pairs.reshape(-1, 2), (near / (1 - near**2)).repeat(paths))


def spatial_ties(sampled: Levels, neighbours: pd.DataFrame | None) -> tuple[Column, Ties]:
    """Every area that is sampled or has a neighbour, and their conditional autoregression."""
    name = sampled.name
    if not isinstance(neighbours, pd.DataFrame) or neighbours.shape[1] != 2 or neighbours.empty:
        raise InputError(
            f"spatial({name}) needs `neighbours`: a table of two columns, with a row for each pair "
            "of areas that touch. mrp.find_neighbours makes one from outlines."
        )
    neighbours = neighbours.dropna()  # an island may be listed beside a blank, or beside itself
    first, second = (neighbours.iloc[:, side].astype(object) for side in (0, 1))
    every = pd.concat([first, second, pd.Series(sampled.values, dtype=object)])
    areas = code_series(every, name, "table of neighbours")
    pairs, own = areas.codes[: 2 * len(first)].reshape(2, -1).T, areas.codes[2 * len(first) :]
    if not (is_pair := pairs[:, 0] != pairs[:, 1]).all():
        return spatial_ties(sampled, neighbours[is_pair])
    if 2 * (is_known := np.isin(own, pairs)).sum() <= len(own):
        raise InputError(
            f"The table of neighbours lacks {name} {listed(np.array(sampled.labels)[~is_known])}, "
            f"which the survey has; it has {listed(first.unique(), 3)}. Give both the same labels."
        )
    size, (low, high) = len(areas.levels.values), np.sort(pairs).T
    ties = _autoregression(size, np.unique(low * size + high).tobytes())
    return Column(np.arange(size), areas.levels), ties


@lru_cache(maxsize=8)
def _autoregression(size: int, pairs_as_keys: bytes) -> Ties:
    """Intrinsic, with each component scaled to a typical variance of 1 (Riebler et al. 2016).

    In place of a sum of zero, a component's mean has variance 1, and so has an island.
    """
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import splu

    pairs = np.column_stack(np.divmod(np.frombuffer(pairs_as_keys, np.int64), size))
    graph = laplacian(pairs, np.ones(len(pairs)), size)
    _, component = connected_components(graph)
    scales = np.ones(size)
    for members in (np.flatnonzero(component == c) for c in np.unique(component[pairs])):
        count, some = len(members), np.arange(0, len(members), -(-len(members) // _MOST_SCALED))
        pinned = graph[members][:, members] + sparse.coo_array(([1.0], ([0], [0])), (count, count))
        solved = splu(pinned.tocsc()).solve((np.arange(count)[:, None] == some) - 1 / count)
        scales[members] = np.exp(np.log(solved[some].diagonal() - solved.mean(axis=0)).mean())
    return Ties(1 / np.bincount(component)[component], pairs, scales[pairs[:, 0]])


def laplacian(pairs: np.ndarray, strengths: np.ndarray, size: int) -> sparse.csr_array:
    """The matrix whose quadratic form is the sum of the strengths times squared differences."""
    links = sparse.csr_array(
        (strengths.repeat(2), (pairs.ravel(), pairs[:, ::-1].ravel())), (size, size)
    )
    return sparse.diags_array(links.sum(axis=1), format="csr") - links
