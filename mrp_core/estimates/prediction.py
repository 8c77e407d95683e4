"""A fit's probabilities for any table of cells, levels with no respondents included."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from mrp_core.estimates.unsampled import Unsampled
from mrp_core.model.cells import model_columns
from mrp_core.model.columns import Columns, cross, determines, find_rows
from mrp_core.model.design import make_design
from mrp_core.model.fitted import FittedModel
from mrp_core.model.terms import Block

Chances = Callable[[Any], np.ndarray]
"""From a slice or an array of cells to their probabilities `[cell, answer, draw]`."""


class Prediction(NamedTuple):
    """What the poststratifier takes, of a fit, a chain or either when calibrated.

    One answer is a share of everyone in a cell. Several are shares of those who give any.
    """

    chances: Callable[[np.ndarray], Chances]
    """From the numbers of some draws. Those past a fit's last start again from its first."""
    answers: int
    values_per_draw: int
    """The size of the tables that `chances` builds, which decides how many draws go together."""
    fits: tuple[FittedModel, ...]
    """Those that it is made of. The last is of the question itself."""


def predict(fit: FittedModel, columns: Columns, cells: int) -> Prediction:
    model, family = fit.model, fit.model.family
    parts = [PartialSum(fit, blocks, columns, cells) for blocks in _halves(fit, columns, cells)]
    rows = np.column_stack([part.row_of_cell for part in parts])

    def chances(draws: np.ndarray) -> Chances:
        coefficients, extras = model.split(fit.posterior.parameters.take(draws, 1, mode="wrap"))
        first, second = (family.tabulate(part.linear(coefficients, draws)) for part in parts)
        return lambda cells: family.probabilities((first, second), rows[cells], extras)

    size = model.coefficients + sum(part.rows for part in parts)
    return Prediction(chances, family.shares, family.shares * size, (fit,))


def _halves(fit: FittedModel, columns: Columns, cells: int) -> list[list[Block]]:
    """The blocks as two tables, each with far fewer rows than there are cells."""
    size = {name: (name, len(columns[name].levels.values)) for name in model_columns(fit.formula)}
    if place := max(fit.formula.groups, key=lambda name: size[name][1], default=""):
        for name in size.keys() - {place}:
            size[name] = size[place if determines(columns[place], columns[name]) else name]
    blocks = fit.model.blocks
    spans = tuple(frozenset(map(size.__getitem__, block.columns)) for block in blocks)
    return [[blocks[at] for at in half] for half in _deal(spans, cells)]


@lru_cache(maxsize=64)
def _deal(spans: tuple[frozenset[tuple[str, int]], ...], cells: int) -> tuple[list[int], list[int]]:
    """Each block, given its columns' sizes, goes where it adds least. The dearest go first."""

    def cost(blocks: list[int]) -> int:
        crossed = {column for block in blocks for column in spans[block]}
        return min(cells, prod(levels for _, levels in crossed)) * (len(blocks) + 8)

    halves: tuple[list[int], list[int]] = ([], [])
    for block in sorted(range(len(spans)), key=lambda block: -cost([block])):
        min(halves, key=lambda half: cost([*half, block]) - cost(half)).append(block)
    return halves


class PartialSum:
    """Some blocks' share of the linear predictor, worked out once for each distinct combination."""

    def __init__(self, fit: FittedModel, blocks: list[Block], columns: Columns, cells: int) -> None:
        self._fit = fit
        names = sorted({name for block in blocks for name in block.columns})
        derived = fit.areas.provided if fit.areas else {}
        keys = {name for name in names if name not in derived}
        keys |= set(fit.areas.keys if fit.areas and len(keys) < len(names) else ())
        self.row_of_cell, examples = cross([columns[name] for name in sorted(keys)], cells)
        columns = {name: columns[name].take(examples) for name in names}
        self.rows = len(examples)

        self._unseen: list[tuple[Unsampled, slice]] = []
        self._size = fit.model.coefficients
        positions = [self._locate(block, columns) for block in blocks]
        self._design = make_design(blocks, positions, columns, self.rows)

    def _locate(self, block: Block, columns: Columns) -> np.ndarray:
        """Each row's coefficient. Levels with no respondents get new ones, after the fitted."""
        level = find_rows(columns, self.rows, block.levels)
        positions, unseen = self._fit.model.starts[block] + level, np.flatnonzero(level < 0)
        if len(unseen):
            labels = {name: columns[name].take(unseen) for name in block.groups}
            new = Unsampled(self._fit, block, labels)
            positions[unseen] = self._size + new.level_of_row
            self._unseen.append((new, slice(self._size, self._size + new.size)))
            self._size += new.size
        return positions

    def linear(self, fitted: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """`[row, axis, draw]`, from the `fitted` coefficients of those draws."""
        coefficients = np.empty((self._size, *fitted.shape[1:]), np.float32)
        coefficients[: len(fitted)] = fitted
        for new, rows in self._unseen:
            new.draw(draws, coefficients, coefficients[rows])
        return self._design.predict(coefficients)
