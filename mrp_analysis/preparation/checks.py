"""Stopping where the sample and the population cannot be the same people."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from mrp_analysis.preparation.sample import COUNT, respondents
from mrp_analysis.preparation.variables import Variable
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.estimates.same_people import (
    DOZENS,
    far_from_the_population,
    far_from_the_rest,
    missed_respondents,
)
from mrp_core.model.areas import is_place
from mrp_data.files.labels import as_band, natural_order, tidy
from mrp_data.files.table import Table
from mrp_data.matching.bands import named_levels, span_of
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import choice_for
from mrp_data.matching.levels import relabelled
from mrp_data.matching.names import find_column, is_period, other_name
from mrp_data.matching.places import describes_people
from mrp_data.matching.population import Population


def check_same_people(
    variables: Sequence[Variable], cells: pd.DataFrame, survey: pd.DataFrame, area: str | None
) -> None:
    if area and describes_people(
        area, list(cells[area].cat.categories)
    ):  # a population with no places
        area = None
    for each in (each for each in variables if each.name == area):
        _check_whole(each, cells, survey)
    for each in (each for each in variables if each.in_model and each.name != area):
        if each.is_number and not each.choice.allow_extremes:
            _check_range(each, cells, survey, area)
        if each.column and not is_place(each.source):
            by, known, given = area if area in survey else None, cells, survey
            if not each.is_label:  # only numbers beyond all the respondents' can have been missed
                low, high = survey[each.name].agg(["min", "max"])
                numbers = cells[each.name].mask(cells[each.name].between(low, high), low)
                by, known, given = (
                    None,
                    cells.assign(**{each.name: numbers}),
                    survey.assign(**{each.name: low}),
                )
            people = _by_area(known, cells[COUNT].to_numpy(), by, each.name)
            asked = _by_area(given, respondents(survey), by, each.name)
            _check_sampled(each.source, each.choice, people, asked)
            if each.is_label and not each.choice.allow_gaps:
                _check_populated(each, people, asked)


def check_periods(
    population: Population, matches: Mapping[str, Match], used: Collection[str]
) -> None:
    """The counts of several years are the same people over again."""
    for name in filter(is_period, population.table.columns):
        if (
            name not in used
            and choice_for(name, matches).use
            and not population.follows(name, population.area)
        ):
            *earlier, _ = periods = sorted(population.levels(name), key=natural_order)
            label = (
                span_of(earlier) if len(earlier) > 1 and all(map(as_band, earlier)) else earlier[0]
            )
            raise InputError(
                f"The population has counts for {listed(periods)} in {name!r}. Drop all but one, "
                "or go without that variable to add them up.",
                Remedy("drop", name, label),
                Remedy("use", name),
            )


def check_ages(
    survey: Table, population: Population, matches: Mapping[str, Match], modelled: Collection[str]
) -> None:
    """Children in the population change its make-up, even for a model without age."""
    name = other_name("age", population.variables)
    if name is None or name in modelled or population.follows(name, population.area):
        return
    choice = choice_for(name, matches)
    if not choice.use or not (
        column := survey.find(choice.column or "") or find_column(survey, name)
    ):
        return
    try:
        matching = population.match(survey, column, name, choice)
    except InputError:  # a column that no model uses need not be readable
        return
    if matching.targets and not matching.unmatched:
        sizes = population.by_area(name).sum()
        levels = pd.DataFrame(
            {name: relabelled(pd.Categorical(sizes.index), matching.merged, matching.levels)}
        )
        rows = pd.DataFrame({name: matching.matched()})
        people, asked = (
            _by_area(levels, sizes.to_numpy(), None, name),
            _by_area(rows, np.ones(len(rows)), None, name),
        )
        _check_sampled(name, choice, people, asked)


def _by_area(table: pd.DataFrame, sizes: np.ndarray, area: str | None, name: str) -> pd.Series:
    areas = table[area] if area else pd.Series("the population", table.index)
    return pd.Series(sizes, table.index).groupby([areas, table[name]], observed=True).sum()


def _check_sampled(name: str, choice: Match, people: pd.Series, asked: pd.Series) -> None:
    """Stop at levels with no respondents, where the sampled areas would have given dozens."""
    table, counts = people.unstack(fill_value=0).align(asked.unstack(fill_value=0), fill_value=0)
    expected = pd.Series(missed_respondents(table.to_numpy(), counts.to_numpy()), table.columns)
    expected.index = pd.Index(map(tidy, expected.index))
    expected[named_levels(choice.estimate, list(expected.index), name)] = np.nan

    def run_of(level: str) -> object:
        """Neighbouring empty bands, such as children's ages, are one gap."""
        return None if np.isnan(expected[level]) else bool(as_band(level)) or level

    for key, run in groupby(sorted(expected.index, key=natural_order), run_of):
        if key and (missed := expected[levels := list(run)].sum()) >= DOZENS:
            label = levels[0] if len(levels) == 1 else span_of(levels)
            raise InputError(
                f"The population's {name!r} has {listed(levels)}, where chance would "
                f"have put {missed:,.0f} respondents, but the survey has none. Drop them from the "
                "population if the survey does not cover them, or else have them estimated.",
                Remedy("drop", name, label),
                Remedy("estimate", name, label),
            )


