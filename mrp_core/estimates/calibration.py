"""Shift every cell's log odds, in each draw, to meet known totals and to rule out answers.

The shifts are found by Newton's method on each table in turn.
"""

from typing import NamedTuple

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.errors import InputError
from mrp_core.estimates.population import PopulationCells
from mrp_core.estimates.prediction import Chances, Prediction
from mrp_core.estimates.sums import cell_runs
from mrp_core.families import Family
from mrp_core.model.columns import cross_codes

_MOST_ROUNDS, _LARGEST_STEP, _LEAST_LOG, _TINY = 200, 3.0, -60.0, 1e-30
_SETTLED = 1e-6  # a change in a share that is just above the rounding of single precision
_DISAGREEMENT = 0.01  # how far tables may contradict each other, as rounded ones do


class Lenders(NamedTuple):
    """The two rows of a table whose shifts each cell takes, where they may not be its own."""

    before: np.ndarray
    after: np.ndarray
    way: np.ndarray
    """How far the cell lies from the first to the second, from 0 to 1."""


class Known(NamedTuple):
    """A row for each place of a table, and a last one for the other cells. NaN is left free."""

    name: str
    row_of_cell: np.ndarray
    goal: np.ndarray
    """`[row, answer]`: shares of two or more answers, or else one mean."""
    voters: np.ndarray
    lenders: Lenders | None = None


def calibrated(
    plain: Prediction, population: PopulationCells, known: list[Known], is_open: np.ndarray
) -> Prediction:
    """A chain's shift is in its last step, among those who get that far."""
    (cells, answers), family = is_open.shape, plain.fits[-1].model.family
    # Cells of one kind are in the same row of every table, and have the same answers open.
    coded = [(each.row_of_cell, len(each.goal)) for each in known]
    for part in (part for each in known for part in each.lenders or ()):
        distinct, codes = np.unique(part, return_inverse=True)
        coded.append((codes, len(distinct)))
    kinds = cross_codes([*coded, *((each.astype(int), 2) for each in is_open.T)], cells)
    kept = plain.answers if all(np.isnan(each.voters).all() for each in known) else answers

    def chances(draws: np.ndarray) -> Chances:
        unshifted = plain.chances(draws)
        shifted = _meet(family, known, unshifted, population.plausible, kinds, is_open, draws)
        return lambda cells: np.ascontiguousarray(shifted(cells)[:, -kept:])

    size = plain.values_per_draw + answers**2 * sum(len(each.goal) for each in known)
    return Prediction(chances, kept, size + answers * len(kinds[1]), plain.fits)


def _meet(
    family: Family,
    known: list[Known],
    chances: Chances,
    counts: np.ndarray,
    kinds: tuple[np.ndarray, np.ndarray],
    is_open: np.ndarray,
    draws: np.ndarray,
) -> Chances:
    """Each row of each table has its own shift, and a cell takes the sum of its rows'."""
    (kind, examples), answers = kinds, is_open.shape[1]
    shifts = np.zeros((len(examples), answers, len(draws)), np.float32)
    shifts[~is_open[examples]] = -np.inf
    sizes = np.ones((len(examples), len(draws)), np.float32)
    unit = 1 if answers > 1 else max(np.nanmax(np.abs(each.goal)) for each in known) or 1

    def shifted() -> Chances:
        if answers == 1:
            return lambda cells: family.from_link(
                family.to_link(chances(cells)) + shifts[kind[cells]]
            )
        factors = np.exp(np.maximum(shifts - shifts.max(axis=1, keepdims=True), _LEAST_LOG))
        factors *= is_open[examples, :, None]
        return lambda cells: _tilt(chances(cells), factors, sizes, kind[cells])

    tables = draws % counts.shape[1]
    levels, steps = ([np.zeros((1, 1, 1))] * len(known) for _ in range(2))
    for _ in range(_MOST_ROUNDS if known else 0):
        change = 0.0
        for at, table in enumerate(known):
            values, row_of_cell, goal = shifted(), table.row_of_cell, table.goal
            sums = np.zeros((len(goal), answers + 1, len(draws)))
            products = np.zeros((len(goal), answers, answers, len(draws)), np.float32)
            for run in cell_runs(len(counts), answers * len(draws)):
                _add_moments(values(run), counts[run], tables, row_of_cell[run], sums, products)
            people = np.maximum(sums[:, -1:], _TINY)
            level, aim = sums[:, :-1] / people, goal[:, :, None]
            if answers == 1:
                gaps = np.nan_to_num(family.to_link(aim) - family.to_link(level))
                step, left = gaps.clip(-_LARGEST_STEP, _LARGEST_STEP), np.inf
            else:
                step, left = _newton(aim, level, products / people[:, None], steps[at])
            shifts += _taken(step, table, examples)
            growth = np.nan_to_num(table.voters[:, None] / people[:, 0], nan=1)
            sizes *= _taken(growth, table, examples)
            change = max(change, np.abs(level - levels[at]).max() / unit)
            levels[at], steps[at] = level, step
        if min(change, left if len(known) == 1 else 1) < _SETTLED:
            break
    for each, level in zip(known, levels, strict=True):
        allowed = np.minimum(_DISAGREEMENT * unit, each.goal / 4 if answers > 1 else np.inf)
        if (np.abs(level.mean(axis=2) - each.goal) > allowed).any():
            if answers == 1:
                raise InputError(
                    f"The known means for {each.name} cannot be met: they lie outside the range of "
                    "the answers, or contradict another table."
                )
            raise InputError(
                f"The known totals for {each.name} cannot be met: they contradict who stands, or "
                "another table. If they are votes, give each table a column of 'voters'."
            )
    return shifted()


