"""Formulas in lme4's notation, read whole or refused, and never evaluated."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, product

from mrp_core.errors import InputError

MOST_CHARACTERS = 4000
MOST_TERMS = 200
_MOST_DEPTH, _DEPTH = 20, {"(": 1, ")": -1}
DATE_UNITS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
# Each function, with the most columns that it takes and an example.
_FUNCTIONS = {
    "pooled": (MOST_TERMS, "pooled(a, b)"),
    "index": (MOST_TERMS, "index(a, b)"),
    "own": (MOST_TERMS, "own(Red = red_share, Blue = blue_share)"),
    "walk": (2, "walk(year) or walk(week(date), state)"),
    "spatial": (1, "spatial(county)"),
}
_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_TOKEN = re.compile(rf"{_NAME}|[\w.]+|\S")

Term = tuple[str, ...]
"""The columns that are multiplied or crossed. The empty term is the intercept."""


@dataclass(frozen=True)
class Varying:
    """An intercept, or the slope of `slope`, for each level of the crossing `groups`."""

    groups: Term
    slope: Term = ()


@dataclass(frozen=True)
class Call:
    name: str
    columns: Term
    labels: Term = ()
    """The unit of a walk's dates, or the answer that each column of `own` belongs to."""

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.columns)})"


@dataclass(frozen=True)
class Formula:
    text: str
    response: str
    fixed: tuple[Term, ...]
    varying: tuple[Varying, ...]
    calls: tuple[Call, ...]

    def __str__(self) -> str:
        return self.text

    def calls_of(self, *names: str) -> list[Call]:
        return [call for call in self.calls if call.name in names]

    def date_unit(self, column: str) -> str:
        """The unit of a walk over that column's dates, or nothing."""
        walks = (call for call in self.calls_of("walk") if call.columns[0] == column)
        return next(("".join(call.labels) for call in walks), "")

    @property
    def pooled(self) -> tuple[Term, ...]:
        return tuple(call.columns for call in self.calls_of("pooled"))

    @cached_property
    def indices(self) -> tuple[Term, ...]:
        return tuple(call.columns for call in self.calls_of("index"))

    @cached_property
    def walks(self) -> tuple[Term, ...]:
        return tuple(call.columns for call in self.calls_of("walk"))

    @cached_property
    def spatial(self) -> Term:
        return tuple(call.columns[0] for call in self.calls_of("spatial"))

    @cached_property
    def groups(self) -> Term:
        """The columns that enter by their levels."""
        return _names([*(term.groups for term in self.varying), *self.walks])

    @cached_property
    def predictors(self) -> Term:
        """The columns that are multiplied by a coefficient."""
        calls = (call.columns for call in self.calls_of("pooled", "index", "own"))
        return _names([*self.fixed, *calls, *(term.slope for term in self.varying)])

    @cached_property
    def columns(self) -> Term:
        """Every column on the right-hand side."""
        return _names([self.predictors, self.groups])


