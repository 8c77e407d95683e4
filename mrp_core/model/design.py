"""The model's terms, and the sparse design that they make of any table of cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.model import priors
from mrp_core.model.areas import index_name
from mrp_core.model.cells import Cells
from mrp_core.model.columns import Columns, cross
from mrp_core.model.formula import Formula, Term
from mrp_core.model.predictors import Predictor, make_predictors


@dataclass(frozen=True, eq=False)
class Block:
    """A run of coefficients that multiply one predictor: one for each observed level of `groups`.

    With no groups it is a single, ordinary coefficient.
    """

    predictor: Predictor
    groups: Term
    levels: Columns
    start: int
    size: int
    sd: int
    """Which of the model's SDs these coefficients have."""

    @property
    def coefficients(self) -> slice:
        return slice(self.start, self.start + self.size)

    @cached_property
    def columns(self) -> set[str]:
        return {*self.groups, *(factor.column for factor in self.predictor.factors)}


@dataclass(frozen=True, eq=False)
class Design:
    """For each cell and block, the one coefficient that applies and what it is multiplied by."""

    positions: np.ndarray
    values: np.ndarray

    def predict(self, coefficients: np.ndarray, cells: slice = slice(None)) -> np.ndarray:
        """The linear predictor `[cell, ...]` from `coefficients[position, ...]`."""
        flat = np.ascontiguousarray(coefficients).reshape(len(coefficients), -1)
        sums = _gather(self.positions[cells], self.values[cells], flat)
        return sums.reshape(len(sums), *coefficients.shape[1:])

    def add_transposed(self, by_cell: np.ndarray, cells: slice, totals: np.ndarray) -> None:
        """Add the design's transpose times `by_cell` to `totals[position, ...]`."""
        flat = np.ascontiguousarray(by_cell).reshape(len(by_cell), -1)
        _scatter(self.positions[cells], self.values[cells], flat, totals.reshape(len(totals), -1))


@dataclass(frozen=True, eq=False)
class Terms:
    blocks: list[Block]
    sd_names: list[str]
    """The learned SDs, which come first among the model's SDs."""
    sd_scales: np.ndarray


KNOWN_SDS = np.array([priors.INTERCEPT_SD, priors.COEFFICIENT_SD, priors.LOG_GAP_SD])
INTERCEPT, COEFFICIENT, LOG_GAP = -3, -2, -1
"""Positions of the known SDs, which follow the learned ones."""


def build_terms(formula: Formula, cells: Cells) -> tuple[Terms, Design]:
    """Standardise the predictors and lay out the coefficients, from the occupied cells."""
    blocks: list[Block] = []
    positions: list[np.ndarray] = []
    scales: dict[str, float] = {}

    def learn(name: str, scale: float) -> int:
        scales[name] = scale
        return list(scales).index(name)

    def predictors(term: Term, beside: list[Term]) -> list[Predictor]:
        return make_predictors(term, beside, cells.columns, cells.respondents)

    def add(predictor: Predictor, sd: int, groups: Term = ()) -> None:
        level, examples = cross((cells.columns[name] for name in groups), len(cells.counts))
        levels = {name: cells.columns[name].take(examples) for name in groups}
        start = blocks[-1].coefficients.stop if blocks else 0
        blocks.append(Block(predictor, groups, levels, start, len(examples), sd))
        positions.append(start + level)

    fixed = [*formula.fixed, *((index_name(names),) for names in formula.indices)]
    for term in fixed:
        for predictor in predictors(term, fixed):
            add(predictor, COEFFICIENT if term else INTERCEPT)
    for names in formula.pooled:
        sd = learn(f"pooled({', '.join(names)})", priors.pooled_sd_scale(len(names)))
        for predictor in (predictor for name in names for predictor in predictors((name,), fixed)):
            add(predictor, sd)
    shared = {name for block in blocks for name in block.columns}
    for varying in formula.varying:
        groups, crossing = varying.groups, ":".join(varying.groups)
        beside = [other.slope for other in formula.varying if other.groups == groups]
        scale = priors.group_sd_scale(len(groups) + len(varying.slope))
        if len(groups) == 1 and not varying.slope and _is_described(groups[0], shared, cells):
            scale = priors.LEFTOVER_SD_SCALE
        for predictor in predictors(varying.slope, beside):
            name = f"{predictor.name}|{crossing}" if varying.slope else crossing
            add(predictor, learn(name, scale), groups)
    terms = Terms(blocks, list(scales), np.array(list(scales.values())))
    return terms, make_design(blocks, positions, cells.columns, len(cells.counts))


def _is_described(group: str, predictors: set[str], cells: Cells) -> bool:
    """Whether some predictor has one value for each level of `group`."""
    own = cells.columns[group]
    a_cell = np.empty(len(own.levels.values), np.int64)
    a_cell[own.codes] = np.arange(len(own.codes))
    others = (cells.columns[name].codes for name in predictors)
    return any((codes == codes[a_cell[own.codes]]).all() for codes in others)


def make_design(
    blocks: list[Block], positions: list[np.ndarray], columns: Columns, cells: int
) -> Design:
    design = Design(np.empty((cells, len(blocks)), np.uint32), np.empty((cells, len(blocks))))
    for slot, block in enumerate(blocks):
        design.positions[:, slot] = positions[slot]
        design.values[:, slot] = block.predictor.values(columns)
    return design


@kernel
def _gather(positions: np.ndarray, values: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    cells, slots = positions.shape
    number, last = coefficients.dtype.type, slots - 1
    sums = np.empty((cells, coefficients.shape[1]), number)
    for cell in range(cells):
        for draw in range(sums.shape[1]):
            sums[cell, draw] = 0
        # Four slots to a pass, since writing the sum costs more than the arithmetic.
        for slot in range(0, slots, 4):
            j, k, m = min(slot + 1, last), min(slot + 2, last), min(slot + 3, last)
            a, times_a = positions[cell, slot], number(values[cell, slot])
            b, times_b = positions[cell, j], number(values[cell, j] * (j > slot))
            c, times_c = positions[cell, k], number(values[cell, k] * (k > j))
            d, times_d = positions[cell, m], number(values[cell, m] * (m > k))
            for draw in range(sums.shape[1]):
                sums[cell, draw] += (
                    times_a * coefficients[a, draw]
                    + times_b * coefficients[b, draw]
                    + times_c * coefficients[c, draw]
                    + times_d * coefficients[d, draw]
                )
    return sums


@kernel
def _scatter(
    positions: np.ndarray, values: np.ndarray, by_cell: np.ndarray, totals: np.ndarray
) -> None:
    for cell in range(positions.shape[0]):
        for slot in range(positions.shape[1]):
            position, value = positions[cell, slot], values[cell, slot]
            for draw in range(by_cell.shape[1]):
                totals[position, draw] += value * by_cell[cell, draw]
