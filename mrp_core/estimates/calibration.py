"""Shift every cell's log odds, in each draw, so that known totals come out right."""

import numpy as np
import pandas as pd

from mrp_core.compiled import kernel
from mrp_core.errors import InputError, listed
from mrp_core.estimates.population import Population
from mrp_core.estimates.prediction import Chances
from mrp_core.estimates.sums import sum_cells
from mrp_core.model.columns import cross, find_rows, read_amounts, read_column

_TABLE = "table of known totals"


class Calibration:
    """Known shares, a row for each area or one for the whole. Other areas are left alone."""

    def __init__(self, totals: pd.DataFrame, population: Population) -> None:
        shares = read_amounts(totals, "share", _TABLE)
        if wrong := [share for share in shares if not 0 < share < 1]:
            raise InputError(f"Known shares lie between 0 and 1, unlike {listed(wrong)}.")
        keys = {name: read_column(totals, name, _TABLE) for name in self.keys(totals)}
        if not len(totals) or len(cross(keys.values(), len(totals))[1]) < len(totals):
            raise InputError(f"The {_TABLE} needs one row for each area, or one for the whole.")
        # Cells with no known total go to a last row, which is never shifted.
        self._row_of_cell = find_rows(population.columns, len(population.counts), keys)
        self._row_of_cell %= len(totals) + 1
        self._counts = population.counts
        people = np.bincount(self._row_of_cell, self._counts, len(totals) + 1)[:-1]
        if not people.all():
            absent = totals.loc[people == 0, list(keys)].astype(str).agg(" ".join, axis=1)
            raise InputError(f"The {_TABLE} has {listed(absent)}, which the population lacks.")
        self._people, self._goal = people[:, None], np.log(shares / (1 - shares))[:, None]

    @staticmethod
    def keys(totals: pd.DataFrame) -> list[str]:
        return [name for name in totals.columns if name != "share"]

    def apply(self, chances: Chances, draws: int) -> Chances:
        """Solve for the shifts by Newton's method on the log odds of each total."""
        shifts = np.zeros((len(self._goal) + 1, draws))
        low, high = np.full(self._goal.shape, -60.0), np.full(self._goal.shape, 60.0)

        def shifted(cells: slice) -> np.ndarray:
            return _shift(chances(cells), factors, self._row_of_cell[cells])

        for _ in range(60):
            factors = np.exp(shifts).astype(np.float32)
            sums = sum_cells(shifted, self._counts, self._row_of_cell, (len(shifts), 2, draws))
            share, slope = (sums[:-1].swapaxes(0, 1) / self._people).clip(1e-12, 1 - 1e-12)
            gap = self._goal - np.log(share / (1 - share))
            if np.abs(gap * share * (1 - share)).max() < 3e-7 and np.abs(gap).max() < 0.1:
                return lambda cells: np.ascontiguousarray(shifted(cells)[:, :1])
            low, high = np.where(gap > 0, shifts[:-1], low), np.where(gap < 0, shifts[:-1], high)
            step = shifts[:-1] + gap * share * (1 - share) / slope
            shifts[:-1] = np.where((low <= step) & (step <= high), step, (low + high) / 2)
        raise InputError("The known totals are too far from the survey for a shift to reach them.")


@kernel
def _shift(chances: np.ndarray, factors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each chance with its odds multiplied, and that chance's slope in the log odds."""
    shifted = np.empty((len(rows), 2, chances.shape[2]), np.float32)
    one = np.float32(1)
    for cell in range(len(rows)):
        row = rows[cell]
        for draw in range(chances.shape[2]):
            yes = chances[cell, 0, draw] * factors[row, draw]
            shifted[cell, 0, draw] = yes / (yes + (one - chances[cell, 0, draw]))
        for draw in range(chances.shape[2]):
            shifted[cell, 1, draw] = shifted[cell, 0, draw] * (one - shifted[cell, 0, draw])
    return shifted
