"""From a survey, a population and a recipe to the three tidy tables that a fit takes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.formula import parse_formula
from mrp_core.own import question
from mrp_core.own.labels import as_number
from mrp_core.own.matching import Matching, match_levels, unmatched_error
from mrp_core.own.population import Population, is_place
from mrp_core.own.raking import add_margins
from mrp_core.own.recipe import Question, Recipe
from mrp_core.own.table import Table
from mrp_core.own.terms import default_terms, join_terms, split_terms
from mrp_core.own.variables import Variable, find_variables

# The prepared tables' own columns, named so that they meet none of the user's.
COUNT, TRIALS, WEIGHT = "(people)", "(trials)", "(weight)"
LINKS = ("(voted)", "(major party)")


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
        for name in self.groups:
            sums = pd.DataFrame(sizes).groupby(self.survey[name], observed=False).sum()
            sums["population"] = self.population.groupby(name, observed=False)[COUNT].sum()
            shares = (sums / sums.sum()).assign(respondents=sums["sample"].astype(int))
            tables[name] = shares.set_axis(shares.index.astype(str))
        return pd.concat(tables, names=["variable", "level"]).reset_index()


def respondents(survey: pd.DataFrame) -> np.ndarray:
    """How many respondents each row of a prepared survey stands for."""
    return survey[TRIALS].to_numpy() if TRIALS in survey else np.ones(len(survey))


class _Sample:
    """The survey as it is being recoded: its columns, and which rows have gone and why."""

    def __init__(self, survey: Table) -> None:
        self.survey = survey
        self.columns: dict[str, Any] = {}
        self.kept = np.ones(survey.rows, dtype=bool)
        self.left_out: Counter[str] = Counter()
        self.notes = list(survey.notes)

    def drop(self, rows: np.ndarray, reason: str) -> None:
        if count := int((rows & self.kept).sum()):
            self.left_out[reason] += count
            self.kept &= ~rows

    def drop_labels(self, column: str, reasons: Mapping[str, str]) -> None:
        labels = self.survey.labels(column)
        self.drop(labels.isna(), f"{column} is blank")
        for reason in dict.fromkeys(reasons.values()):
            self.drop(labels.isin([label for label in reasons if reasons[label] == reason]), reason)


def prepare(survey: Table, population: Population, recipe: Recipe) -> Prepared:
    """Code the answers, match the survey to the population, and count the rows left out."""
    recipe = _with_model(survey, population, recipe)
    variables, by = find_variables(survey, population, recipe)
    links = [recipe.chain.turnout, recipe.chain.major] if recipe.chain else []
    needed = [recipe.weights, recipe.question.trials, recipe.question.column]
    needed += [each.column for each in (*links, *variables)]
    survey.load(survey.column(name) for name in needed if name)

    sample = _Sample(survey)
    recipe = _add_answers(sample, recipe)
    matchings = _add_variables(sample, variables, population)
    if recipe.weights:
        _add_weights(sample, survey.column(recipe.weights), recipe.weights_in_model)
    if not sample.kept.any():
        reasons = "; ".join(f"{why} ({rows:,})" for why, rows in sample.left_out.most_common(3))
        raise InputError(f"Every row of {survey.name} is left out: {reasons}.")
    kept = pd.DataFrame(sample.columns)[sample.kept].reset_index(drop=True)

    area = next((each.name for each in variables if each.source == population.area), None)
    cells = _cells(population, variables, matchings, kept, area)
    areas = _look_up(variables, cells, kept, recipe, area)
    for each in variables:
        if each.is_number and each.name in matchings:
            for frame in (cells, kept):
                frame[each.name] = frame[each.name].map(as_number).astype(float)

    matches = {v.source: v.choice.changed(column=v.column) for v in variables if v.column}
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


def _add_answers(sample: _Sample, recipe: Recipe) -> Recipe:
    """Code the question, after the chain's two links if there is one."""
    survey, chain = sample.survey, recipe.chain
    steps = {str(recipe.question.column): recipe.question}
    if chain:
        major = chain.major.changed(column=chain.major.column or recipe.question.column)
        steps = dict(zip(LINKS, (chain.turnout, major), strict=True)) | steps
        if any(step.trials or step.order for step in steps.values()):
            raise InputError("Each step of a chain is a yes/no question, with a row a respondent.")
        steps = {name: step.changed(family="binary") for name, step in steps.items()}
    asked = np.ones(survey.rows, dtype=bool)
    settled: list[Question] = []
    for name, step in steps.items():
        step = question.settle(survey, step, asked)
        column, answers = str(step.column), question.outcome(survey, step).where(asked)
        if step.trials:
            sample.columns[TRIALS] = survey.numbers(step.trials)
            sample.drop(answers.isna().to_numpy(), f"{column} is blank, or out of nobody")
        elif not settled:
            sample.drop_labels(column, question.reasons_left_out(survey, step))
        elif silent := int((asked & answers.isna()).sum()):
            sample.notes.append(
                f"Rows with no answer to {column!r}, used in earlier steps only: {silent:,}."
            )
        sample.columns[name], asked = answers, (answers == 1).to_numpy()
        settled.append(step)
    chain = chain and chain.changed(turnout=settled[0], major=settled[1])
    return recipe.changed(question=settled[-1], chain=chain)


