"""Every choice in an analysis, as a small JSON file with no respondent data and no code.

Saved recipes must open in all later releases: add fields with defaults, and never rename one.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from mrp_core.errors import InputError, Remedy
from mrp_core.families import FAMILIES, FamilyName
from mrp_core.fitting import Engine
from mrp_data.files.table import find_name
from mrp_data.matching.choices import Choices, Match

VERSION = 1
_MOST_BYTES = 5_000_000


class Question(Choices):
    """How a column's answers are counted. What is left unset is read from the answers."""

    column: str | None = None  # by default, the left side of the formula
    family: FamilyName | None = None
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()  # by default, every other answer
    order: tuple[str, ...] = ()  # all the answers that are kept, for the other two families
    leave_out: tuple[str, ...] = ()
    trials: str | None = None  # rows are counts: `column` said yes, out of this many

    @property
    def has_categories(self) -> bool:
        """Whether each answer has its own share, and not just yes."""
        return FAMILIES[self.family].has_categories if self.family else bool(self.order)

    @property
    def is_ordered(self) -> bool:
        return FAMILIES[self.family].is_ordered if self.family else bool(self.order)


class ChainLinks(Choices):
    """The two steps before the question: who votes, and who of those picks a major party."""

    turnout: Question
    major: Question
    among: Literal["adults", "voters", "two_party"] = "two_party"


class Files(Choices):
    """The names of the files, or of ready data sets."""

    survey: str | None = None
    population: str | None = None
    margins: str | tuple[str, ...] | None = None
    areas: tuple[str, ...] = ()
    totals: str | None = None
    outlines: str | None = None

    @classmethod
    def of(cls, names: Mapping[str, Sequence[str]]) -> "Files":
        """From a list of names for each role."""
        lone = {role: each[0] for role, each in names.items() if len(each) == 1 and role != "areas"}
        return cls.checked({role: each for role, each in names.items() if each} | lone)


class Recipe(Choices):
    format: Literal["mrp-recipe"] = "mrp-recipe"
    version: Literal[1] = 1
    files: Files = Files()
    question: Question = Question()
    chain: ChainLinks | None = None
    count: str | None = None
    area: str | None = None
    matches: dict[str, Match] = Field(default_factory=dict)
    formula: str | None = None  # by default, the model of `default_terms`
    weights: str | None = None
    weights_in_model: bool = True  # False: only the direct estimate is weighted
    total: Annotated[float, Field(gt=0, lt=1)] | None = None  # a known national share
    by: tuple[str, ...] | None = None  # by default, the area; empty for the whole population
    outline_names: dict[str, str] = Field(default_factory=dict)  # area -> its outline's, if another
    engine: Engine = "fast"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1

    def mended(self, remedy: Remedy) -> "Recipe":
        """The recipe with a choice about one variable made."""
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
        if not self.outline_names:
            del choices["outline_names"]
        return json.dumps(choices, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes, name: str = "The recipe") -> "Recipe":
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
            return cls.checked(choices)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
