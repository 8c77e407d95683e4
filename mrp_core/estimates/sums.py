"""Sums over cells, a cache-sized run at a time, so that memory never grows as cells x draws."""

from collections.abc import Iterator

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.estimates.prediction import Chances

_RUN_VALUES = 2**17
_TABLE_VALUES = 2**22


def draw_runs(draws: int, values_per_draw: int) -> list[np.ndarray]:
    step = int(np.clip(_TABLE_VALUES // values_per_draw // 64 * 64, 64, 448))
    return [np.arange(start, min(start + step, draws)) for start in range(0, draws, step)]


def cell_runs(cells: int, values_per_cell: int) -> Iterator[slice]:
    step = max(16, _RUN_VALUES // values_per_cell)
    return (slice(start, min(start + step, cells)) for start in range(0, cells, step))


def sum_cells(
    chances: Chances, counts: np.ndarray, group_of_cell: np.ndarray, shape: tuple[int, int, int]
) -> np.ndarray:
    """`[group, share, draw]`: the expected number of people who give each answer."""
    totals = np.zeros(shape)
    for cells in cell_runs(len(counts), shape[1] * shape[2]):
        _add(chances(cells), counts[cells], group_of_cell[cells], totals)
    return totals


@kernel
def _add(chances: np.ndarray, counts: np.ndarray, groups: np.ndarray, totals: np.ndarray) -> None:
    for cell in range(len(counts)):
        count, group = counts[cell], groups[cell]
        for share in range(chances.shape[1]):
            for draw in range(chances.shape[2]):
                totals[group, share, draw] += count * chances[cell, share, draw]
