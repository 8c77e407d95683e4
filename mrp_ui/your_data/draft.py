"""One visitor's files and choices. They live in that visitor's session, and in no shared cache."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from mrp_analysis.poll import find_questions
from mrp_analysis.preparation.inputs import Inputs, each_of
from mrp_analysis.preparation.questions import with_defaults
from mrp_analysis.preparation.terms import (
    choose_formula,
    default_terms,
    join_terms,
    split_terms,
    term_columns,
)
from mrp_analysis.preparation.time import Timeline, read_timeline
from mrp_analysis.recipe import Files, Question, Recipe
from mrp_core.errors import InputError, Remedy
from mrp_core.model.formula import quote
from mrp_data.files.table import Table
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import choice_for
from mrp_data.matching.names import find_variable
from mrp_data.matching.population import Population
from mrp_data.meaning.words import is_time


@dataclass
class Draft:
    inputs: Inputs = field(default_factory=Inputs)
    recipe: Recipe = field(default_factory=Recipe)
    step: str = "Survey"
    edition: int = 0  # part of every `key`: a new one empties the places to upload
    refusals: dict[str, str] = field(default_factory=dict)  # of uploads, by widget
    # Uploads with several sheets or layers: file name -> its content, and their names.
    books: dict[str, tuple[bytes, list[str]]] = field(default_factory=dict)
    # A loss, and the action that awaits a yes.
    pending: tuple[str, Callable[[], None]] | None = None
    totals_for: object = None  # what was `measured` when known totals were given
    _default: list[str] = field(default_factory=list)
    _latest: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def key(self, *parts: object) -> str:
        return "-".join(map(str, ("your_data", self.edition, *parts)))

    def choose(self, **choices: Any) -> None:
        self.recipe = self.recipe.changed(**choices)

    def match(self, variable: str) -> Match:
        return choice_for(variable, self.recipe.matches)

    def change_match(self, variable: str, **changes: Any) -> None:
        old = self.match(variable)
        others = {name: match for name, match in self.recipe.matches.items() if match is not old}
        self.choose(matches=others | {variable: old.changed(**changes)})

    def attach(self, **files: Any) -> None:
        """Change files. An edited model gains what a new file adds, as the default one does."""
        awaited = self.inputs.lacking(self.recipe.files)
        before = self._default_terms()
        if files.get("totals") or files.get("standing"):
            self.keep_trend()
        self.inputs = replace(self.inputs, **files)
        self.edition += 1
        if files.get("totals"):
            self.confirm_totals()
        was_awaited = len(self.inputs.lacking(self.recipe.files)) < len(awaited)
        if self.recipe.formula and before and not was_awaited:
            terms = split_terms(self.recipe.formula)
            known = term_columns(*before, *terms)
            for term in self._default_terms():
                new = term_columns(term) - known
                terms += [term] if new == term_columns(term) else map(quote, sorted(new))
            self.set_terms(terms)

    def revise(self, renews: Callable[[str], bool] = lambda term: False, **choices: Any) -> None:
        """Make choices about the default model. An edited one gains and loses the same terms.

        Those that the choice `renews` become the default's, however they had been edited.
        """
        before = [term for term in self._default_terms() if not renews(term)]
        self.choose(**choices)
        if split_terms(self.recipe.formula or "") and (after := self._default_terms()):
            kept = [t for t in self.terms() if not renews(t) and (t in after or t not in before)]
            self.set_terms(kept + [term for term in after if term not in (*before, *kept)])

    def terms(self) -> list[str]:
        return split_terms(self.recipe.formula or "") or self.default_terms()

    def default_terms(self) -> list[str]:
        terms = self.call(default_terms, self.survey(), self.population(), self.recipe_in_force())
        return list(terms)

    def timeline(self) -> Timeline | None:
        return self.call(_timeline, self.survey(), self.population(), self.first_recipe())

    def keep_trend(self) -> None:
        """Before a choice under which the default model would stop looking for its trend."""
        with suppress(InputError):  # the model's terms report it
            if not self.recipe.time.column and self.recipe.time.use and (found := self.timeline()):
                self.choose(time=self.recipe.time.changed(column=found.column))

    def set_terms(self, terms: list[str]) -> None:
        """The default is not written down, so that it follows later files and matches."""
        is_default = set(terms) == set(self._default_terms())
        self.choose(formula=None if is_default else join_terms(self.question_column(), terms))

    def latest[Result](
        self, name: str, depends_on: object, compute: Callable[[], Result]
    ) -> Result:
        """The last result under this name, computed again only when what it depends on changes."""
        if name not in self._latest or self._latest[name][0] != depends_on:
            self._latest[name] = depends_on, compute()
        return self._latest[name][1]

    def call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """A function's result, computed again only when its arguments change."""
        return self.latest(function.__name__, arguments, lambda: function(*arguments))

    def survey(self) -> Table:
        if self.inputs.survey is None:
            raise InputError("Open a survey first, or try the example.", Remedy("survey"))
        return self.inputs.survey

    def population(self) -> Population:
        inputs, recipe = self.inputs, self.recipe
        files = inputs.population, inputs.margins, inputs.areas
        # Matching a label must not read the population again, unless past vote is split by it.
        past = recipe.past_vote and (inputs.survey, inputs.past_results, recipe.matches)
        cuts = [(v, m.drop, m.estimate, m.allow_gaps) for v, m in recipe.matches.items()]
        cuts = [cut for cut in cuts if any(cut[1:])]
        depends_on = files, recipe.count, recipe.area, recipe.by, recipe.past_vote, past, cuts
        return self.latest("population", depends_on, lambda: inputs.read_population(recipe))

    def recipe_in_force(self) -> Recipe:
        """The recipe with the files that are open, less its matches for variables of any other."""
        recipe = self.recipe
        variables = list(self.population().variables)
        if recipe.time.use and (survey := self.inputs.survey):
            variables += [c for c in survey.columns if c == recipe.time.column or is_time(c)]
        files = self.inputs.names().changed(survey=recipe.files.survey)
        matches = {v: match for v, match in recipe.matches.items() if find_variable(v, variables)}
        return recipe.changed(files=files, matches=matches)

    def first_recipe(self) -> Recipe:
        """The recipe in force for one question, which stands for any others."""
        recipe, first = self.recipe_in_force(), self._first_question()
        return recipe.alone(first) if recipe.questions and first else recipe

    def recipe_to_save(self) -> Recipe:
        """The choices so far, with the names of the files that are open or still awaited."""
        opened, awaited = dict(self.inputs.names()), self.inputs.lacking(self.recipe.files)
        names = {
            role: [*each_of(opened[role]), *(name for name in each_of(named) if name in awaited)]
            for role, named in self.recipe.files
        }
        return self.recipe.changed(files=Files.of(names))

    def question_column(self) -> str:
        if (first := self._first_question()) is None:
            raise InputError("Choose a question first.", Remedy("question"))
        return str(first.column)

    def _first_question(self) -> Question | None:
        question = self.recipe.question
        return question if question.column else next(iter(self.questions()), None)

    def questions(self) -> list[Question]:
        """Those of a run of several, each as it would be fitted."""
        recipe, asked = self.recipe, self.recipe.questions
        if asked == "all":
            found = self.call(find_questions, self.inputs, recipe)
            asked = tuple(Question(column=column) for column in found)
        survey, alone = self.survey(), (recipe.alone(each).question for each in asked)
        return [
            with_defaults(survey, each, recipe.question) if survey.find(str(each.column)) else each
            for each in alone
        ]

    def set_question(self, question: Question) -> None:
        """Change how a question counts."""
        asked = [question if each.is_of(question.column) else each for each in self.questions()]
        if self.recipe.question.is_of(question.column):
            self.choose(question=question)
        self.set_questions(asked)

    def set_questions(self, asked: Sequence[Question]) -> None:
        """The word "all" is kept, so that it follows the population and the next wave."""
        first, is_all = self.recipe.question, self.recipe.questions == "all"
        chosen = [q for q in asked if q != Question(column=q.column) and not first.is_of(q.column)]
        self.choose(questions="all" if is_all else asked, exceptions=chosen if is_all else ())

    def require_first_steps(self) -> None:
        """Raise the error of the earliest step that is not done."""
        self.survey()
        self.question_column()
        self.population()

    def measured(self) -> object:
        survey = self.inputs.survey
        return measured_by(self.recipe, survey.name if survey else self.recipe.files.survey)

    def confirm_totals(self) -> None:
        self.totals_for = self.measured()

    def _default_terms(self) -> list[str]:
        """The last that could be worked out, since a choice and its file come one at a time."""
        with suppress(InputError):  # the step that needs what is lacking says so
            self._default = self.default_terms()
        return self._default


def measured_by(recipe: Recipe, survey: str | None) -> object:
    """What a known total is a total of: these answers, at one time of this survey."""
    return PurePath(survey or "").name, recipe.question, recipe.chain, recipe.time.at


def _timeline(survey: Table, population: Population, recipe: Recipe) -> Timeline | None:
    return read_timeline(survey, population, choose_formula(survey, population, recipe), recipe)