def _add_variables(
    sample: _Sample, variables: Sequence[Variable], population: Population
) -> dict[str, Matching]:
    """Put the survey's variables in the population's terms. Only the model's cost any rows."""
    survey, matchings = sample.survey, {}
    for each in variables:
        if each.follows:
            continue
        if each.column is None:
            nobody = np.full(survey.rows, -1)
            sample.columns[each.name] = pd.Categorical.from_codes(
                nobody, population.levels(each.source)
            )
        elif not each.is_label:
            sample.columns[each.name] = survey.numbers(each.column)
            sample.drop(np.isnan(sample.columns[each.name]), f"{each.column} is blank")
        else:
            levels = population.levels(each.source)
            matching = match_levels(survey, each.column, each.source, levels, each.choice)
            labels = survey.labels(each.column)
            sample.columns[each.name] = _relabelled(labels, matching.targets, matching.levels)
            if each.in_model:
                sample.drop_labels(each.column, matching.left_out)
            if each.column != survey.find(each.source):
                sample.notes.append(
                    f"The survey's {each.column!r} is the population's {each.source!r}."
                )
            if matching.merge:
                merged = listed(matching.levels, 12)
                sample.notes.append(f"The population's {each.source!r} is merged into {merged}.")
            matchings[each.name] = matching
    for each in variables:
        if each.column and each.in_model and each.name in matchings:
            labels = survey.labels(each.column)[sample.kept]
            if len(unmatched := labels[labels.isin(matchings[each.name].unmatched)]):
                where = f"{survey.name}: {each.column!r}"
                raise unmatched_error(where, unmatched, each.source, matchings[each.name].levels)
    return matchings


def _add_weights(sample: _Sample, column: str, in_model: bool) -> None:
    weights = sample.survey.numbers(column)
    if (weights[sample.kept] < 0).any():
        lowest = np.nanmin(weights[sample.kept])
        raise InputError(f"{sample.survey.name}: {column!r} has a negative weight, {lowest:g}.")
    if in_model:
        sample.drop(np.isnan(weights), f"{column} is blank")
        sample.drop(weights == 0, f"{column} is zero")
    elif weightless := int((~(weights[sample.kept] > 0)).sum()):
        sample.notes.append(f"Rows in the model whose weight is blank or zero: {weightless:,}.")
    sample.columns[WEIGHT] = np.nan_to_num(weights)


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
            columns[each.name] = _relabelled(labels, merged_levels, matching.levels)
        else:
            columns[each.name] = population.values(each.source, as_numbers=each.is_number)
    cells = pd.DataFrame({**columns, COUNT: population.counts})
    if not columns:
        return cells.sum().to_frame().T
    cells = cells.groupby(list(columns), observed=True, as_index=False).sum()
    if area and len(empty := cells.groupby(area, observed=True)[COUNT].sum().loc[lambda n: n == 0]):
        raise InputError(
            f"{population.table.name}: the counts of {listed(empty.index)} sum to zero."
        )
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
        if each.follows:
            values = cells.drop_duplicates([each.follows, each.name]).set_index(each.follows)
            if values.index.has_duplicates:
                raise InputError(f"Merged levels of {each.follows!r} differ in {each.name!r}.")
            survey[each.name] = values[each.name].reindex(survey[each.follows]).array
            of_area += [each.name] * (each.follows == area and each.in_model)
    if not of_area or area not in parse_formula(recipe.formula or "").groups:
        return None
    return cells[[area, *of_area]].drop_duplicates(area).reset_index(drop=True)


def _relabelled(labels: Any, targets: Mapping[str, str], levels: list[str]) -> pd.Categorical:
    index = pd.Index(levels, dtype=str)
    places = index.get_indexer([targets.get(label) for label in labels.categories])
    return pd.Categorical.from_codes(np.append(places, -1)[labels.codes], index, ordered=True)
