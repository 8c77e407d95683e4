"""From a survey, a population and a recipe to the three tidy tables that a fit takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from mrp_analysis.preparation.checks import check_same_people, check_unused
from mrp_analysis.preparation.matched import Matched
from mrp_analysis.preparation.sample import WEIGHT, Sample, respondents
from mrp_analysis.preparation.terms import choose_formula, split_terms
from mrp_analysis.preparation.time import pooled_periods
from mrp_analysis.preparation.variables import Variable
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError
from mrp_data.files.table import Table
from mrp_data.matching.choices import Match
from mrp_data.matching.margins import COUNT
from mrp_data.matching.population import Population
from mrp_data.meaning.words import is_place


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe  # with every default filled in
    survey: pd.DataFrame  # the rows that are kept, in the population's labels
    population: pd.DataFrame
    areas: pd.DataFrame | None
    groups: list[str]  # the labelled columns of `population`
    area: str | None  # the one of them that is a place
    rows: int  # in the survey file
    left_out: dict[str, int]  # reason -> rows
    notes: list[str]
    raked: Sequence[str] = ()  # the groups that come from margins
    count: str | list[str] = COUNT  # of `population`; several are plausible splits of its cells
    has_sizes: bool = True  # False if the counts are only shares of each area
    neighbours: pd.DataFrame | None = None  # pairs of areas, for a `spatial` term
    period: str | None = None  # the column of time, if estimates are for one period or another
    totals: Sequence[pd.DataFrame] = ()  # known ones; with no column of time, for the recipe's `at`
    standing: pd.DataFrame | None = None
    seat_weights: pd.Series | None = None

    def left_out_table(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.left_out.items()), columns=["reason", "rows"])

    def check_breakdown(self, by: Sequence[str]) -> None:
        """Refuse to add up areas whose sizes are unknown."""
        if not self.has_sizes and self.area not in by:
            raise InputError(
                "The population has only shares of each area, so areas cannot be added up. Give "
                "numbers of people, or a column named 'population' with each area's size."
            )

    def balance(self) -> pd.DataFrame:
        """Each level's share of the sample, of the weighted sample and of the population."""
        sizes = {"sample": pd.Series(respondents(self.survey))}
        if WEIGHT in self.survey:
            sizes["weighted"] = sizes["sample"] * self.survey[WEIGHT]
        people, tables = pd.DataFrame(self.population[self.count]).mean(axis=1), {}
        for name in filter(self.survey.__contains__, self.groups):
            sums = pd.DataFrame(sizes).groupby(self.survey[name], observed=False).sum()
            sums["population"] = people.groupby(self.population[name], observed=False).sum()
            shares = (sums / sums.sum()).assign(respondents=sums["sample"].astype(int))
            tables[name] = shares.set_axis(shares.index.astype(str))
        if not tables:
            return pd.DataFrame(columns=["variable", "level", "sample", "population"])
        return pd.concat(tables, names=["variable", "level"]).reset_index()


def prepare(
    survey: Table, population: Population, recipe: Recipe, shared: dict | None = None
) -> Prepared:
    """Run the stages in turn: formula, variables, sample, cells, checks, and the settled recipe.

    Recipes that differ only in their question may pass one `shared`, and are then matched once.
    """
    formula = choose_formula(survey, population, recipe)
    question = recipe.question.changed(column=formula.response)
    links = [recipe.chain.turnout, recipe.chain.major] if recipe.chain else []
    needed = [recipe.weights, question.trials, *(q.column for q in (question, *links) if q)]
    survey.load(survey.column(name) for name in needed if name)

    shared = {} if shared is None else shared
    if (key := (*split_terms(formula.text), question.trials)) not in shared:
        shared[key] = Matched(survey, population, formula, recipe)
    matched = shared[key]
    variables, by, area = matched.variables, matched.by, matched.area
    if name := next((v.name for v in variables if v.column == formula.response), None):
        raise InputError(f"{name!r} cannot be both the question and a cell variable.")

    sample = Sample(survey)
    question, chain = sample.add_answers(question, recipe.chain)
    sample.follow(matched.sample)
    sample.check_matched(variables, matched.matchings, population)
    if recipe.weights:
        sample.add_weights(survey.column(recipe.weights), recipe.weights_in_model)
    sample.check_any_kept()

    rows, cells, counts, areas = matched.tables
    kept = pd.DataFrame(sample.columns).join(rows)[sample.kept].reset_index(drop=True)
    period = matched.time.name if matched.time else None
    if period in cells:  # a question is followed only while it was asked
        cells = cells[cells[period].between(kept[period].min(), kept[period].max())]
    check_same_people(variables, cells, kept, area)
    if not split_terms(recipe.formula or ""):
        sample.notes += check_unused(survey, population, recipe, formula.response)
        sample.notes += [] if period else pooled_periods(survey, recipe)

    groups = [each.name for each in variables if not each.is_number and each.name != period]
    matches = _settled_matches(recipe, variables, period)
    settled = {"question": question, "chain": chain, "formula": formula.text, "matches": matches}
    prepared = Prepared(
        recipe.changed(**settled, by=by, count=population.count, area=population.area),
        kept,
        cells,
        areas,
        groups,
        area=next((name for name in (*filter(is_place, by), area) if name in groups), None),
        rows=survey.rows,
        left_out=dict(sample.left_out),
        notes=[*survey.notes, *sample.notes, *population.notes, *_carried_over(recipe, survey)],
        raked=[each.name for each in variables if each.source in population.raked],
        count=COUNT if counts == [COUNT] else counts,
        has_sizes=population.has_sizes,
        period=period,
    )
    prepared.check_breakdown(by)
    return prepared


def _settled_matches(
    recipe: Recipe, variables: Sequence[Variable], period: str | None
) -> dict[str, Match]:
    """Each variable's column, and any choice about another that bears on the result."""
    matches = {
        name: match
        for name, match in recipe.matches.items()
        if not match.use or match.drop or match.estimate or match.allow_gaps or name == period
    }
    matches |= {v.source: v.choice for v in variables if v.choice.allow_extremes}
    return matches | {v.source: v.choice.changed(column=v.column) for v in variables if v.column}


def _carried_over(recipe: Recipe, survey: Table) -> list[str]:
    """A known total describes one moment, so its use for another survey is pointed out."""
    earlier = PurePath(recipe.files.survey or survey.name).name
    if recipe.total is None or earlier == survey.name:
        return []
    is_share = isinstance(recipe.total, float) and recipe.question.are_shares
    total = f" of {recipe.total:.1%}" if is_share else ""
    return [f"The known total{total} was set for {earlier}, not for {survey.name}."]
