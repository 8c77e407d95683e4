"""Formulas in lme4's notation, parsed without evaluating anything."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from mrp_core.errors import InputError

MOST_CHARACTERS = 4000
MOST_TERMS = 200

Term = tuple[str, ...]
"""The columns that are multiplied or crossed. The empty term is the intercept."""


@dataclass(frozen=True)
class Varying:
    """An intercept, or the slope of `slope`, for each level of the crossing `groups`."""

    groups: Term
    slope: Term = ()


@dataclass(frozen=True)
class Formula:
    text: str
    response: str
    fixed: tuple[Term, ...]
    varying: tuple[Varying, ...]
    pooled: tuple[Term, ...]
    """Sets of predictors whose coefficients share one learned scale."""
    indices: tuple[Term, ...]
    """Sets of area predictors that enter as their first principal component."""

    def __str__(self) -> str:
        return self.text

    @cached_property
    def groups(self) -> Term:
        return tuple(dict.fromkeys(name for term in self.varying for name in term.groups))

    @cached_property
    def columns(self) -> Term:
        """Every column on the right-hand side."""
        terms = (*self.fixed, *self.pooled, *self.indices, *(v.slope for v in self.varying))
        return tuple(dict.fromkeys([*(name for term in terms for name in term), *self.groups]))


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    if "`" in name or not name:
        raise InputError(f"A formula cannot name the column {name!r}; please rename it.")
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and name not in ("True", "False", "None")
    return name if plain else f"`{name}`"


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """Read a formula such as `support ~ pres_vote + (1|race) + (1 + female|state)`."""
    description = _describe(text)
    if description.response is None:
        raise InputError(f"The formula {text!r} needs an answer column, as in 'y ~ (1|state)'.")
    response = _names(description.response.term)
    if len(response) != 1:
        raise InputError(f"The formula {text!r} must have one column before the '~'.")

    fixed: list[Term] = []
    sets: dict[str, list[Term]] = {"pooled": [], "index": []}
    for term in description.common_terms:
        parts = getattr(term, "components", [])
        call = getattr(parts[0], "call", None) if len(parts) == 1 else None
        if call is not None and call.callee in sets:
            sets[call.callee].append(_arguments(call))
        else:
            fixed.append(_names(term))
    varying = [Varying(_names(term.factor), _names(term.expr)) for term in description.group_terms]
    formula = Formula(
        text,
        response[0],
        tuple({frozenset(term): term for term in fixed}.values()),
        tuple({(frozenset(v.groups), frozenset(v.slope)): v for v in varying}.values()),
        tuple(sets["pooled"]),
        tuple(sets["index"]),
    )
    if formula.response in formula.columns:
        raise InputError(f"{formula.response!r} cannot be both the answer and a predictor.")
    if not (fixed or varying or formula.columns) or not all(v.groups for v in varying):
        raise InputError(f"The formula {text!r} has an empty term or none; try 'y ~ (1|state)'.")
    if len(fixed) + len(varying) > MOST_TERMS:
        raise InputError(f"The formula has more than {MOST_TERMS} terms, which is the limit.")
    return formula


def _describe(text: str) -> Any:
    from formulae import model_description

    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The formula is longer than the limit of {MOST_CHARACTERS:,} characters.")
    pieces = text.split("`")
    # Slopes are always independent of their intercepts, so lme4's || means the same as |.
    pieces[::2] = [piece.replace("||", "|") for piece in pieces[::2]]
    operators = "".join(pieces[::2])
    # Products multiply out, so their size is bounded before the parser starts on them.
    size = (operators.count("+") + 1) * 2 ** operators.count("*")
    if size > 4096 or "**" in operators:
        raise InputError("The formula has too many products; write interactions out as 'a:b'.")
    try:
        return model_description("`".join(pieces))
    except Exception as error:  # formulae's errors share no base class
        raise InputError(
            f"The formula {text!r} cannot be read. Write it like 'y ~ x + (1|state)', "
            "with `backticks` around names that have spaces or symbols."
        ) from error


def _names(term: Any) -> Term:
    if type(term).__name__ == "Intercept":
        return ()
    parts = getattr(term, "components", [term])
    for part in parts:
        plain = type(part).__name__ == "Variable" and isinstance(part.name, str)
        if not plain or part.reference is not None:
            raise InputError(
                f"{str(getattr(part, 'name', part))!r} is not a column's name. Formulas run no "
                "code: add the column to the data first."
            )
    return tuple(part.name for part in parts)


def _arguments(call: Any) -> Term:
    if call.kwargs or {type(argument).__name__ for argument in call.args} != {"LazyVariable"}:
        raise InputError(f"{call.callee}() takes names of columns, as in {call.callee}(a, b).")
    return tuple(dict.fromkeys(argument.name for argument in call.args))
