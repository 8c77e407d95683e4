"""All that is known of the population: its cells, its areas' margins and its areas' predictors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import as_number, is_total
from mrp_data.files.limits import check_limit
from mrp_data.files.table import Table, find_name
from mrp_data.matching.counts import area_sizes, count_column, counted_rows, margin_tables
from mrp_data.matching.levels import find_column, other_name, same_labels

_NOT_PLACES = ("age", "sex", "race", "education", "variable", "level")
_AREA_NAME = re.compile(
    r"state|county|fips|area|district|region|province|constituency|municip|canton|ward|^cd$"
)


@dataclass(eq=False)
class Population:
    table: Table  # the cells; with margins alone, a row an area
    rows: np.ndarray  # the rows of `table` that are cells, and not totals
    counts: np.ndarray
    count: str
    area: str
    notes: list[str]
    margins: dict[str, pd.DataFrame] = field(default_factory=dict)  # areas x levels, as shares
    # column of an area table -> that table, the variable it is keyed by, each level's row in it
    joined: dict[str, tuple[Table, str, np.ndarray]] = field(default_factory=dict)
    _labels: dict[str, pd.Categorical] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        own = [column for column in self.table.columns if column != self.count]
        return list(dict.fromkeys([*own, *self.margins, *self.joined]))

    def source(self, variable: str) -> tuple[Table, np.ndarray]:
        """The table that holds a variable, and each cell's row in it: -1 for none."""
        if variable not in self.joined:
            return self.table, self.rows
        table, key, rows = self.joined[variable]
        return table, np.append(rows, -1)[self.labels(key).codes]

    def labels(self, variable: str) -> pd.Categorical:
        if variable not in self._labels:
            table, rows = self.source(variable)
            labels = table.labels(variable).take(rows, allow_fill=True)
            self._labels[variable] = labels.remove_unused_categories().as_unordered()
        return self._labels[variable]

    def numbers(self, variable: str) -> np.ndarray:
        table, rows = self.source(variable)
        return np.append(table.numbers(variable), np.nan)[rows]

    def values(self, variable: str, *, as_numbers: bool) -> Any:
        """A variable that is to be used, and so must have a value in every cell."""
        values = self.numbers(variable) if as_numbers else self.labels(variable)
        if (blank := pd.isna(values)).any():
            table, key = self.joined.get(variable, (self.table, self.area))[:2]
            areas = listed(self.labels(key)[blank].dropna().unique())
            where = f"for {areas}" if key != variable else f"in {blank.sum():,} of its rows"
            raise InputError(f"{table.name} has no value of {variable!r} {where}.")
        return values

    def levels(self, variable: str) -> list[str]:
        if variable in self.margins:
            return list(self.margins[variable].columns)
        return list(self.labels(variable).categories)

    def is_numeric(self, variable: str) -> bool:
        return variable not in self.margins and self.source(variable)[0].is_numeric(variable)

    def follows(self, variable: str, key: str) -> bool:
        """Whether a variable has one value for each level of another, as region has for state."""
        if variable == key or variable in self.margins or key in self.margins:
            return False
        table, rows = self.source(variable)
        groups, values = self.labels(key).codes, np.append(table.positions(variable), -1)[rows]
        example = np.zeros(groups.max() + 2, dtype=int)
        example[groups] = values
        return bool((example[groups] == values).all())

    def area_predictors(self) -> list[str]:
        """The variables that describe whole areas, and differ between them."""
        return [v for v in self._varying() if self.follows(v, self.area)]

    def cell_variables(self) -> list[str]:
        """The area, and the variables that split it into cells."""
        labelled = {*self.table.label_columns(), *self.margins}
        splitting = (v for v in self._varying() if v in labelled and not self.follows(v, self.area))
        return list(dict.fromkeys([self.area, *splitting]))

    def _varying(self) -> list[str]:
        return [
            v for v in self.variables if v in self.margins or self.source(v)[0].level_count(v) > 1
        ]


