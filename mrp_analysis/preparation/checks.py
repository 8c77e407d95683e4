"""Stopping where the sample and the population cannot be the same people."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np
import pandas as pd

from mrp_analysis.preparation.sample import respondents
from mrp_analysis.preparation.variables import Variable, column_for
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.model.columns import Levels, read_column
from mrp_core.model.formula import quote
from mrp_data.files.labels import as_band, natural_order, tidy
from mrp_data.files.table import Table
from mrp_data.matching.bands import SEVERAL, named_levels, span_of
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import choice_for
from mrp_data.matching.level_counts import DOZENS, LevelCounts, Rows, count_levels
from mrp_data.matching.levels import relabelled
from mrp_data.matching.margins import COUNT
from mrp_data.matching.names import find_column, other_name
from mrp_data.matching.places import describes_people
from mrp_data.matching.population import Population
from mrp_data.matching.suggestions import unnamed_column
from mrp_data.meaning.periods import order_of
from mrp_data.meaning.strays import far_from_the_population, far_from_the_rest
from mrp_data.meaning.words import is_period, is_place, is_time

_HANDFUL = 5  # respondents, of whom chance leaves none less than once in a hundred times
_MOST = 0.7  # of the other areas' people; some areas may lie in no region
_DATED = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_COHORT = re.compile(r"(?i)birth|born|cohort|yob|geburt|naissance")
_EDITION = re.compile(
    r"(?i)variant|scenario|projection|vintage|^(units?|uom|(units? of )?measure|series|statistics?"
    r"|indicator|source|census|edition)$"
)


def check_order(variable: Variable, levels: list[str], population: Population) -> None:
    """A walk must not take the alphabet's order for that of its levels."""
    source = variable.source
    if source not in population.raked and population.source(source)[0].labels(source).ordered:
        return
    with suppress(InputError):
        path = order_of(Levels(source, "population", levels))
        if path.is_numeric or path.steps == levels:
            return
    raise InputError(
        f"A walk over {variable.name!r} needs the order of {listed(levels, 12)}. Give them as "
        f"numbers or as bands such as 18-29, or use (1|{quote(variable.name)})."
    )


def check_same_people(
    variables: Sequence[Variable], cells: pd.DataFrame, survey: pd.DataFrame, area: str | None
) -> None:
    if area and describes_people(area, list(cells[area].cat.categories)):
        area = None  # a population with no places
    by = area if area in survey and survey[area].notna().all() else None
    for each in variables:
        if each.name == area:
            _check_whole(each, cells, survey)
        if each.name == area or not each.in_model:
            continue
        if each.is_number and not each.choice.allow_extremes:
            _check_range(each, cells, survey, area)
        if not each.column or is_place(each.source):
            continue
        if each.is_label:
            counts = _count(each.name, by, cells, survey)
        else:  # only numbers beyond all the respondents' can have been missed
            low, high = survey[each.name].agg(["min", "max"])
            numbers = cells[each.name].mask(cells[each.name].between(low, high), low)
            known, given = cells.assign(**{each.name: numbers}), survey.assign(**{each.name: low})
            counts = _count(each.name, None, known, given)
        _check_sampled(each.source, each.choice, counts)
        if each.is_label and not each.choice.allow_gaps:
            _check_populated(each, counts)


def check_repeats(
    survey: Table, population: Population, matches: Mapping[str, Match], used: Collection[str]
) -> None:
    """The counts of several years, units or projections are the same people over again."""
    splitting = [name for name in population.cell_variables() if not survey.find(name)]
    for name in population.table.columns:
        if (
            name not in used
            and (is_period(name) or (name in splitting and _repeats_people(name, population)))
            and choice_for(name, matches).use
            and not population.follows(name, population.area)
        ):
            *earlier, _ = periods = sorted(population.levels(name), key=natural_order)
            label = (
                span_of(earlier)
                if all(map(as_band, earlier)) and earlier[1:]
                else SEVERAL.join(earlier)
            )
            raise InputError(
                f"The population has counts for {listed(periods)} in {name!r}. Drop all but one, "
                "or go without that variable to add them up.",
                Remedy("drop", name, label),
                Remedy("use", name),
            )


def _repeats_people(name: str, population: Population) -> bool:
    if name == population.area or is_place(name) or _COHORT.search(name):
        return False
    are_years = all(_DATED.search(level) for level in population.levels(name))
    return are_years or is_time(name) or bool(_EDITION.search(name))


