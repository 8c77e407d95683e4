"""Joining tables of margins and of areas to a population, by the places that they name."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import is_total
from mrp_data.files.table import Table, find_name
from mrp_data.matching import counts as counting
from mrp_data.matching.choices import Match
from mrp_data.matching.levels import match_levels, relabelled
from mrp_data.matching.margins import COUNT, Margin, check_rows, read_margins
from mrp_data.matching.names import find_column, find_variable, same_labels
from mrp_data.matching.population import Population
from mrp_data.meaning.words import is_period


def add_margins(population: Population, table: Table, matches: Mapping[str, Match]) -> None:
    """Give a population the variables of a table of margins, keeping its joint counts."""
    area = population.area
    key, _, labels, same = find_key(table, population)
    if key != area:
        raise InputError(f"{table.name} has margins by {key!r}, and needs them for each {area!r}.")
    count = table.find(COUNT) or table.find(population.count)
    count = count or counting.count_column(table, labels)
    margins, notes = read_margins(table, count, area, labels, matches)
    population.notes += notes
    if spare := [a for a in labels.categories if a not in same and not is_total(a)]:
        population.notes.append(f"{table.name}: not in the population, so unused: {listed(spare)}.")
    wholes = pd.Series(population.counts).groupby(population.labels(area), observed=True).sum()
    are_own = table.name == population.table.name and sum(m.is_in_people for m in margins) < 2
    if table.name == population.table.name and not are_own:
        sizes = [m.sizes().rename(same.get) for m in margins if m.is_in_people]
        wholes = pd.concat([s[s.index.notna()] for s in sizes], axis=1).max(axis=1)
    for margin in margins:
        known = {name: find_variable(name, population.variables) for name in margin.variables}
        if all(known.values()):
            by = listed(margin.variables)
            population.notes.append(f"{table.name}: its counts by {by} are known already.")
            continue
        counts = margin.counts
        counts[area] = relabelled(counts[area].array, same.get, population.levels(area))
        for name, variable in known.items():
            if variable:
                _share_variable(population, margin, name, variable)
        margin.counts = margin.counts.dropna().reset_index(drop=True)
        sizes = margin.sizes().reindex(population.levels(area), fill_value=0)
        if len(empty := sizes.index[sizes == 0]):
            by = listed(margin.variables)
            raise InputError(f"{table.name} has no margins of {by} for {listed(empty)}.")
        check_rows(margin, None if are_own or not population.has_sizes else wholes, matches)
        for name in (name for name, variable in known.items() if not variable):
            margin.counts[name] = margin.counts[name].cat.remove_unused_categories()
            population.raked[name] = list(margin.counts[name].cat.categories)
        population.margins.append(margin)


def _share_variable(population: Population, margin: Margin, name: str, variable: str) -> None:
    """Put a margin's variable in the terms of the table that already has it."""
    table = Table.from_frame(margin.counts[[name]], margin.file)
    levels = population.levels(variable)
    matching = match_levels(table, name, variable, levels, Match())
    lacking = [level for level in matching.levels if level not in matching.targets.values()]
    if matching.unmatched or lacking or (matching.merge and variable in population.raked):
        raise InputError(
            f"{margin.file} has {listed(matching.unmatched or matching.targets, 8)} in {name!r}, "
            f"but the population has {listed(lacking or levels, 8)}. Give both tables the same "
            "levels, or give the one with finer bands as the cells."
        )
    if matching.left_out:
        unused = listed(matching.left_out)
        population.notes.append(f"{margin.file}: not in the population, so unused: {unused}.")
    margin.counts[name] = matching.matched()
    margin.counts = margin.counts.rename(columns={name: variable})
    if variable not in population.raked:
        margin.shared[variable] = {level: matching.merged(level) for level in levels}


def add_areas(population: Population, table: Table) -> None:
    """Give a population the columns of a table with a row an area, or an area and period."""
    population.notes += table.notes
    key, column, places = _places(table, population)
    new = [c for c in table.columns if c != column and not find_name(c, population.variables)]
    period = next((c for c in table.columns if is_period(c) and c != column), None)
    for name in (c for c in table.columns if c not in (*new, column, period)):
        own = find_name(name, population.cell_variables()[1:])
        if own and table.is_numeric(name) and table.level_count(name) > len(population.levels(own)):
            raise InputError(
                f"{table.name} has {name!r} for whole areas, and the population has it for cells. "
                "Rename the first."
            )

    def changes(name: str) -> bool:
        known = places >= 0
        return not counting.is_constant_within(table.positions(name)[known], places[known])

    if period and key == population.area and changes(period):
        areas = pd.Categorical.from_codes(places, population.levels(key))
        changing = list(filter(changes, new))
        dated = [name for name in changing if name != period and table.is_numeric(name)]
        population.dated.update(dict.fromkeys(dated, (table, period, areas)))
        new = [name for name in new if name not in changing]
        places = np.where(pd.Series(places).duplicated(), -1, places)
    rows = _row_of_each(table, population.levels(key), places)
    population.joined.update(dict.fromkeys(new, (table, key, rows)))


def join(table: Table, population: Population) -> tuple[str, str, np.ndarray]:
    """Find what a table of areas is keyed by: the variable, its column, and each level's row."""
    key, column, places = _places(table, population)
    return key, column, _row_of_each(table, population.levels(key), places)


def _places(table: Table, population: Population) -> tuple[str, str, np.ndarray]:
    """The variable that a table is keyed by, its column, and each row's level or -1."""
    key, column, labels, same = find_key(table, population)
    return key, column, relabelled(labels, same.get, population.levels(key)).codes.astype(int)


def _row_of_each(table: Table, levels: list[str], places: np.ndarray) -> np.ndarray:
    if len(repeated := np.flatnonzero(np.bincount(places + 1)[1:] > 1)):
        names = listed(levels[place] for place in repeated)
        raise InputError(f"{table.name} has more than one row for {names}.")
    rows = np.full(len(levels), -1)
    rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    return rows


def find_key(
    table: Table, population: Population
) -> tuple[str, str, pd.Categorical, dict[str, str]]:
    """The variable and the table's column that name the same places, its rows, and their levels."""
    columns = table.label_columns()
    for key in dict.fromkeys([population.area, *population.table.label_columns()]):
        named = find_column(table, key)
        if key == population.count or not (named or key == population.area):
            continue
        levels = population.levels(key)
        for column in sorted(columns, key=lambda column: column != named):
            labels = population.names_in(table, column, key)
            same = same_labels(list(labels.categories), levels, key)
            most = len(same) > min(len(levels), len(labels.categories)) / 2
            if (same and column == named) or (most and key == population.area):
                return key, column, labels, same
    examples = listed(population.levels(population.area), 3)
    raise InputError(f"No column of {table.name} names the population's areas, such as {examples}.")