def _check_whole(area: Variable, cells: pd.DataFrame, survey: pd.DataFrame) -> None:
    """Stop at an area that outweighs the rest and has no respondents: it may be the nation."""
    people = _by_area(cells, cells[COUNT].to_numpy(), None, area.name)
    if area.name in survey and len(people) > 4 and people.max() > 0.49 * people.sum():
        asked = _by_area(survey, respondents(survey), None, area.name)
        compared = people.index.isin(asked.index) | (people == people.max())
        if len(asked) > 1:
            _check_sampled(area.source, area.choice, people[compared], asked)


def _check_populated(variable: Variable, people: pd.Series, asked: pd.Series) -> None:
    """Stop at dozens of respondents of a kind that their area is said not to have."""
    strays = asked[~asked.index.isin(people.index)]
    if strays.max() >= DOZENS:
        place, level = strays.idxmax()
        raise InputError(
            f"The survey has {strays.max():,.0f} respondents in {place!r} whose "
            f"{variable.source!r} is {tidy(level)!r}, but the population has nobody like them "
            "there. Add their count, or say that there is truly nobody.",
            Remedy("allow_gaps", variable.source),
        )


def _check_range(
    variable: Variable, cells: pd.DataFrame, survey: pd.DataFrame, area: str | None
) -> None:
    """Stop at a predictor's value that is likely a code for none, or in other units."""
    known, name = cells[variable.name].to_numpy(float), variable.source
    allow = Remedy("allow_extremes", name)
    if len(far := far_from_the_rest(known)):
        rest, key = known[~np.isin(known, far)], variable.follows or area
        places = f" for {listed(cells[key][np.isin(known, far)].unique())}" if key else ""
        raise InputError(
            f"{name!r} is {listed(map(tidy, far))}{places}, and otherwise from {rest.min():g} to "
            f"{rest.max():g}. Mend it if it is a code or in other units, or say that it is right.",
            allow,
        )
    if variable.column is None or variable.is_label:
        return
    given, low, high = survey[variable.name].to_numpy(float), known.min(), known.max()
    if len(far := far_from_the_population(given, known)):
        are_few = len(far) <= 3 and len(far) < len(np.unique(given))
        found = listed(map(tidy, far)) if are_few else f"{far.min():g} to {far.max():g}"
        leave_out = [Remedy("levels", name, tidy(far[0]), None)] if are_few else []
        raise InputError(
            f"The survey's {variable.column!r} has {found}, but the population's {name!r} is from "
            f"{low:g} to {high:g}. Leave out a code for no answer, put both in the same units, or "
            "say that this is right.",
            *leave_out,
            allow,
        )
