"""Survey rows to cells, so that the cost of a fit follows occupied cells and not respondents."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mrp_core.families import Family
from mrp_core.model.areas import Areas, index_name, read_columns
from mrp_core.model.columns import Column, Columns, cross, read_amounts
from mrp_core.model.formula import Formula
from mrp_core.model.weights import Weighting, effective_counts


@dataclass(frozen=True, eq=False)
class Answers:
    """A survey's answers as `counts[row, category]`."""

    family: Family
    categories: tuple[str, ...]
    """Empty for a yes/no question, whose counts are (no, yes)."""
    counts: np.ndarray
    values: np.ndarray | None = None
    """The answers themselves, where they are measurements."""


class Given(NamedTuple):
    """The answers in the survey's order, which pairs two models' scores in cross-validation."""

    cells: np.ndarray
    answers: np.ndarray
    """A category's number, or the value itself."""
    repeats: np.ndarray
    """How many respondents each stands for."""
    weights: np.ndarray
    """What each of those counts for."""


@dataclass(frozen=True, eq=False)
class Cells:
    """All that a fit keeps of its survey: the model's own columns, a row a cell."""

    columns: Columns
    tallies: np.ndarray
    """`[cell, category]`: how many respondents gave each answer."""
    counts: np.ndarray
    """The same as the likelihood takes them: effective counts when the survey is weighted."""
    weighting: Weighting | None
    given: Given
    has_answers = True

    @cached_property
    def respondents(self) -> np.ndarray:
        return np.rint(self.tallies.sum(axis=1))

    def margin(self, names: Collection[str]) -> tuple[Columns, np.ndarray] | None:
        """Rows that have these columns, and their respondents. A saved fit has only some such."""
        return self.columns, self.respondents

    def with_totals(self, names: Collection[str]) -> tuple[Columns, np.ndarray] | None:
        """As `margin`, for a caller that needs only each column's own totals to be right."""
        return self.columns, self.respondents


def rows_to_cells(
    formula: Formula,
    survey: pd.DataFrame,
    answers: Answers,
    areas: Areas | None,
    weights: str | None,
) -> Cells:
    columns = read_columns(survey, model_columns(formula), "survey", areas)
    own = own_columns(columns, areas)
    cell_of_row, examples = cross(own, len(survey))

    counts = tallies = sum_rows(answers.counts, cell_of_row, len(examples))
    weighted, weighting = answers.counts, None
    if weights is not None:
        weighted, weighting = effective_counts(
            read_amounts(survey, weights, "survey"),
            answers.counts,
            [c.codes for c in own if c.levels.name in formula.groups or c.levels.are_few],
            by_answer=answers.family.is_logit and () in formula.fixed,
        )
        counts = sum_rows(weighted, cell_of_row, len(examples))
    if answers.values is None:
        rows, said = np.nonzero(answers.counts > 0)
        repeats, counted, said = answers.counts[rows, said], weighted[rows, said], _compact(said)
    else:
        rows, said = np.arange(len(survey)), answers.values
        repeats, counted = np.ones(len(survey)), weighted.sum(axis=1)
    each = counted / repeats if weighting else np.broadcast_to(1.0, len(rows))
    given = Given(_compact(cell_of_row[rows]), said, _compact(repeats), each)
    columns = {name: column.take(examples) for name, column in columns.items()}
    return Cells(columns, tallies, counts, weighting, given)


def own_columns(columns: Columns, areas: Areas | None) -> list[Column]:
    """Those that define cells: all but what the area table gives."""
    return [columns[name] for name in sorted(columns) if not (areas and name in areas.provided)]


def _compact(whole_numbers: np.ndarray) -> np.ndarray:
    return whole_numbers.astype(np.min_scalar_type(int(whole_numbers.max())))


def model_columns(formula: Formula) -> list[str]:
    return [*formula.columns, *map(index_name, formula.indices)]


def sum_rows(counts: np.ndarray, group_of_row: np.ndarray, groups: int) -> np.ndarray:
    return np.column_stack([np.bincount(group_of_row, column, groups) for column in counts.T])
