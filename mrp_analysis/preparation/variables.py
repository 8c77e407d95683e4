"""Where each variable of a model is found in the population and in the survey."""

from dataclasses import dataclass, replace

from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.model.formula import Formula
from mrp_data.files.table import Table, find_name
from mrp_data.matching.choices import Match
from mrp_data.matching.levels import find_column, other_name
from mrp_data.matching.population import Population


@dataclass(frozen=True)
class Variable:
    name: str  # as the formula or `by` spells it
    source: str  # as the population does
    column: str | None  # as the survey does
    choice: Match
    in_model: bool
    is_number: bool  # it enters the model as a number
    is_label: bool  # it is matched level by level
    follows: str | None = None  # the variable whose level gives its value, as state gives region


def find_variables(
    survey: Table, population: Population, formula: Formula, recipe: Recipe
) -> tuple[list[Variable], list[str]]:
    """The variables that a formula and a breakdown use, and the names of those to report by."""
    modelled = formula.columns
    names = {_source(name, population, recipe): name for name in modelled}
    if len(names) < len(modelled):
        twice = [name for name in modelled if name not in names.values()]
        raise InputError(f"The formula has {listed(twice)} twice, under two spellings.")
    wanted = [population.area] if recipe.by is None else recipe.by
    by = list(dict.fromkeys(names.setdefault(_source(n, population, recipe), n) for n in wanted))
    terms = (*formula.fixed, *formula.pooled, *formula.indices, *(v.slope for v in formula.varying))
    linear = {name for term in terms for name in term}

    def variable(source: str) -> Variable:
        name = names.setdefault(source, source)
        chosen = find_name(source, recipe.matches) or find_name(name, recipe.matches)
        choice = recipe.matches[chosen] if chosen else Match()
        column = survey.column(choice.column) if choice.column else survey.find(name)
        is_number = name in linear and source != population.area and population.is_numeric(source)
        # Matching 0 and 1 as labels catches a survey that codes them 1 and 2.
        is_label = not is_number or name in (*by, *formula.groups)
        is_label = is_label or population.source(source)[0].level_count(source) <= 2
        column = column or find_column(survey, source)
        return Variable(name, source, column, choice, name in modelled, is_number, is_label)

    found = {source: variable(source) for source in list(names)}
    for each in list(found.values()):
        if key := _key(each, found, population):
            found[each.source] = replace(each, column=None, follows=names.setdefault(key, key))
            known = found.get(key) or variable(key)
            found[key] = replace(known, in_model=known.in_model or each.in_model)
    if population.area not in found and any(source in population.margins for source in found):
        found[population.area] = variable(population.area)
    for each in found.values():
        if each.column == formula.response:
            raise InputError(f"{each.name!r} cannot be both the question and a cell variable.")
        if (each.in_model or each.source in population.margins) and not (
            each.column or each.follows
        ):
            raise InputError(
                f"{survey.name} has no column for the model's variable {each.name!r}; it has "
                f"{listed(survey.columns, 8)}. Say which holds it.",
                Remedy("column", each.source),
            )
    for name in recipe.matches:
        _source(name, population, recipe)  # a mistyped name must not pass unnoticed
    return list(found.values()), by


def _source(name: str, population: Population, recipe: Recipe) -> str:
    """The population's variable for a name, which may be the survey's word for it."""
    variables = population.variables
    matched = (v for v, match in recipe.matches.items() if find_name(name, [match.column or ""]))
    source = find_name(name, variables) or find_name(next(matched, ""), variables)
    if source := source or other_name(name, variables):
        return source
    message = (
        f"The population ({population.table.name}) has no variable {name!r}, and no table of areas "
        f"or margins adds it; there are {listed(variables, 10)}."
    )
    raise InputError(" ".join([message, *population.notes]))


def _key(variable: Variable, others: dict[str, Variable], population: Population) -> str | None:
    """The population variable that fixes this one's value, if it is not to come from the survey."""
    if variable.source in population.joined:
        key = population.joined[variable.source][1]
        if key in others and others[key].column:
            return key
        # A state's predictor can reach a survey of counties that has no column for state.
        is_finer = population.area in others and population.follows(key, population.area)
        return population.area if is_finer else key
    if variable.column and not variable.is_number:
        return None
    keys = [source for source, other in others.items() if other.column and not other.is_number]
    keys = [key for key in keys if not variable.column or key == population.area]
    keys = sorted(keys, key=lambda key: key != population.area)
    return next((key for key in keys if population.follows(variable.source, key)), None)