def _names(terms: Iterable[Term]) -> Term:
    return tuple(dict.fromkeys(name for term in terms for name in term))


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    if "`" in name or not name:
        raise InputError(f"A formula cannot name the column {name!r}; please rename it.")
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and name not in ("True", "False", "None")
    return name if plain else f"`{name}`"


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """Read a formula such as `support ~ pres_vote + (1|race) + (1 + female|state)`."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The formula is longer than the limit of {MOST_CHARACTERS:,} characters.")
    response, terms = _Parser(text).formula()
    terms = _distinct([*terms, *(more for term in terms for more in _implied(term))])
    formula = Formula(
        text,
        response,
        tuple(sorted((term for term in terms if isinstance(term, tuple)), key=bool)),
        tuple(term for term in terms if isinstance(term, Varying)),
        tuple(term for term in terms if isinstance(term, Call)),
    )
    if formula.response in formula.columns:
        raise InputError(f"{formula.response!r} cannot be both the answer and a predictor.")
    if not terms:
        raise InputError(f"The formula {text!r} has no terms; try 'y ~ (1|state)'.")
    return formula


_AnyTerm = Term | Varying | Call


def _implied(term: _AnyTerm) -> list[_AnyTerm]:
    """Smoothing stands beside each level's own effect, and an area's path beside the common one."""
    if not isinstance(term, Call) or term.name not in ("spatial", "walk"):
        return []
    common = [Call("walk", term.columns[:1], term.labels)] if term.columns[1:] else []
    return [*(Varying((name,)) for name in term.columns), *common]


class _Parser:
    """Recursive descent, with R's precedence. Whatever it cannot place is an error."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, deque([*_TOKEN.findall(text), ""])

    def formula(self) -> tuple[str, list[_AnyTerm]]:
        if "~" not in self._tokens or self._tokens[0] == "~":
            raise InputError(
                f"The formula {self._text!r} needs an answer column, as in 'y ~ (1|state)'."
            )
        response = self._name()
        self._expect("~")
        if max(accumulate(_DEPTH.get(token, 0) for token in self._tokens)) > _MOST_DEPTH:
            raise InputError("The formula has too many brackets within brackets.")
        terms = self._sum([()])
        self._expect("")
        return response, terms

    def _sum(self, terms: list[_AnyTerm]) -> list[_AnyTerm]:
        sign = self._take("+", "-") or "+"
        while sign:
            if number := self._take("0", "1"):
                has_intercept = (number == "1") == (sign == "+")
                others = [term for term in terms if term != ()]
                terms = [(), *others] if has_intercept else others
            elif sign == "+":
                terms = _distinct([*terms, *self._product()])
            else:
                removed = set(map(_identity, self._product()))
                if not removed & set(map(_identity, terms)):
                    raise self._error("it takes away a term that it does not have")
                terms = [term for term in terms if _identity(term) not in removed]
            sign = self._take("+", "-")
        return terms

    def _product(self) -> list[_AnyTerm]:
        terms = self._crossing()
        while operator := self._take("*", "/"):
            right = self._crossing()
            if operator == "*":
                terms = _distinct([*terms, *right, *self._cross(terms, right)])
            else:
                outer = _names(self._plain(terms))
                terms = _distinct([*terms, *self._cross([outer], right)])
        return terms

    def _crossing(self) -> list[_AnyTerm]:
        terms = self._atom()
        while self._take(":"):
            terms = self._cross(terms, self._atom())
        return terms

    def _atom(self) -> list[_AnyTerm]:
        if self._take("("):
            return self._bracket()
        name = self._name()
        if not self._take("("):
            return [(name,)]
        if name not in _FUNCTIONS:
            raise InputError(
                f"'{name}(...)' is not a column's name. Formulas run no code: add the column to "
                "the data first."
            )
        return [self._call(name)]

    def _call(self, name: str) -> Call:
        most, example = _FUNCTIONS[name]
        why = f"{name}() takes names of columns, as in {example}"
        columns: list[str] = []
        labels: list[str] = []
        while not columns or self._take(","):
            word = self._name(why)
            if name == "own":
                self._expect("=", why)
                labels, word = [*labels, word], self._name(why)
            elif name == "walk" and not columns and word in DATE_UNITS and self._take("("):
                labels, word = [word], self._name(why)
                self._expect(")")
            if len(columns) == most or (name == "own" and word in columns):
                raise self._error(why)
            columns.append(word)
        self._expect(")")
        return Call(name, _names([tuple(columns)]), tuple(labels))

    def _bracket(self) -> list[_AnyTerm]:
        if not self._has_bar():
            terms = self._sum([])
        else:
            slopes = self._plain(self._sum([()]))
            self._expect("|")
            self._take("|")  # slopes are always independent, so lme4's || is the same as |
            groups = self._plain(self._sum([]))
            if not (slopes and groups and all(groups)):
                raise self._error("one side of a '|' is empty")
            terms = _distinct(Varying(group, slope) for slope in slopes for group in groups)
        self._expect(")")
        return terms

    def _has_bar(self) -> bool:
        """Whether the bracket just opened has a `|` of its own."""
        depth = 0
        for token in self._tokens:
            depth += _DEPTH.get(token, 0)
            if depth < 0 or (depth == 0 and token == "|"):
                return depth == 0
        return False

    def _cross(self, left: list[_AnyTerm], right: list[_AnyTerm]) -> list[_AnyTerm]:
        pairs = product(self._plain(left), self._plain(right))
        return _distinct(map(_names, pairs))

    def _plain(self, terms: list[_AnyTerm]) -> list[Term]:
        plain = [term for term in terms if isinstance(term, tuple)]
        if len(plain) < len(terms):
            raise self._error("only columns can be multiplied, or stand beside a '|'")
        return plain

    def _name(self, why: str = "") -> str:
        if not re.fullmatch(_NAME, self._tokens[0]):
            raise self._error(why)
        return self._tokens.popleft().strip("`")

    def _take(self, *symbols: str) -> str:
        return self._tokens.popleft() if self._tokens[0] in symbols else ""

    def _expect(self, symbol: str, why: str = "") -> None:
        if self._tokens[0] != symbol:
            raise self._error(why)
        self._tokens.popleft()

    def _error(self, why: str = "") -> InputError:
        token = self._tokens[0]
        why = why or (f"{token!r} is out of place" if token else "it ends too soon")
        return InputError(
            f"The formula {self._text!r} cannot be read: {why}. Write it like "
            "'y ~ x + (1|state)', with `backticks` around names that have spaces or symbols."
        )


def _identity(term: _AnyTerm) -> object:
    """The same for `a:b` and `b:a`."""
    if isinstance(term, Varying):
        return frozenset(term.groups), frozenset(term.slope)
    return frozenset(term) if isinstance(term, tuple) else (term.name, frozenset(term.columns))


def _distinct(terms: Iterable[_AnyTerm]) -> list[_AnyTerm]:
    first: dict[object, _AnyTerm] = {}
    for term in terms:
        first.setdefault(_identity(term), term)
        if len(first) > MOST_TERMS:
            raise InputError(f"The formula has more than {MOST_TERMS} terms, which is the limit.")
    return list(first.values())