def read_population(
    cells: Table | None,
    margins: Table | None = None,
    areas: Sequence[Table] = (),
    *,
    count: str | None = None,
    area: str | None = None,
    by: Sequence[str] = (),
) -> Population:
    """Check a table of cells, a table of margins or both, and join tables of area predictors."""
    if (table := cells or margins) is None:
        raise InputError("Give a population or margins.", Remedy("population"), Remedy("margins"))
    check_limit(table.name, table.rows, "cells")
    count = count_column(table, count)
    area = area_column(table, count, area, by)
    table = cells or area_sizes(table, count, area)
    rows, counts, notes = counted_rows(table, count)
    population = Population(table, rows, counts, count, area, notes)
    if margins is not None:
        _add_margins(population, margins, margins.find(count))
    for table in areas:
        key, column, rows = join(table, population)
        new = [c for c in table.columns if c != column and not find_name(c, population.variables)]
        population.joined.update(dict.fromkeys(new, (table, key, rows)))
        population.notes += table.notes
    return population


def is_place(name: str) -> bool:
    return bool(_AREA_NAME.search(name.lower()))


def area_column(table: Table, count: str, name: str | None = None, by: Sequence[str] = ()) -> str:
    """The named column, or else the finest one that is most like a place."""
    if name:
        return find_column(table, name) or table.column(name)
    columns = [column for column in table.label_columns() if column != count]
    if not columns:
        raise InputError(f"{table.name} has only counts: it needs a column of areas or groups.")

    def likelihood(column: str) -> tuple[int, ...]:
        labels = table.labels(column).categories
        numbers = [number for number in map(as_number, labels) if number is not None]
        is_label = len(labels) > 0 and not any(number % 1 for number in numbers)
        is_other = any(other_name(word, [column]) for word in _NOT_PLACES)
        hints = not is_other, find_name(column, by) is not None, not numbers
        return is_label, *((2, 0, 0) if is_place(column) else hints), len(labels)

    return max(columns, key=likelihood)


def join(table: Table, population: Population) -> tuple[str, str, np.ndarray]:
    """Find what a table of areas is keyed by: the variable, its column, and each level's row."""
    key, column, same = find_key(table, population)
    labels, levels = table.labels(column), pd.Index(population.levels(key))
    places = np.append(levels.get_indexer(labels.categories.map(same.get)), -1)[labels.codes]
    if len(repeated := np.flatnonzero(np.bincount(places + 1)[1:] > 1)):
        raise InputError(f"{table.name} has more than one row for {listed(levels[repeated])}.")
    rows = np.full(len(levels), -1)
    rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    return key, column, rows


def find_key(table: Table, population: Population) -> tuple[str, str, dict[str, str]]:
    """The population variable and the table's column that name the same places, label by label."""
    columns = table.label_columns()
    for key in dict.fromkeys([population.area, *population.table.label_columns()]):
        named = find_column(table, key)
        if key == population.count or not (named or key == population.area):
            continue
        levels = population.levels(key)
        for column in sorted(columns, key=lambda column: column != named):
            same = same_labels(list(table.labels(column).categories), levels, key)
            most = len(same) > min(len(levels), table.level_count(column)) / 2
            if (same and column == named) or (most and key == population.area):
                return key, column, same
    examples = listed(population.levels(population.area), 3)
    raise InputError(f"No column of {table.name} names the population's areas, such as {examples}.")


def _add_margins(population: Population, table: Table, count: str | None) -> None:
    key, column, same = find_key(table, population)
    if key != population.area:
        raise InputError(
            f"{table.name} has margins by {key!r}, but the area is {population.area!r}."
        )
    margins, notes = margin_tables(table, count_column(table, count), column)
    population.notes += notes
    if spare := [a for a in table.labels(column).categories if a not in same and not is_total(a)]:
        population.notes.append(f"{table.name}: not in the population, so unused: {listed(spare)}.")
    for name, margin in margins.items():
        if find_name(name, population.variables):
            population.notes.append(f"{table.name}: {name!r} is unused, as the cells have it.")
            continue
        margin = margin.groupby(same.get).sum().reindex(population.levels(key), fill_value=0)
        if len(empty := margin.index[margin.sum(axis=1) == 0]):
            raise InputError(f"{table.name} has no margins of {name!r} for {listed(empty)}.")
        population.margins[name] = margin.div(margin.sum(axis=1), axis=0)
