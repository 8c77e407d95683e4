"""From a survey, a population and a recipe to the three tidy tables that a fit takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from mrp_analysis.preparation.cells import build_cells, share_values
from mrp_analysis.preparation.checks import check_ages, check_periods, check_same_people
from mrp_analysis.preparation.sample import COUNT, WEIGHT, Sample, respondents
from mrp_analysis.preparation.terms import choose_formula
from mrp_analysis.preparation.variables import find_variables
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError
from mrp_core.model.areas import is_place
from mrp_data.files.table import Table
from mrp_data.matching.population import Population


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


def prepare(survey: Table, population: Population, recipe: Recipe) -> Prepared:
    """Run the stages in turn. Each reads the recipe, and the settled one is written once."""
    formula = choose_formula(survey, population, recipe)
    variables, by = find_variables(survey, population, formula, recipe)
    question = recipe.question.changed(column=formula.response)
    links = [recipe.chain.turnout, recipe.chain.major] if recipe.chain else []
    needed = [recipe.weights, question.trials, *(each.column for each in (question, *links))]
    survey.load(survey.column(name) for name in (*needed, *(v.column for v in variables)) if name)

    sample = Sample(survey)
    question, chain = sample.add_answers(question, recipe.chain)
    matchings = sample.add_variables(variables, population)
    if recipe.weights:
        sample.add_weights(survey.column(recipe.weights), recipe.weights_in_model)
    kept = sample.kept_rows()

    area = next((each.name for each in variables if each.source == population.area), None)
    cells, counts = build_cells(population, variables, matchings, kept, recipe)
    areas = share_values(variables, cells, kept, area if area in formula.groups else None)
    check_same_people(variables, cells, kept, area)
    used = [each.source for each in variables]
    check_ages(survey, population, recipe.matches, used)
    check_periods(population, recipe.matches, used)

    groups = [each.name for each in variables if not each.is_number]
    matches = {
        name: match
        for name, match in recipe.matches.items()
        if not match.use or match.drop or match.estimate or match.allow_gaps
    }
    matches |= {v.source: v.choice for v in variables if v.choice.allow_extremes}
    matches |= {v.source: v.choice.changed(column=v.column) for v in variables if v.column}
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
        notes=[*sample.notes, *population.notes, *_carried_over(recipe, survey)],
        raked=[each.name for each in variables if each.source in population.raked],
        count=COUNT if counts == [COUNT] else counts,
        has_sizes=population.has_sizes,
    )
    prepared.check_breakdown(by)
    return prepared


def _carried_over(recipe: Recipe, survey: Table) -> list[str]:
    """A known total describes one moment, so its use for another survey is pointed out."""
    earlier = PurePath(recipe.files.survey or survey.name).name
    if recipe.total is None or earlier == survey.name:
        return []
    return [f"The known total of {recipe.total:.1%} was set for {earlier}, not for {survey.name}."]
