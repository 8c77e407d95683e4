"""The default model for a survey and a population, as a list of terms that can be ticked."""

import re
from collections.abc import Iterable
from contextlib import suppress

from mrp_analysis.preparation.amounts import is_continuous
from mrp_analysis.preparation.time import find_time, time_term
from mrp_analysis.preparation.variables import column_for, is_told_apart
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy
from mrp_core.model.formula import Formula, parse_formula, quote
from mrp_data.files.labels import label_key
from mrp_data.files.table import Table, find_name
from mrp_data.geography.states import postal_code
from mrp_data.matching.counts import choice_for
from mrp_data.matching.names import are_states, find_column, find_variable, is_name_for
from mrp_data.matching.population import Population
from mrp_data.meaning.words import is_code, is_place, is_time

_MOST_STATES = 40


def choose_formula(survey: Table, population: Population, recipe: Recipe) -> Formula:
    """The user's terms or else the default ones, with the question's column on the left."""
    if not (
        name := recipe.question.column
        or (recipe.formula and parse_formula(recipe.formula).response)
    ):
        raise InputError("Say which column is the question.", Remedy("formula"))
    terms = split_terms(recipe.formula or "") or default_terms(survey, population, recipe)
    if not terms:
        raise InputError(f"{survey.name} has none of the population's variables: match them first.")
    return parse_formula(join_terms(survey.column(name), terms))


def default_terms(survey: Table, population: Population, recipe: Recipe) -> list[str]:
    """The areas' predictors, an intercept for each variable shared or reported by, and a trend."""
    numeric, groupings = describing_areas(population)
    weights = recipe.election and recipe.election.seat_weights
    numeric = [name for name in numeric if not find_name(name, [weights or ""])]
    variables, area = shared_variables(survey, population, recipe), population.area
    by = (area,) if recipe.by is None else recipe.by
    if period := find_time(survey, recipe):
        numeric += population.dated
        variables = [name for name in variables if not is_time(name)]
        by = tuple(name for name in by if not (is_time(name) or survey.find(name) == period))
    if not (uses_area := choice_for(area, recipe.matches).use):
        numeric, groupings = [], [name for name in groupings if find_column(survey, name)]
    for name in by:
        source = find_variable(name, population.variables)
        if source and not is_told_apart(source, variables, population):
            variables.append(source)
        elif (
            source
            and uses_area
            and not {source, area} & {*variables}
            and not find_column(survey, source)
        ):
            variables.insert(0, area)  # estimates for places need respondents' places
    sources = (find_variable(name, variables) for name in by)
    crossed = [quote(name) for name in dict.fromkeys(sources) if name and name != area]
    crossing = [f"(1|{':'.join(crossed)})"] if len(crossed) > 1 else []
    # Several predictors share one learned scale, so that a useless one does no harm.
    terms = list(map(quote, numeric))
    terms = [f"pooled({', '.join(terms)})"] if len(terms) > 1 else terms
    amounts = [v for v in variables if not find_name(v, by) and _is_amount(v, survey, population)]
    levelled = [name for name in [*variables, *groupings] if name not in amounts]
    terms += [*map(quote, amounts), *(f"(1|{quote(name)})" for name in levelled), *crossing]
    if (is_spatial := recipe.spatial) is None:
        # Neighbours cut error by a tenth where no predictor describes the states, and else little.
        is_bare = not (numeric or recipe.files.outlines) and _are_most_states(population)
        is_spatial = is_bare or bool(recipe.files.neighbours)
    if is_spatial and area in variables:
        terms.append(f"spatial({quote(area)})")
    if period:
        time = time_term(survey, period, recipe)
        terms += [f"walk({time})", *([f"walk({time}, {quote(area)})"] if area in variables else [])]
    return terms


def _is_amount(name: str, survey: Table, population: Population) -> bool:
    """Whether a cell variable has too many numbers for an effect of each. Ages may bend."""
    if name == population.area or is_place(name) or is_code(name) or is_name_for(name, "age"):
        return False
    column = find_column(survey, name)
    is_many = population.is_numeric(name) and is_continuous(population.source(name)[0], name)
    return bool(is_many and column and is_continuous(survey, column))


def _are_most_states(population: Population) -> bool:
    areas = population.levels(population.area)
    codes = {postal_code(label_key(area)) for area in areas} - {None}
    return len(areas) == len(codes) >= _MOST_STATES and are_states(areas, population.area)


def shared_variables(survey: Table, population: Population, recipe: Recipe) -> list[str]:
    """The population's cell variables that are found in the survey."""
    used = (name for name in population.cell_variables() if choice_for(name, recipe.matches).use)
    asked = survey.find(recipe.question.column or "")
    return [name for name in used if column_for(name, survey, recipe) not in (None, asked)]


def describing_areas(population: Population) -> tuple[list[str], list[str]]:
    """The numeric predictors of areas, and the groupings of them, such as regions."""
    numeric, groupings = [], []
    areas = len(population.levels(population.area))
    for name in population.area_predictors():
        is_label = is_code(name) or name in population.within.values()
        if population.is_numeric(name) and not is_label:
            numeric.append(name)
        elif len(population.levels(name)) < areas:  # and so not just another name for the area
            groupings.append(name)
    return numeric, groupings


def term_columns(*terms: str) -> set[str]:
    """The columns that terms use. One that cannot be read has none: the fit reports it."""
    columns: set[str] = set()
    for term in terms:
        with suppress(InputError):
            columns.update(parse_formula(f"`(answer)` ~ {term}").columns)
    return columns


def join_terms(response: str, terms: Iterable[str]) -> str:
    return f"{quote(response)} ~ {' + '.join(terms) or '1'}"


def split_terms(formula: str) -> list[str]:
    """The right side's terms as they were typed."""
    terms, depth, is_right_side = [""], 0, False
    for token in re.findall(r"`[^`]*`|.", formula, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token == "+" and not depth:
            terms.append("")
        elif is_right_side:
            terms[-1] += token
        is_right_side |= token == "~"
    return [term.strip() for term in terms if term.strip()]
