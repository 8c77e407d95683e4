"""One visitor's files and choices. They live in that visitor's session, and in no shared cache."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, TypeVar

from mrp_analysis.preparation.inputs import Inputs, each_of
from mrp_analysis.preparation.terms import default_terms, join_terms, split_terms, term_columns
from mrp_analysis.recipe import Files, Recipe
from mrp_core.errors import InputError, Remedy
from mrp_core.model.formula import quote
from mrp_data.files.table import Table, find_name
from mrp_data.matching.names import other_name
from mrp_data.matching.population import Population

Result = TypeVar("Result")


@dataclass
class Draft:
    inputs: Inputs = field(default_factory=Inputs)
    recipe: Recipe = field(default_factory=Recipe)
    step: str = "Survey"
    edition: int = 0  # part of every widget's key: a new one empties the places to upload
    refusals: dict[str, str] = field(default_factory=dict)  # of uploads, by widget
    # Uploads with several sheets or layers: file name -> its content, and their names.
    books: dict[str, tuple[bytes, list[str]]] = field(default_factory=dict)
    pending: tuple[str, Callable[[], None]] | None = (
        None  # a loss, and the action that awaits a yes
    )
    totals_for: object = None  # the `subject` for which known totals were given
    _latest: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def key(self, *parts: object) -> str:
        return "-".join(map(str, ("your_data", self.edition, *parts)))

    def choose(self, **choices: Any) -> None:
        self.recipe = self.recipe.changed(**choices)

    def attach(self, **files: Any) -> None:
        """Change files. An edited model gains what a new file adds, as the default one does."""
        awaited = self.inputs.lacking(self.recipe.files)
        before = self._default_terms()
        self.inputs = replace(self.inputs, **files)
        self.edition += 1
        if files.get("totals"):
            self.totals_for = self.subject()
        was_awaited = len(self.inputs.lacking(self.recipe.files)) < len(awaited)
        if self.recipe.formula and before and not was_awaited:
            terms = split_terms(self.recipe.formula)
            known = term_columns(*before, *terms)
            for term in self._default_terms():
                new = term_columns(term) - known
                terms += [term] if new == term_columns(term) else map(quote, sorted(new))
            self.set_terms(terms)

    def set_terms(self, terms: list[str]) -> None:
        """The default is not written down, so that it follows later files and matches."""
        is_default = set(terms) == set(self._default_terms())
        self.choose(formula=None if is_default else join_terms(self.question_column(), terms))

    def latest(self, name: str, depends_on: object, compute: Callable[[], Result]) -> Result:
        """The last result under this name, computed again only when what it depends on changes."""
        if name not in self._latest or self._latest[name][0] != depends_on:
            self._latest[name] = depends_on, compute()
        return self._latest[name][1]

    def survey(self) -> Table:
        if self.inputs.survey is None:
            raise InputError("Open a survey first, or try the example.", Remedy("survey"))
        return self.inputs.survey

    def population(self) -> Population:
        inputs, recipe = self.inputs, self.recipe
        files = inputs.population, inputs.margins, inputs.areas
        cuts = [(v, m.drop, m.estimate, m.allow_gaps) for v, m in recipe.matches.items()]
        depends_on = files, recipe.count, recipe.area, recipe.by, [c for c in cuts if any(c[1:])]
        return self.latest("population", depends_on, lambda: inputs.read_population(recipe))

    def recipe_in_force(self) -> Recipe:
        """The recipe, less its matches for variables of a file that is not open now."""
        variables = self.population().variables
        return self.recipe.changed(
            matches={
                name: match
                for name, match in self.recipe.matches.items()
                if find_name(name, variables) or other_name(name, variables)
            }
        )

    def recipe_to_save(self) -> Recipe:
        """The choices so far, with the names of the files that are open or still awaited."""
        opened, awaited = dict(self.inputs.names()), self.inputs.lacking(self.recipe.files)
        names = {
            role: [*each_of(opened[role]), *(name for name in each_of(named) if name in awaited)]
            for role, named in self.recipe.files
        }
        return self.recipe.changed(files=Files.of(names))

    def question_column(self) -> str:
        if self.recipe.question.column is None:
            raise InputError("Choose a question first.", Remedy("question"))
        return self.recipe.question.column

    def require_question(self) -> None:
        self.survey()
        self.question_column()

    def subject(self) -> object:
        survey = self.inputs.survey
        return subject_of(self.recipe, survey.name if survey else self.recipe.files.survey)

    def _default_terms(self) -> list[str]:
        with suppress(InputError):  # the step that needs what is lacking says so
            return default_terms(self.survey(), self.population(), self.recipe)
        return []


def subject_of(recipe: Recipe, survey: str | None) -> object:
    """What a known total is a total of: these answers, at the time of this survey."""
    return PurePath(survey or "").name, recipe.question, recipe.chain
