"""A population table as cells, each in one of the groups that estimates are wanted for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.areas import Areas, read_columns
from mrp_core.model.cells import own_columns, sum_rows
from mrp_core.model.columns import Column, Columns, cross, read_amounts

By = str | Sequence[str] | None
Count = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class PopulationCells:
    columns: Columns
    plausible: np.ndarray
    """`[cell, table]`: one table of counts, or several that successive draws take in turn."""
    group_of_cell: np.ndarray
    groups: Columns

    @cached_property
    def counts(self) -> np.ndarray:
        return self.plausible.mean(axis=1) if self.plausible.shape[1] > 1 else self.plausible[:, 0]

    @cached_property
    def plausible_groups(self) -> np.ndarray:
        """`[group, table]`."""
        return sum_rows(self.plausible, self.group_of_cell, self.group_of_cell.max() + 1)

    @cached_property
    def group_counts(self) -> np.ndarray:
        return self.plausible_groups.mean(axis=1)

    def group_labels(self) -> dict[str, list[Any]]:
        return {name: column.values() for name, column in self.groups.items()}


def by_columns(by: By) -> list[str]:
    return list(dict.fromkeys([by] if isinstance(by, str) else by or []))


def read_population(
    frame: pd.DataFrame, count: Count, by: By, names: Iterable[str], areas: Areas | None
) -> PopulationCells:
    """Sum repeated cells, and leave out the empty ones."""
    by, tables = by_columns(by), by_columns(count)
    if not tables:
        raise InputError("Name the population's column of counts.")
    columns = read_columns(frame, [*by, *names], "population", areas)
    cell_of_row, examples = cross(own_columns(columns, areas), len(frame))
    counts = np.column_stack(
        [np.bincount(cell_of_row, read_amounts(frame, name, "population")) for name in tables]
    )
    if not counts.all():
        examples, counts = examples[occupied := counts.any(axis=1)], counts[occupied]
        for name in by if len(counts) else ():
            if len(empty := np.delete(columns[name].levels.labels, columns[name].codes[examples])):
                raise InputError(
                    f"Column {tables[0]!r} of the population sums to zero for {name} "
                    f"{listed(empty)}, so there is nobody there to estimate."
                )
    if not len(counts):
        raise InputError(f"Column {tables[0]!r} of the population sums to zero.")
    columns = {name: column.take(examples) for name, column in columns.items()}
    ordered = [_in_declared_order(columns[name]) for name in by]
    group_of_cell, firsts = cross(ordered, len(counts))
    groups = {name: columns[name].take(firsts) for name in by}
    return PopulationCells(columns, counts, group_of_cell, groups)


def _in_declared_order(column: Column) -> Column:
    ranks = column.levels.ranks
    return column if ranks is None else Column(ranks[column.codes], column.levels)
