"""Putting a population together from tables of cells, of margins and of areas."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.limits import check_limit
from mrp_data.files.table import Table
from mrp_data.matching import counts as counting
from mrp_data.matching.bands import named_levels
from mrp_data.matching.choices import Match
from mrp_data.matching.joins import add_areas, add_margins
from mrp_data.matching.margins import COUNT, area_sizes, read_margins
from mrp_data.matching.names import find_column, find_variable
from mrp_data.matching.places import area_column, outer_place, qualified
from mrp_data.matching.population import Population
from mrp_data.matching.wide import unfold
from mrp_data.meaning.words import is_place


def read_population(
    cells: Table | None,
    margins: Sequence[Table] = (),
    areas: Sequence[Table] = (),
    *,
    count: str | None = None,
    area: str | None = None,
    by: Sequence[str] = (),
    matches: Mapping[str, Match] | None = None,
) -> Population:
    """Check a table of cells, tables of margins or both, and join tables of area predictors."""
    if cells is None and not margins:
        raise InputError("Give a population or margins.", Remedy("population"), Remedy("margins"))
    matches = matches or {}
    if cells and count == counting.ONE_EACH and not cells.find(count):
        cells = cells.with_column(count, np.ones(cells.rows, int))
    (table, blocks), *later = [_as_long(t, count) for t in filter(None, (cells, *margins))]
    tables = [each for each, _ in later]
    count = table.column(count) if count else None
    area = area_column(table, [count] if count else counting.count_like(table), area, by)
    if count is None:
        count = COUNT if blocks else counting.count_column(table, table.labels(area))
    if cells is None or blocks > 1 or (table.find("variable") and table.find("level")):
        population = _areas_of_margins(table, count, area, matches)
        tables.insert(0, table)
    else:
        population = _cells(table, count, area, matches)
    for each in tables:
        add_margins(population, each, matches)
    for each in areas:
        add_areas(population, each)
    if not population.has_sizes:
        _scale_by_sizes(population)
    _check_drops(population, matches, [table, *tables])
    population.notes = list(dict.fromkeys(population.notes))
    return population


def _as_long(table: Table, count: str | None) -> tuple[Table, int]:
    check_limit(table.name, table.rows, "cells")
    return (table, 0) if count and table.find(count) else unfold(table)


def _whole_keys(table: Table, count: str, area: str) -> tuple[dict[str, str], pd.Categorical]:
    """The kinds of place whose names repeat in larger ones, and each row's area."""
    measures = {count, *counting.count_like(table)}
    names = [name for name in table.label_columns() if name not in measures]
    columns = pd.DataFrame({name: table.labels(name) for name in dict.fromkeys([*names, area])})
    places = [
        name for name in columns if name == area or (is_place(name) and not table.is_numeric(name))
    ]
    within = {name: outer for name in places if (outer := outer_place(name, columns))}
    within = {name: outer for name, outer in within.items() if within.get(outer) != name}

    def whole(name: str) -> pd.Categorical:
        labels = table.labels(name)
        return qualified(labels, whole(within[name])) if name in within else labels

    return within, whole(area)


def _cells(table: Table, count: str, area: str, matches: Mapping[str, Match]) -> Population:
    within, areas = _whole_keys(table, count, area)
    if areas.isna().sum() > areas.value_counts().max():  # too many to be a total's rows
        raise InputError(f"{table.name} has no value of {area!r} in {areas.isna().sum():,} rows.")
    counts = table.numbers(count, are_counts=True)
    names = counting.variable_columns(table, count, areas)
    names += [name for name in table.columns if counting.choice_for(name, matches).drop]
    columns = pd.DataFrame({name: table.labels(name) for name in (area, *names)})
    columns[area] = areas
    rows, notes = counting.counted_rows(table.name, columns, counts, matches)
    if count == counting.ONE_EACH and (counts == 1).all():
        notes.append(f"{table.name}: each row counts as one.")
    elif sum(map(table.is_numeric, table.columns)) > 1 and count != COUNT:
        notes.append(f"{table.name}: the counts are in {count!r}.")
    codes = areas.codes.astype(int)[rows] + 1
    is_empty = (np.bincount(codes, counts[rows]) == 0)[codes]
    if is_empty.all():
        raise InputError(f"{table.name}: the counts in {count!r} sum to zero.")
    if len(empty := areas[rows[is_empty]].dropna().unique()):
        notes.append(f"{table.name}: the counts of {listed(empty)} sum to zero, so it is left out.")
    rows = rows[~is_empty]
    population = Population(
        table, rows, counts[rows], count, area, table.notes + notes, within, list(empty)
    )
    are_shares = counting.are_shares(count, counts[rows], areas.codes[rows])
    population.has_sizes = not are_shares or len(set(codes)) == 1
    population.measures = [c for c in counting.count_like(table) if not population.follows(c, area)]
    return population


def _areas_of_margins(
    table: Table, count: str, area: str, matches: Mapping[str, Match]
) -> Population:
    """One cell an area, with what the table says of whole areas, for the margins to split."""
    _, areas = _whole_keys(table, count, area)
    margins, _ = read_margins(table, count, area, areas, matches)
    sizes = area_sizes(margins)
    firsts = pd.Series(np.arange(table.rows)).groupby(areas, observed=True).min().rename(str)
    names = [
        name
        for name in table.label_columns()
        if counting.is_constant_within(table.positions(name), areas.codes)
        and not any(name in margin.variables for margin in margins)
        and name.lower() not in ("variable", "level")
    ]
    rows = firsts[sizes.index].to_numpy()
    frame = pd.DataFrame({name: table.labels(name)[rows] for name in names})
    frame[count] = sizes.to_numpy()
    population = _cells(Table.from_frame(frame, table.name), count, area, matches)
    population.has_sizes = True
    return population


def _scale_by_sizes(population: Population) -> None:
    """Turn shares of each area into people, if one column plainly gives the areas' sizes."""
    sizes = [
        name
        for name in population.variables
        if counting.has_only(name, counting.PEOPLE_WORDS)
        and population.is_numeric(name)
        and population.follows(name, population.area)
    ]
    if len(sizes) != 1:
        population.notes.append(
            f"{population.table.name} has only shares of each area, so areas cannot be added up."
        )
        return
    shares = pd.Series(population.counts)
    shares /= shares.groupby(population.labels(population.area).codes).transform("sum")
    population.counts = shares.to_numpy() * population.values(sizes[0], as_numbers=True)
    population.has_sizes = True
    population.measures += sizes
    population.notes.append(f"{population.count!r} is read as a share of {sizes[0]!r}.")


def _check_drops(population: Population, matches: Mapping[str, Match], tables: list[Table]) -> None:
    """A mistyped level must not pass for one that was dropped."""
    for variable, choice in matches.items():
        name = find_variable(variable, population.variables)
        if name is None or name in population.within:
            continue
        absent = list(choice.drop)
        for table in tables:
            if absent and (column := find_column(table, variable) or table.find("level")):
                levels = list(table.labels(column).categories)
                absent = [level for level in absent if not named_levels([level], levels, variable)]
        if absent:
            raise InputError(f"The population's {name!r} has no level {listed(absent)} to drop.")