def _taken(by_row: np.ndarray, table: Known, cells: np.ndarray) -> np.ndarray:
    """What these cells take of values `[row, ...]`."""
    if table.lenders is None:
        return by_row[table.row_of_cell[cells]]
    before, after, way = (part[cells] for part in table.lenders)
    return by_row[before] + (way * (by_row[after] - by_row[before]).T).T


def _newton(
    goal: np.ndarray, shares: np.ndarray, products: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, float]:
    """A step `[row, answer, draw]` on the log shares, and about how far off it leaves a share."""
    is_free, answers = np.isnan(goal), np.arange(goal.shape[1])
    rest = (1 - np.nansum(goal, 1, keepdims=True)) / (_TINY + (shares * is_free).sum(1)[:, None])
    ratios = np.where(is_free, rest, goal / (_TINY + shares))
    gaps = np.log(np.maximum(ratios, _TINY)) * (shares > 0)
    moves = ~is_free & (shares > 0)
    step = moves * shares * (gaps - (shares * gaps).sum(axis=1, keepdims=True))
    # The upper triangle of the answers' covariance, with a ridge: only differences matter.
    slopes = -products * moves[:, None] * moves[:, :, None]
    slopes[:, answers, answers] = (products.sum(axis=1) + products.sum(axis=2)) * (1 + 1e-5) + _TINY
    for k in answers:  # Gaussian elimination, for every row and draw at once
        ratio = slopes[:, k, k + 1 :] / slopes[:, k, k, None]
        slopes[:, k + 1 :, k + 1 :] -= ratio[:, :, None] * slopes[:, k, None, k + 1 :]
        step[:, k + 1 :] -= ratio * step[:, k, None]
    for k in answers[::-1]:
        later = (slopes[:, k, k + 1 :] * step[:, k + 1 :]).sum(axis=1)
        step[:, k] = (step[:, k] - later) / slopes[:, k, k]
    # Turning back by at most half the last step brackets the answer, however polarised the cells.
    turns_back = (step * last).sum(axis=1) < 0
    limit = np.where(turns_back, np.abs(last).max(axis=1).clip(1) / 2, _LARGEST_STEP)
    step *= np.minimum(1, limit / (_TINY + np.abs(step).max(axis=1)))[:, None]
    return step, (shares * gaps**2).max()


@kernel
def _tilt(
    chances: np.ndarray, factors: np.ndarray, sizes: np.ndarray, kinds: np.ndarray
) -> np.ndarray:
    """Chances with their odds multiplied by `factors`, and their sum by `sizes`."""
    (cells, given, draws), answers = chances.shape, factors.shape[1]
    tilted = np.empty((cells, answers, draws), np.float32)
    before, after = np.empty(draws, np.float32), np.empty(draws, np.float32)
    for cell in range(cells):
        kind = kinds[cell]
        for draw in range(draws):
            before[draw], after[draw] = 0, 1e-37
        for answer in range(answers):
            own, is_no = min(answer, given - 1), given == 1 and answer == 0
            start, sign = np.float32(is_no), np.float32(1 - 2 * is_no)
            for draw in range(draws):
                chance = start + sign * chances[cell, own, draw]
                tilted[cell, answer, draw] = odds = chance * factors[kind, answer, draw]
                before[draw] += chance
                after[draw] += odds
        for draw in range(draws):
            before[draw] *= sizes[kind, draw] / after[draw]
        for answer in range(answers):
            for draw in range(draws):
                tilted[cell, answer, draw] *= before[draw]
    return tilted


@kernel
def _add_moments(
    values: np.ndarray,
    counts: np.ndarray,
    tables: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
    products: np.ndarray,
) -> None:
    """Add up each answer's people, then all people, and the products of each two shares."""
    cells, answers, draws = values.shape
    count, weight = np.empty(draws, np.float32), np.empty(draws, np.float32)
    for cell in range(cells):
        row = rows[cell]
        for draw in range(draws):
            count[draw], weight[draw] = counts[cell, tables[draw]], answers == 1
        for answer in range(answers if answers > 1 else 0):
            for draw in range(draws):
                weight[draw] += values[cell, answer, draw]
        for draw in range(draws):
            sums[row, answers, draw] += count[draw] * weight[draw]
            weight[draw] = count[draw] / (weight[draw] + np.float32(1e-30))
        for answer in range(answers):
            for draw in range(draws):
                sums[row, answer, draw] += count[draw] * values[cell, answer, draw]
            for other in range(answer + 1, answers):
                for draw in range(draws):
                    both = values[cell, answer, draw] * values[cell, other, draw]
                    products[row, answer, other, draw] += weight[draw] * both
