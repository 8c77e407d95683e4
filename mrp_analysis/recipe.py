"""Every choice in an analysis, as a small JSON file with no respondent data and no code.

Saved recipes must open in all later releases: add fields with defaults, and never rename one.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from mrp_analysis.modelling.polling_error import PollingError
from mrp_core.errors import InputError, Remedy
from mrp_core.families import FAMILIES, FamilyName
from mrp_core.fitting import Engine
from mrp_data.files.table import find_name
from mrp_data.matching.choices import Match, RecipeSection

VERSION = 2
_MOST_BYTES = 5_000_000
_Error = Annotated[float | None, Field(ge=0, le=0.25)]


class Question(RecipeSection):
    """How a column's answers are counted. What is left unset is read from the answers."""

    column: str | None = None  # by default, the left side of the formula
    family: FamilyName | None = None
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()  # by default, every other answer
    order: tuple[str, ...] = ()  # all the answers that are kept, for the other two families
    leave_out: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # a continuous answer's numbers that only look like missing codes
    trials: str | None = None  # rows are counts: `column` said yes, out of this many

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given

    def is_of(self, column: str | None) -> bool:
        return bool(self.column and find_name(self.column, [column or ""]))

    @property
    def are_shares(self) -> bool:
        """False if its estimates are means, in the answer's own units."""
        return not self.family or FAMILIES[self.family].are_shares

    @property
    def measure(self) -> str:
        """What an estimate is of, for a question that has only one: its yes, or its mean."""
        yes = " or ".join("Yes" if answer == "1" else answer for answer in self.yes)
        return (yes or "Yes") if self.are_shares else "Mean"

    @property
    def has_categories(self) -> bool:
        """Whether each answer has its own share, and not just yes."""
        return FAMILIES[self.family].has_categories if self.family else bool(self.order)

    @property
    def is_ordered(self) -> bool:
        return FAMILIES[self.family].is_ordered if self.family else bool(self.order)


class ChainLinks(RecipeSection):
    """The steps before the question: who votes and, optionally, who picks a major party."""

    turnout: Question
    major: Question | None = None
    among: Literal["adults", "voters", "two_party"] = "two_party"

    @model_validator(mode="before")
    @classmethod
    def _among_voters(cls, given: Any) -> Any:
        """With no step for the major parties, the last step is among voters."""
        is_short = isinstance(given, dict) and not given.get("major")
        return given | {"among": "voters"} if is_short and given.get("among") != "adults" else given


class Time(RecipeSection):
    """The survey's column of dates or periods, and the trend that the default model fits to it."""

    use: bool = True  # False keeps a trend out of the default model
    column: str | None = None  # by default, one that is named like a date or a period
    unit: Literal["day", "week", "month", "quarter", "year"] | None = None  # or by the span
    day_first: bool | None = None  # whether 01/02/2024 is in February, if no date settles it
    at: str | None = None  # the period of estimates that are not by period; by default, the last


class Election(RecipeSection):
    """How estimates for areas become chances of winning and totals of seats."""

    seat_weights: str | None = None  # a column of the areas, such as electoral votes
    # The SDs, as shares, of polling error that all areas share, that a region's do, and each's own.
    national_error: _Error = None
    regional_error: _Error = None
    local_error: _Error = None
    own_share: bool = True  # each party's earlier share in an area predicts its own vote

    ERRORS: ClassVar = ("national_error", "regional_error", "local_error")

    @property
    def error(self) -> PollingError:
        pairs = zip((getattr(self, name) for name in self.ERRORS), PollingError(), strict=True)
        return PollingError(*(usual if sd is None else sd for sd, usual in pairs))


class Files(RecipeSection):
    """The names of the files, or of ready data sets."""

    survey: str | None = None
    population: str | None = None
    margins: str | tuple[str, ...] | None = None
    areas: tuple[str, ...] = ()
    totals: str | tuple[str, ...] | None = None
    outlines: str | None = None
    neighbours: str | None = None  # by default, they are found from the outlines
    past_results: str | None = None  # votes by area at the election of `past_vote`
    standing: str | None = None

    @classmethod
    def of(cls, names: Mapping[str, Sequence[str]]) -> Files:
        """From a list of names for each role."""
        lone = {role: each[0] for role, each in names.items() if len(each) == 1 and role != "areas"}
        return cls.checked({role: each for role, each in names.items() if each} | lone)


