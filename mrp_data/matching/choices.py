"""The user's choices about matching, as a recipe stores them."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from mrp_core.errors import InputError


class RecipeSection(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in self.model_dump(exclude_defaults=True)]

    def changed(self, **changes: Any) -> Self:
        """A copy with some choices replaced, checked as a new one would be."""
        return self.checked(dict(self) | changes)

    @classmethod
    def checked(cls, choices: Any) -> Self:
        try:
            return cls.model_validate(choices)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))[:80]
            raise InputError(f"The choice {place!r} is wrong: {problem['msg']}.") from None


class Match(RecipeSection):
    """How a population variable is found in the survey, beyond what matches by itself."""

    use: bool = True  # False keeps it out of the default model
    column: str | None = None
    levels: dict[str, str | None] = {}  # survey label -> population level; None leaves it out
    leave_unmatched: bool = False  # leave out the rows of any other label, rather than stop
    merge: dict[str, str] = {}  # population level -> the coarser level that it joins
    year: int | None = None  # of the survey, if its column holds years of birth
    drop: tuple[str, ...] = ()  # levels to take out of the population
    estimate: tuple[str, ...] = ()  # levels to keep, though the survey has nobody in them
    allow_gaps: bool = False  # the population truly has nobody where its table has no count
    allow_extremes: bool = False  # numbers far from the rest are right
