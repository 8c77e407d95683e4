"""From a survey, a population and a recipe to the three tidy tables that a fit takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mrp_analysis.preparation.sample import (
    COUNT,
    WEIGHT,
    Sample,
    add_answers,
    add_variables,
    add_weights,
    relabelled,
    respondents,
)
from mrp_analysis.preparation.terms import default_terms, join_terms, split_terms
from mrp_analysis.preparation.variables import Variable, find_variables
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, listed
from mrp_core.model.formula import parse_formula
from mrp_data.files.labels import as_number
from mrp_data.files.table import Table
from mrp_data.matching.levels import Matching
from mrp_data.matching.population import Population, is_place
from mrp_data.matching.raking import add_margins


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe  # with every default filled in
    survey: pd.DataFrame  # the rows that are kept, in the population's labels
    population: pd.DataFrame
    areas: pd.DataFrame | None
    groups: list[str]  # the labelled columns of `population`
    area: str | None  # the one of them that is a place
    raked: list[str]  # those of them that come from margins
    rows: int  # in the survey file
    left_out: dict[str, int]  # reason -> rows
    notes: list[str]

    def left_out_table(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.left_out.items()), columns=["reason", "rows"])

    def balance(self) -> pd.DataFrame:
        """Each level's share of the sample, of the weighted sample and of the population."""
        sizes = {"sample": pd.Series(respondents(self.survey))}
        if WEIGHT in self.survey:
            sizes["weighted"] = sizes["sample"] * self.survey[WEIGHT]
        tables = {}
        for name in filter(self.survey.__contains__, self.groups):
            sums = pd.DataFrame(sizes).groupby(self.survey[name], observed=False).sum()
            sums["population"] = self.population.groupby(name, observed=False)[COUNT].sum()
            shares = (sums / sums.sum()).assign(respondents=sums["sample"].astype(int))
            tables[name] = shares.set_axis(shares.index.astype(str))
        if not tables:
            return pd.DataFrame(columns=["variable", "level", "sample", "population"])
        return pd.concat(tables, names=["variable", "level"]).reset_index()


def prepare(survey: Table, population: Population, recipe: Recipe) -> Prepared:
    """Code the answers, match the survey to the population, and count the rows left out."""
    recipe = _with_model(survey, population, recipe)
    variables, by = find_variables(survey, population, recipe)
    links = [recipe.chain.turnout, recipe.chain.major] if recipe.chain else []
    needed = [recipe.weights, recipe.question.trials, recipe.question.column]
    needed += [link.column for link in links] + [each.column for each in variables]
    survey.load(survey.column(name) for name in needed if name)

    sample = Sample(survey)
    recipe = add_answers(sample, recipe)
    matchings = add_variables(sample, variables, population)
    if recipe.weights:
        add_weights(sample, survey.column(recipe.weights), recipe.weights_in_model)
    if not sample.kept.any():
        reasons = "; ".join(f"{why} ({rows:,})" for why, rows in sample.left_out.most_common(3))
        raise InputError(f"Every row of {survey.name} is left out: {reasons}.")
    kept = pd.DataFrame(sample.columns)[sample.kept].reset_index(drop=True)

    area = next((each.name for each in variables if each.source == population.area), None)
    cells = _cells(population, variables, matchings, kept, area)
    for name in filter(None, (area, *by)):
        people = cells.groupby(name, observed=True)[COUNT].sum()
        if len(empty := people.index[people == 0]):
            raise InputError(f"{population.table.name}: the counts of {listed(empty)} sum to zero.")
    cells = cells[cells[COUNT] > 0].reset_index(drop=True)
    areas = _look_up(variables, cells, kept, recipe, area)
    for each in variables:
        if each.is_number and each.name in matchings:
            for frame in (cells, kept):
                frame[each.name] = frame[each.name].map(as_number).astype(float)

    matches = {name: match for name, match in recipe.matches.items() if not match.use}
    matches |= {v.source: v.choice.changed(column=v.column) for v in variables if v.column}
    recipe = recipe.changed(by=by, matches=matches, count=population.count, area=population.area)
    groups = [each.name for each in variables if not each.is_number]
    notes = [*sample.notes, *population.notes]
    area = next((name for name in (*filter(is_place, by), area) if name in groups), None)
    raked = [each.name for each in variables if each.source in population.margins]
    left_out = dict(sample.left_out)
    return Prepared(recipe, kept, cells, areas, groups, area, raked, survey.rows, left_out, notes)


def _with_model(survey: Table, population: Population, recipe: Recipe) -> Recipe:
    """The recipe with its question's column, its formula and its `by` all filled in."""
    response = parse_formula(recipe.formula).response if recipe.formula is not None else None
    if not (name := recipe.question.column or response):
        raise InputError("Say which column is the question, as the left side of a formula.")
    recipe = recipe.changed(question=recipe.question.changed(column=survey.column(name)))
    if recipe.formula and split_terms(recipe.formula):
        terms = split_terms(recipe.formula)
    elif not (terms := default_terms(survey, population, recipe)):
        raise InputError(f"{survey.name} has none of the population's variables: match them first.")
    by = (population.area,) if recipe.by is None else recipe.by
    return recipe.changed(formula=join_terms(survey.column(name), terms), by=by)


def _cells(
    population: Population,
    variables: Sequence[Variable],
    matchings: Mapping[str, Matching],
    survey: pd.DataFrame,
    area: str | None,
) -> pd.DataFrame:
    """The population over the variables in use: repeated cells summed, and margins raked in."""
    columns, margins = {}, {}
    for each in variables:
        matching = matchings.get(each.name)
        if each.source in population.margins:
            margin = population.margins[each.source]
            if matching:
                merged = [matching.merged(level) for level in margin]
                margin = margin.T.groupby(np.array(merged)).sum().T[matching.levels]
            margins[each.name] = margin
        elif matching:
            merged_levels = {old: matching.merged(old) for old in population.levels(each.source)}
            labels = population.values(each.source, as_numbers=False)
            columns[each.name] = relabelled(labels, merged_levels, matching.levels)
        else:
            columns[each.name] = population.values(each.source, as_numbers=each.is_number)
    cells = pd.DataFrame({**columns, COUNT: population.counts})
    if not columns:
        return cells.sum().to_frame().T
    cells = cells.groupby(list(columns), observed=True, as_index=False).sum()
    if not margins:
        return cells
    if area is None or (area in matchings and matchings[area].merge):
        raise InputError("Areas that have margins cannot be merged: merge them in the file.")
    counts = cells.pop(COUNT).to_numpy()
    known = survey[[name for name in survey if name in matchings]]
    cells, counts = add_margins(cells, counts, area, margins, known, respondents(survey))
    return cells.assign(**{COUNT: counts})


def _look_up(
    variables: Sequence[Variable],
    cells: pd.DataFrame,
    survey: pd.DataFrame,
    recipe: Recipe,
    area: str | None,
) -> pd.DataFrame | None:
    """Give respondents the values that follow from their levels, and gather those of the area."""
    of_area = []
    for each in variables:
        if each.follows and each.follows in survey:
            values = cells.drop_duplicates([each.follows, each.name]).set_index(each.follows)
            if values.index.has_duplicates:
                raise InputError(f"Merged levels of {each.follows!r} differ in {each.name!r}.")
            survey[each.name] = values[each.name].reindex(survey[each.follows]).array
            of_area += [each.name] * (each.follows == area and each.in_model)
    if not of_area or area not in parse_formula(recipe.formula or "").groups:
        return None
    return cells[[area, *of_area]].drop_duplicates(area).reset_index(drop=True)