class Recipe(RecipeSection):
    """The choices of an analysis. Whatever is left unset is read from the files.

    >>> mrp.Recipe(question={"column": "vote", "yes": ["Trump"]}, weights="weight").question.yes
    ('Trump',)
    """

    format: Literal["mrp-recipe"] = "mrp-recipe"
    version: Literal[2] = 2
    files: Files = Files()
    question: Question = Question()
    # Several in one run. A chain, totals and candidates belong to `question`, if it is among them.
    questions: Literal["all"] | tuple[Question, ...] = ()
    exceptions: tuple[Question, ...] = ()  # how some count, if `questions` only names them
    chain: ChainLinks | None = None
    count: str | None = None
    area: str | None = None
    matches: dict[str, Match] = Field(default_factory=dict)
    formula: str | None = None  # by default, the model of `default_terms`
    time: Time = Time()
    spatial: bool | None = None  # whether the default model smooths over neighbours
    past_vote: str | None = None  # the survey's column; its labels are matched as a variable's are
    priors: dict[str, float | tuple[float, float]] = Field(default_factory=dict)
    prior_width: Annotated[float, Field(gt=0)] = 1.0  # scales every prior, to see what it changes
    weights: str | None = None
    weights_in_model: bool = True  # False: only the direct estimate is weighted
    total: float | dict[str, float] | None = None  # a known overall share or mean, or each answer's
    election: Election | None = None  # set, if the results are to include seats
    by: tuple[str, ...] | None = None  # by default, the area; empty for the whole population
    outline_names: dict[str, str] = Field(default_factory=dict)  # area -> its outline's, if another
    engine: Engine = "fast"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, given: Any) -> Any:
        """Its default model had no trend and no neighbours."""
        if isinstance(given, dict) and given.get("version") == 1:
            return {"time": {"use": False}, "spatial": False} | given | {"version": VERSION}
        return given

    def alone(self, question: Question) -> Recipe:
        """The recipe for one question, without whatever belongs to another."""
        if question == Question(column=question.column):
            chosen = (q for q in (*self.exceptions, self.question) if q.is_of(question.column))
            question = next(chosen, question)
        recipe = self.changed(questions=(), exceptions=(), question=question)
        if self.question.is_of(question.column):
            return recipe
        files = self.files.changed(totals=None, standing=None)
        return recipe.changed(files=files, chain=None, total=None, election=None)

    def mended(self, remedy: Remedy) -> Recipe:
        """The recipe with the choice made that an error's remedy names, if it needs no value."""
        if remedy.choice in ("day_first", "month_first"):
            return self.changed(time=self.time.changed(day_first=remedy.choice == "day_first"))
        if remedy.choice == "no_trend":
            return self.changed(time=self.time.changed(use=False))
        if remedy.choice in ("leave_out", "keep", "no"):
            answers = (*getattr(self.question, remedy.choice), remedy.value)
            return self.changed(question=self.question.changed(**{remedy.choice: answers}))
        if remedy.choice == "not_voted" and self.chain:
            turnout = self.chain.turnout.changed(no=(*self.chain.turnout.no, remedy.value))
            return self.changed(chain=self.chain.changed(turnout=turnout))
        name = find_name(remedy.variable, self.matches) or remedy.variable
        match = self.matches.get(name, Match())
        current, value = getattr(match, remedy.choice), remedy.value
        changed: object = value
        if isinstance(current, dict):
            changed = current | {remedy.label: value}
        elif isinstance(current, tuple):
            changed = tuple(dict.fromkeys([*current, remedy.label]))
        elif isinstance(current, bool):
            changed = not Match.model_fields[remedy.choice].default
        return self.changed(
            matches=self.matches | {name: match.changed(**{remedy.choice: changed})}
        )

    def to_json(self) -> str:
        # Plain defaults are written out, so that a later release cannot change their meaning.
        choices = self.model_dump(mode="json", exclude_none=True)
        choices["matches"] = {
            name: match.model_dump(exclude_defaults=True) for name, match in self.matches.items()
        }
        for name in ("outline_names", "questions", "exceptions", "priors"):
            if not choices[name]:
                del choices[name]
        return json.dumps(choices, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes, name: str = "The recipe") -> Recipe:
        if len(content) > _MOST_BYTES:
            raise InputError(f"{name} is too large to be a recipe.")
        try:
            choices = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not a recipe, which is JSON: {error}.") from None
        if not isinstance(choices, dict) or choices.get("format") != "mrp-recipe":
            raise InputError(f'{name} is not a recipe: it lacks "format": "mrp-recipe".')
        if isinstance(version := choices.get("version"), int) and version > VERSION:
            raise InputError(
                f"{name} has format version {version}: update this program to open it."
            )
        try:
            return cls.checked({"version": 1} | choices)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
