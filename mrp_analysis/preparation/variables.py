"""Where each variable of a model is found in the population and in the survey."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.model.formula import Formula, quote
from mrp_data.files.table import Table, find_name
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import choice_for
from mrp_data.matching.names import find_column, other_name
from mrp_data.matching.population import Population
from mrp_data.matching.suggestions import holds_levels, suggest_column
from mrp_data.meaning.words import is_place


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
    survey: Table,
    population: Population,
    formula: Formula,
    recipe: Recipe,
    timed: Collection[str] = (),
) -> tuple[list[Variable], list[str]]:
    """The variables that a formula and a breakdown use, and the names of those to report by.

    Time, and the predictors that change with it, are `timed`: they are no variables of the cells.
    """
    modelled = [name for name in formula.columns if name not in timed]
    names = {_source(name, survey, population, recipe): name for name in modelled}
    if len(names) < len(modelled):
        twice = [name for name in modelled if name not in names.values()]
        raise InputError(f"The formula has {listed(twice)} twice, under two spellings.")
    wanted = [*list(timed)[:1], population.area] if recipe.by is None else recipe.by
    by = [
        find_name(name, timed) or names.setdefault(_source(name, survey, population, recipe), name)
        for name in wanted
    ]
    by = list(dict.fromkeys(by))
    choices = {
        _source(name, survey, population, recipe): match
        for name, match in recipe.matches.items()
        if not find_name(name, timed)
    }

    def variable(source: str) -> Variable:
        name = names.setdefault(source, source)
        choice = choices.get(source, Match())
        column = survey.column(choice.column) if choice.column else survey.find(name)
        is_number = (
            name in formula.predictors
            and source != population.area
            and population.is_numeric(source)
        )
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
    if population.area not in found and any(source in population.raked for source in found):
        found[population.area] = variable(population.area)
    for each in found.values():
        if (each.in_model or each.source in population.raked) and not (each.column or each.follows):
            raise _no_column(survey, population, each, can_go_without=recipe.formula is None)
    sources = [each.source for each in found.values() if each.name in modelled]
    for each in found.values():
        if each.name in by and not is_told_apart(each.source, sources, population):
            raise InputError(
                f"The model cannot tell the levels of {each.name!r} apart, so estimates for them "
                f"would mislead. Add (1|{quote(each.name)}) to the formula.",
                Remedy("formula", value=f"{formula} + (1|{quote(each.name)})"),
            )
    return list(found.values()), by


def column_for(variable: str, survey: Table, recipe: Recipe) -> str | None:
    """The survey's column for a population's variable: the chosen one, or else its namesake."""
    return choice_for(variable, recipe.matches).column or find_column(survey, variable)


def is_told_apart(variable: str, modelled: Iterable[str], population: Population) -> bool:
    """Whether a model can be reported by a variable. Places may differ by their make-up alone."""
    keys = (population.area, *modelled)
    return is_place(variable) or any(variable == k or population.follows(variable, k) for k in keys)


def _no_column(
    survey: Table, population: Population, variable: Variable, *, can_go_without: bool
) -> InputError:
    source = variable.source
    likely = suggest_column(survey, source, population.levels(source))
    remedies = [Remedy("column", source, value=likely or "")]
    if can_go_without and source == population.area:
        remedies.append(Remedy("use", source))
    return InputError(
        f"{survey.name} has no column for the model's variable {variable.name!r}; it has "
        f"{listed(survey.columns, 8)}. Say which holds it.",
        *remedies,
    )


def _source(name: str, survey: Table, population: Population, recipe: Recipe) -> str:
    """The population's variable for a name, which may be the survey's word for it."""
    variables = population.variables
    matched = (v for v, match in recipe.matches.items() if find_name(name, [match.column or ""]))
    source = find_name(name, variables) or find_name(next(matched, ""), variables)
    if source := source or other_name(name, variables):
        return source
    if column := survey.find(name):
        cells = population.cell_variables()
        if found := [v for v in cells if find_column(survey, v) == column]:
            return found[0]
        alike = [v for v in cells if holds_levels(survey, column, population.levels(v))]
        if len(alike) == 1 and find_column(survey, alike[0]) is None:
            return alike[0]
    message = (
        f"The population ({population.table.name}) has no variable {name!r}, and no table of areas "
        f"or margins adds it; there are {listed(variables, 10)}."
    )
    unfound = [v for v in population.cell_variables() if column and not find_column(survey, v)]
    remedies = [Remedy("column", variable, value=column) for variable in unfound[:3]]
    raise InputError(" ".join([message, *population.notes]), *remedies)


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
