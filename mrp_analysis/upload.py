"""A prepared survey as a data set: any of its questions, under any named variant."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import pandas as pd

from mrp_analysis.analysis import Analysis, analyse, with_trend_kept
from mrp_analysis.breakdown import with_breakdown
from mrp_analysis.large_survey import find_roles, survey_dataset
from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.neighbours import read_neighbours
from mrp_analysis.preparation.question import outcome, settle
from mrp_analysis.preparation.questions import few_answers, question_columns
from mrp_analysis.preparation.terms import (
    describing_areas,
    join_terms,
    shared_variables,
    split_terms,
)
from mrp_analysis.preparation.time import is_time
from mrp_analysis.preparation.variables import column_for
from mrp_analysis.recipe import Question, Recipe
from mrp_core.errors import InputError
from mrp_core.model.description import Progress
from mrp_core.model.formula import quote
from mrp_core.model.variants import split_variant, variant_terms
from mrp_data.dataset import Dataset, SurveyQuestion
from mrp_data.files.labels import as_band
from mrp_data.files.table import Table
from mrp_data.matching.counts import choice_for

AS_PREPARED = "prepared"  # the variant that is the recipe's own model
# With fewer respondents than this, an area's mean answer is too noisy to serve as its truth.
SMALLEST_POPULATION = 5000
_CHOICES = {"engine", "priors", "prior_width"}  # the options of a run that a recipe holds


class Upload:
    """Files, a recipe and its `analysis`. A variant's `state` is their area, whatever its name."""

    survey_is_population = has_past_vote = False

    def __init__(
        self,
        inputs: Inputs,
        recipe: Recipe,
        progress: Progress | None = None,
        analysis: Analysis | None = None,
    ) -> None:
        self.inputs, self.analysis = inputs, analysis or analyse(inputs, recipe, progress)
        self.recipe = with_trend_kept(recipe, self.analysis.period)
        self.period = self.analysis.period and self._written_period()
        self._survey, self._people = cast(Table, inputs.survey), inputs.read_population(recipe)
        self.name = self.title = self._survey.name
        numeric, groupings = describing_areas(self._people)
        shared = shared_variables(self._survey, self._people, self.analysis.recipe)
        self.cell_variables = [
            name for name in shared if name != self._people.area and not is_time(name)
        ]
        self.predictors = {name: name for name in numeric}
        self._roles = find_roles(self.cell_variables, {"state": self._people.area})
        if groupings:
            self._roles["region"] = "region" if "region" in groupings else groupings[0]
        # Variants ask only which columns these have.
        self.population = self.areas = pd.DataFrame(columns=list(self._roles))

    @cached_property
    def neighbours(self) -> pd.DataFrame | None:
        prepared = self.analysis.prepared
        if prepared.area:
            with suppress(InputError):  # the areas have no outlines
                return read_neighbours(self.inputs, prepared, prepared.area)[0]
        return None

    def _written_period(self) -> str:
        """Time as `walk` takes it."""
        name = str(self.analysis.period)
        unit = self.analysis.fit.formula.date_unit(name)
        return f"{unit}({quote(name)})" if unit else quote(name)

    @cached_property
    def questions(self) -> dict[str, SurveyQuestion]:
        """The recipe's question, then every other column of answers that no model uses."""
        survey, first = self._survey, self.analysis.recipe.question
        others = question_columns(survey, self._people.variables, self.analysis.recipe)
        others = [] if first.trials else others
        titles = {name: survey.codebook(name).question or name for name in survey.columns}
        asked = {str(first.column): first}
        for name in others:
            answers = few_answers(survey, name)
            is_scale = len(answers) > 2 and all(map(as_band, answers))
            question = Question(column=name, family="ordered" if is_scale else None)
            with suppress(InputError):  # it needs choices, which only Your data can ask for
                asked.setdefault(name, settle(survey, question))
        return {
            name: SurveyQuestion(name, titles[name], "Questions", question.family or "binary")
            for name, question in asked.items()
        }

    def question(self, name: str) -> SurveyQuestion:
        return self.questions[name]

    def run(
        self,
        question: str,
        variant: str = AS_PREPARED,
        by: Sequence[str] | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> Analysis:
        """The recipe with another question, variant, `by`, `family` or `engine`."""
        inputs, recipe, asked = self.inputs, self.recipe, self.analysis.recipe.question
        is_as_prepared = (question, variant, by) == (asked.column, AS_PREPARED, None)
        options = {"engine": "fast"} | options
        if is_as_prepared and options == {"engine": recipe.engine}:
            return self.analysis
        if question != asked.column:
            inputs = inputs.of_question(question, self.analysis.recipe)
            first, asked = asked, Question(column=question)
            recipe = recipe.changed(question=first).alone(asked)
        asked = asked.changed(family=options.get("family") or self.question(question).family)
        by = recipe.by if by is None else tuple(by)
        chosen = {name: options[name] for name in options.keys() & _CHOICES}
        recipe = recipe.changed(question=asked, by=by, **chosen)
        if variant != AS_PREPARED:
            recipe = recipe.changed(formula=self.formula(question, variant, by or ()))
        analysis = analyse(inputs, recipe, progress)
        analysis.refit = partial(self.run, question, variant, **options)
        analysis.can_add_terms |= variant != AS_PREPARED
        return analysis

    @cached_property
    def as_population(self) -> Dataset:
        """The survey as its own population, in the labels that it was matched to."""
        survey, people, recipe = self._survey, self._people, self.analysis.recipe
        if recipe.question.trials or survey.rows < SMALLEST_POPULATION:
            raise InputError(
                f"To stand in for its population, a survey needs {SMALLEST_POPULATION:,} rows, one "
                f"for each respondent. {self.name} has {survey.rows:,}."
            )
        shares = (name for name, asked in self.questions.items() if asked.kind.are_shares)
        rows = {q: survey.labels(q).set_categories(few_answers(survey, q)) for q in shares}
        rows[str(recipe.question.column)] = outcome(survey, recipe.question).array
        areas = {name: people.numbers(name) for name in self.predictors}
        for role, name in self._roles.items():
            if role in ("state", "region"):
                areas[role] = people.labels(name)
            if role != "region":
                column = survey.column(column_for(name, survey, recipe) or name)
                choice = choice_for(name, recipe.matches)
                rows[role] = people.match(survey, column, name, choice).matched()
        frame, area_table = pd.DataFrame(rows), pd.DataFrame(areas).drop_duplicates("state")
        frame.attrs["questions"] = {name: asked.title for name, asked in self.questions.items()}
        return replace(survey_dataset(frame, areas=area_table, name=self.name), is_private=True)

    def formula(self, question: str, variant: str, by: Sequence[str] = ()) -> str:
        """A variant in the population's own names. Its demographics include any with no role.

        A variant may also be a whole formula.
        """
        written = str(self.analysis.recipe.formula) if variant == AS_PREPARED else variant
        if "~" in written:
            return join_terms(question, split_terms(written))
        terms = variant_terms(variant, self, self._roles)
        if not {"race_only", "no_demographics"} & set(split_variant(variant)):
            roleless = [name for name in self.cell_variables if name not in self._roles.values()]
            terms += [f"(1|{quote(name)})" for name in roleless]
        formula = join_terms(question, terms)
        wanted = [name for name in self.cell_variables if name in by]
        return with_breakdown(formula, wanted, self.analysis.prepared.population)
