"""A population table as cells, each in one of the groups that estimates are wanted for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.estimates.summaries import RESULT_COLUMNS
from mrp_core.model.areas import Areas, read_columns
from mrp_core.model.cells import Cells
from mrp_core.model.columns import Column, Columns, cross, find_rows, read_amounts
from mrp_core.reuse import reusable

By = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Population:
    columns: Columns
    counts: np.ndarray
    group_of_cell: np.ndarray
    groups: Columns
    group_counts: np.ndarray

    def group_labels(self) -> dict[str, list[Any]]:
        return {name: column.values() for name, column in self.groups.items()}


def by_columns(by: By) -> list[str]:
    return list(dict.fromkeys([by] if isinstance(by, str) else by or []))


def read_population(
    frame: pd.DataFrame, count: str, by: By, names: Iterable[str], areas: Areas | None
) -> Population:
    """Sum repeated cells, and leave out the empty ones."""
    by = by_columns(by)
    if taken := set(by) & set(RESULT_COLUMNS):
        raise InputError(f"The results have their own column {listed(taken)}; rename yours.")
    columns = read_columns(frame, [*by, *names], "population", areas)
    own = [columns[name] for name in sorted(columns) if not (areas and name in areas.provided)]
    examples, counts = _occupied_cells(frame, count, *own)
    columns = {name: column.take(examples) for name, column in columns.items()}

    for name in by:
        labels = columns[name].levels.labels
        if not (cells := np.bincount(columns[name].codes, minlength=len(labels))).all():
            raise InputError(
                f"Column {count!r} of the population sums to zero for {name} "
                f"{listed(np.array(labels)[cells == 0])}, so there is nobody there to estimate."
            )
    ordered = [_in_declared_order(columns[name], frame) for name in by]
    group_of_cell, firsts = cross(ordered, len(counts))
    groups = {name: columns[name].take(firsts) for name in by}
    return Population(columns, counts, group_of_cell, groups, np.bincount(group_of_cell, counts))


@reusable
def _occupied_cells(
    frame: pd.DataFrame, count: str, *columns: Column
) -> tuple[np.ndarray, np.ndarray]:
    """A row of each cell that has people, and how many it has."""
    amounts = read_amounts(frame, count, "population")
    if not amounts.any():
        raise InputError(f"Column {count!r} of the population sums to zero.")
    cell_of_row, examples = cross(columns, len(frame))
    counts = np.bincount(cell_of_row, amounts)
    return (examples, counts) if counts.all() else (examples[counts > 0], counts[counts > 0])


def count_respondents(cells: Cells, areas: Areas | None, population: Population) -> np.ndarray:
    """How many respondents each group has; NaN if the survey lacks one of the `by` columns."""
    groups, size = population.groups, len(population.group_counts)
    if groups.keys() <= cells.columns.keys():
        columns, respondents = cells.columns, cells.respondents
    elif all(name in cells.survey or (areas and name in areas.frame) for name in groups):
        own = cells.survey[[name for name in groups if name in cells.survey]]
        known = (own.notna() & own.ne("")).all(axis=1).to_numpy()
        columns = read_columns(cells.survey[known], groups, "survey", areas)
        respondents = cells.answers.counts.sum(axis=1)[known]
    else:
        return np.full(size, np.nan)
    group = find_rows(columns, len(respondents), groups)
    return np.bincount(group + 1, respondents, size + 1)[1:].astype(np.int64)


def _in_declared_order(column: Column, frame: pd.DataFrame) -> Column:
    name = column.levels.name
    if not (column.levels.is_categorical and (dtype := frame[name].dtype).ordered):
        return column
    ranks = dtype.categories.get_indexer(column.levels.values).argsort().argsort()
    return Column(ranks[column.codes], column.levels)
