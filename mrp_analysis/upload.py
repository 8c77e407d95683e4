"""A prepared survey as a data set: any of its questions, under any named variant."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import pandas as pd

from mrp_analysis.analysis import Analysis, analyse, with_trend_kept
from mrp_analysis.breakdown import with_breakdown
from mrp_analysis.large_survey import RESERVED, find_roles, survey_dataset
from mrp_analysis.poll import Poll, first_analysis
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
from mrp_analysis.preparation.time import find_time, time_term
from mrp_analysis.preparation.variables import column_for
from mrp_analysis.recipe import Question, Recipe
from mrp_analysis.running import run_inputs
from mrp_core.errors import InputError
from mrp_core.model.description import Progress
from mrp_core.model.formula import quote
from mrp_core.model.variants import split_variant, variant_terms
from mrp_data.dataset import Dataset, SurveyQuestion
from mrp_data.files.labels import as_band
from mrp_data.files.table import Table
from mrp_data.matching.counts import choice_for
from mrp_data.meaning.words import is_time

AS_PREPARED = "prepared"  # the variant that is the recipe's own model
# With fewer respondents than this, an area's mean answer is too noisy to serve as its truth.
SMALLEST_POPULATION = 5000


class Upload:
    """Files, a recipe and its `result`. A variant's `state` is their area, whatever its name.

    `analysis` is that of the question that comes `first`.
    """

    survey_is_population = has_past_vote = False

    def __init__(
        self,
        inputs: Inputs,
        recipe: Recipe,
        result: Analysis | Poll | None = None,
        first: Analysis | None = None,
    ) -> None:
        self.inputs, self.result = inputs, result or run_inputs(inputs, recipe)
        self.analysis = first or first_analysis(self.result)
        self.analyses = {str(self.analysis.recipe.question.column): self.analysis}
        if isinstance(self.result, Poll):
            self.analyses |= self.result.analyses
        else:
            recipe = recipe.changed(question=self.analysis.recipe.question)
        self.recipe, self.period = recipe, _written_period(self.analysis)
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

    def _trend(self, question: str) -> tuple[str | None, str | None]:
        """A question's column of time under the recipe's model, and that as `walk` takes it."""
        if question in self.analyses or split_terms(self.recipe.formula or ""):
            analysis = self.analyses.get(question, self.analysis)
            return analysis.period, _written_period(analysis)
        recipe = self.recipe.alone(self._asked[question])
        column = find_time(self._survey, recipe)
        return column, column and time_term(self._survey, column, recipe)

    @cached_property
    def _asked(self) -> dict[str, Question]:
        """The recipe's questions as they were fitted, then the other columns of answers."""
        survey, result = self._survey, self.result
        asked = {name: each.recipe.question for name, each in self.analyses.items()}
        if self.analysis.recipe.question.trials:
            return asked
        tried = {*asked, *(result.failures if isinstance(result, Poll) else ())}
        others = question_columns(survey, self._people.variables, self.analysis.recipe)
        for name in (name for name in others if name not in tried):
            answers = few_answers(survey, name)
            is_scale = len(answers) > 2 and all(map(as_band, answers))
            question = Question(column=name, family="ordered" if is_scale else None)
            with suppress(InputError):  # it needs choices, which only Your data can ask for
                asked[name] = settle(survey, question)
        return asked

    @cached_property
    def questions(self) -> dict[str, SurveyQuestion]:
        titles = {name: self._survey.codebook(name).question or name for name in self._asked}
        return {
            name: SurveyQuestion(name, titles[name], "Questions", question.family or "binary")
            for name, question in self._asked.items()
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
        """The recipe with another question, variant, `by`, `family` or `engine`.

        `priors` and `prior_width` go on top of the recipe's. Its priors are in the units of its own
        questions, so no other takes them.
        """
        own, options = self.analyses.get(question), {"engine": "fast"} | options
        if (
            own
            and (variant, by) == (AS_PREPARED, None)
            and options == {"engine": own.recipe.engine}
        ):
            return own
        asked = own.recipe.question if own else self._asked[question]
        recipe = self.recipe.alone(asked.changed(family=options.get("family") or asked.family))
        recipe = with_trend_kept(recipe, self._trend(question)[0])
        by = recipe.by if by is None else tuple(by)
        recipe = recipe.changed(
            by=by,
            engine=options["engine"],
            priors=(recipe.priors if own else {}) | options.get("priors", {}),
            prior_width=recipe.prior_width * options.get("prior_width", 1),
        )
        if variant != AS_PREPARED:
            recipe = recipe.changed(formula=self.formula(question, variant, by or ()))
        analysis = analyse(self.inputs.of_question(question, self.recipe), recipe, progress)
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
        rows, titles = {}, {}
        for name, question in self._asked.items():
            # A question that is named as a role is would be taken for a cell variable.
            key = f"{name} (question)" if name in RESERVED or find_roles([name], {}) else name
            if question.are_shares:
                rows[key], titles[key] = outcome(survey, question).array, self.question(name).title
        areas = {name: people.numbers(name) for name in self.predictors}
        for role, name in self._roles.items():
            if role in ("state", "region"):
                areas[role] = people.labels(name)
            if role != "region":
                column = survey.column(column_for(name, survey, recipe) or name)
                choice = choice_for(name, recipe.matches)
                rows[role] = people.match(survey, column, name, choice).matched()
        frame, area_table = pd.DataFrame(rows), pd.DataFrame(areas).drop_duplicates("state")
        frame.attrs["questions"] = titles
        return replace(survey_dataset(frame, areas=area_table, name=self.name), is_private=True)

    @property
    def roleless(self) -> list[str]:
        """The cell variables that no variant names, and that `as_population` therefore lacks."""
        return [name for name in self.cell_variables if name not in self._roles.values()]

    def formula(self, question: str, variant: str, by: Sequence[str] = ()) -> str:
        """A variant in the population's own names. Its demographics include any with no role.

        A variant may also be a whole formula.
        """
        prepared = self.analyses.get(question, self.analysis).recipe.formula
        written = str(prepared) if variant == AS_PREPARED else variant
        if "~" in written:
            return join_terms(question, split_terms(written))
        data = copy(self)
        data.period = self._trend(question)[1]
        terms = variant_terms(variant, data, self._roles)
        if not {"race_only", "no_demographics"} & set(split_variant(variant)):
            terms += [f"(1|{quote(name)})" for name in self.roleless]
        formula = join_terms(question, terms)
        wanted = [name for name in self.cell_variables if name in by]
        return with_breakdown(formula, wanted, self.analysis.prepared.population)


def _written_period(analysis: Analysis) -> str | None:
    """Time as `walk` takes it."""
    if not (name := analysis.period):
        return None
    unit = analysis.fit.formula.date_unit(name)
    return f"{unit}({quote(name)})" if unit else quote(name)
