"""Shift every cell's log odds, in each draw, so that known totals come out right."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mrp_core.compiled import kernel
from mrp_core.errors import InputError, listed
from mrp_core.estimates.population import PopulationCells
from mrp_core.estimates.prediction import CellPredictor, Chances, Prediction
from mrp_core.estimates.sums import sum_cells
from mrp_core.model.cells import sum_rows
from mrp_core.model.columns import cross, find_rows, read_amounts, read_column

_TABLE = "table of known totals"
_MOST_STEPS, _LARGEST_SHIFT = 60, 60.0
_TOLERANCE = 3e-7  # in a share: just above the rounding of single precision


class Calibrated:
    """A predictor that meets known shares: a row for each area, or one for the whole.

    Other areas are left alone. A chain's shift is in its last step, among those who get that far.
    """

    def __init__(self, predictor: CellPredictor, totals: pd.DataFrame) -> None:
        if predictor.fits[-1].categories:
            raise InputError("Calibration needs a yes/no question.")
        shares = read_amounts(totals, "share", _TABLE)
        if wrong := [share for share in shares if not 0 < share < 1]:
            raise InputError(f"Known shares lie between 0 and 1, unlike {listed(wrong)}.")
        keys = {name: read_column(totals, name, _TABLE) for name in totals if name != "share"}
        if not len(totals) or len(cross(keys.values(), len(totals))[1]) < len(totals):
            raise InputError(f"The {_TABLE} needs one row for each area, or one for the whole.")
        self.fits, self.columns = predictor.fits, [*predictor.columns, *keys]
        self._predictor, self._totals, self._keys = predictor, totals, keys
        self._goal = np.log(shares / (1 - shares))[:, None]

    def predict(self, population: PopulationCells) -> Prediction:
        counts, known = population.plausible, len(self._goal)
        # Cells with no known total go to a last row, which is never shifted.
        row_of_cell = find_rows(population.columns, len(counts), self._keys)
        row_of_cell = np.where(row_of_cell < 0, known, row_of_cell)
        people = sum_rows(counts, row_of_cell, known + 1)[:known]
        if not (is_present := people.any(axis=1)).all():
            absent = self._totals.loc[~is_present, list(self._keys)].astype(str)
            raise InputError(
                f"The {_TABLE} has {listed(absent.agg(' '.join, axis=1))}, which the population "
                "lacks."
            )
        plain = self._predictor.predict(population)

        def chances(draws: np.ndarray) -> Chances:
            unshifted = plain.chances(draws)

            def add_up(values: Chances) -> np.ndarray:
                return sum_cells(values, counts, row_of_cell, draws, (known + 1, 2))[:known]

            def shifted(factors: np.ndarray) -> Chances:
                return lambda cells: _shift(unshifted(cells), factors, row_of_cell[cells])

            if plain.answers == 1:
                base = people[:, None, draws % counts.shape[1]]
            else:
                base = add_up(unshifted).sum(axis=1, keepdims=True)
            solved = shifted(self._solve(lambda f: add_up(shifted(f)) / base, len(draws)))

            def calibrated(cells: slice) -> np.ndarray:
                yes = np.ascontiguousarray(solved(cells)[:, :1])
                if plain.answers == 1:
                    return yes
                return np.hstack([unshifted(cells).sum(axis=1, keepdims=True) - yes, yes])

            return calibrated

        return plain._replace(chances=chances)

    def _solve(self, shares_at: Callable[[np.ndarray], np.ndarray], draws: int) -> np.ndarray:
        """Each row's factor on the odds, by Newton's method on the log odds of its total."""
        shifts = np.zeros((len(self._goal) + 1, draws))
        low, high = (np.full(self._goal.shape, end) for end in (-_LARGEST_SHIFT, _LARGEST_SHIFT))
        for _ in range(_MOST_STEPS):
            factors = np.exp(shifts).astype(np.float32)
            share, slope = shares_at(factors).swapaxes(0, 1).clip(1e-12, 1 - 1e-12)
            gap = self._goal - np.log(share / (1 - share))
            if np.abs(gap * share * (1 - share)).max() < _TOLERANCE and np.abs(gap).max() < 0.1:
                return factors
            low, high = np.where(gap > 0, shifts[:-1], low), np.where(gap < 0, shifts[:-1], high)
            step = shifts[:-1] + gap * share * (1 - share) / slope
            shifts[:-1] = np.where((low <= step) & (step <= high), step, (low + high) / 2)
        raise InputError("The known totals are too far from the survey for a shift to reach them.")


@kernel
def _shift(chances: np.ndarray, factors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The chance of yes with its odds multiplied, and that chance's slope in the log odds."""
    _, answers, draws = chances.shape
    shifted = np.empty((len(rows), 2, draws), np.float32)
    one, tiny = np.float32(1), np.float32(1e-37)
    for cell in range(len(rows)):
        row = rows[cell]
        for draw in range(draws):
            yes = chances[cell, answers - 1, draw]
            no = chances[cell, 0, draw] if answers > 1 else one - yes
            chance = yes * factors[row, draw] / (yes * factors[row, draw] + no + tiny)
            shifted[cell, 0, draw] = (no + yes) * chance
            shifted[cell, 1, draw] = (no + yes) * chance * (one - chance)
    return shifted