def check_unused(survey: Table, population: Population, recipe: Recipe, asked: str) -> list[str]:
    """Notes on the population's variables that the default model found no column for.

    It stops if the survey seems to hold one under another name.
    """
    names = [name for name in population.cell_variables() if choice_for(name, recipe.matches).use]
    columns = {name: column_for(name, survey, recipe) for name in names}
    lacking = [
        name for name in names if not (columns[name] or name == population.area or is_time(name))
    ]
    for name in lacking:
        if likely := unnamed_column(
            survey, name, population.levels(name), [asked, *columns.values()]
        ):
            raise InputError(
                f"{survey.name} has no column for the population's {name!r}, but {likely!r} looks "
                "like it. Match them, or go without that variable.",
                Remedy("column", name, value=likely),
                Remedy("use", name),
            )
    note = f"The survey has no column for {listed(lacking, 12)}, so nothing adjusts for that."
    return [note] if lacking else []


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
        levels = relabelled(pd.Categorical(sizes.index), matching.merged, matching.levels)
        cells = pd.DataFrame({name: levels, COUNT: sizes.to_numpy()}).dropna()
        rows = pd.DataFrame({name: matching.matched()}).dropna()
        _check_sampled(name, choice, _count(name, None, cells, rows))


def _count(name: str, area: str | None, cells: pd.DataFrame, survey: pd.DataFrame) -> LevelCounts:
    def rows(table: pd.DataFrame, sizes: np.ndarray) -> Rows:
        return {key: read_column(table, key, "table") for key in (area, name) if key}, sizes

    people, asked = rows(cells, cells[COUNT].to_numpy()), rows(survey, respondents(survey))
    return count_levels(name, area, people, asked)


def _check_sampled(name: str, choice: Match, counts: LevelCounts) -> None:
    """Stop at levels with no respondents, where the sampled areas would have given dozens."""
    if not (expected := counts.missed()):
        return
    for level in named_levels(choice.estimate, counts.levels, name):
        expected.pop(level, None)

    def run_of(level: str) -> object:
        """Neighbouring empty bands, such as children's ages, are one gap."""
        return level in expected and (bool(as_band(level)) or level)

    for key, run in groupby(sorted(counts.levels, key=natural_order), run_of):
        levels = list(run)
        if key and (missed := sum(expected[level] for level in levels)) >= DOZENS:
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
    if area.name not in survey:
        return
    counts = _count(area.name, None, cells, survey.dropna(subset=area.name))
    people, asked = counts.people, counts.asked
    if people.size > 4 and people.max() > 0.49 * people.sum() and (asked > 0).sum() > 1:
        compared = people * ((asked > 0) | (people == people.max()))
        _check_sampled(area.source, area.choice, counts._replace(people=compared))
    _check_layer(area, np.array(counts.levels), people.ravel(), asked.ravel())


def _check_layer(area: Variable, levels: np.ndarray, people: np.ndarray, asked: np.ndarray) -> None:
    """Stop at a few areas that nobody is from, and that rival all the rest, as regions would."""
    expected = people * asked.sum() / (people[asked > 0].sum() or 1)
    is_missed = (asked == 0) & (expected >= _HANDFUL)
    is_missed &= ~np.isin(levels, named_levels(area.choice.estimate, list(levels), area.source))
    are_few = 2 <= is_missed.sum() <= (asked > 0).sum() / 2
    if are_few and people[is_missed].sum() > _MOST * people[~is_missed].sum():
        label = SEVERAL.join(levels[is_missed])
        raise InputError(
            f"The population's {area.source!r} has {listed(levels[is_missed])}, with "
            f"{people[is_missed].sum() / people.sum():.0%} of its people and no respondents. Drop "
            "them if they are totals of other areas, or else have them estimated.",
            Remedy("drop", area.source, label),
            Remedy("estimate", area.source, label),
        )


def _check_populated(variable: Variable, counts: LevelCounts) -> None:
    """Stop at dozens of respondents of a kind that their area is said not to have."""
    strays = counts.asked * (counts.people == 0)
    if strays.max() >= DOZENS:
        place, level = np.unravel_index(strays.argmax(), strays.shape)
        raise InputError(
            f"The survey has {strays.max():,.0f} respondents in {counts.areas[place]!r} whose "
            f"{variable.source!r} is {counts.levels[level]!r}, but the population has nobody like "
            "them there. Add their count, or say that there is truly nobody.",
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
