"""Predictors on the model's own scale, with the constants that lead back to the user's units."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from mrp_core.errors import InputError, listed
from mrp_core.model.columns import Column, Columns
from mrp_core.model.formula import Term
from mrp_core.model.labels import level_key

MOST_TEXT_LEVELS = 60


@dataclass(frozen=True)
class Factor:
    """A standardised number, or the indicator of one `level` of a text column."""

    column: str
    centre: float
    scale: float
    level: str | None = None
    known: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}[{self.level}]"

    def values(self, column: Column) -> np.ndarray:
        if self.level is None:
            return (column.numbers() - self.centre) / self.scale
        if unknown := [
            label for label in column.levels.labels if level_key(label) not in self.known
        ]:
            raise InputError(
                f"No respondent has {self.column} {listed(unknown)}, which the "
                f"{column.levels.table} has. Write (1|{self.column}) to estimate such levels."
            )
        return (column.levels.positions_in([self.level]) == 0)[column.codes] - self.centre


@dataclass(frozen=True)
class Predictor:
    """A product of factors; with none, the constant 1."""

    factors: tuple[Factor, ...] = ()

    @property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors) or "Intercept"

    @property
    def scale(self) -> float:
        return prod(factor.scale for factor in self.factors)

    def values(self, columns: Columns) -> np.ndarray | float:
        return prod((factor.values(columns[factor.column]) for factor in self.factors), start=1.0)

    def in_user_units(self) -> list[tuple[tuple[str, ...], float]]:
        """Multiplied out: each product of raw factors that this holds, with its multiplier."""
        choices = [
            [((f.name,), 1.0), ((), -f.centre)] if f.centre else [((f.name,), 1.0)]
            for f in self.factors
        ]
        return [
            (sum((names for names, _ in pick), ()), prod(times for _, times in pick) / self.scale)
            for pick in product(*choices)
        ]


@dataclass(frozen=True)
class Blend(Predictor):
    """A weighted sum of factors that share one scale."""

    weights: tuple[float, ...] = ()

    @property
    def scale(self) -> float:
        return self.factors[0].scale

    def values(self, columns: Columns) -> np.ndarray | float:
        return np.dot(self.weights, [each.values(columns[each.column]) for each in self.factors])

    def in_user_units(self) -> list[tuple[tuple[str, ...], float]]:
        return [
            (names, weight * times)
            for weight, factor in zip(self.weights, self.factors, strict=True)
            for names, times in Predictor((factor,)).in_user_units()
        ]


def make_predictors(
    term: Term, beside: list[Term], columns: Columns, respondents: np.ndarray
) -> list[Predictor]:
    """The predictors of one term, in a model that also has the terms `beside`.

    A column is centred, or gives up a reference level, only when the model has the term without
    that column. Otherwise doing so would change the model, not just its scale.
    """
    present = {frozenset(other) for other in beside}
    factors = [
        _factors(columns[name], respondents, frozenset(term) - {name} in present) for name in term
    ]
    if prod(map(len, factors)) > 4 * MOST_TEXT_LEVELS:
        crossing = ":".join(term)
        raise InputError(f"{crossing} has too many levels for a predictor; write (1|{crossing}).")
    return [Predictor(chosen) for chosen in product(*factors)]


def _factors(column: Column, respondents: np.ndarray, centred: bool) -> list[Factor]:
    levels = column.levels
    name = levels.name
    shares = np.bincount(column.codes, respondents, len(levels.values)) / respondents.sum()
    if len(shares) == 1:
        raise InputError(
            f"{name!r} is {levels.labels[0]!r} for every respondent, so its effect cannot be "
            "estimated. Take it out of the formula."
        )
    # Mostly numbers means numbers with a slip in them, which is an error and not a category.
    if not levels.is_categorical and np.isfinite(levels.numbers).mean() > 0.5:
        numbers = levels.finite_numbers()
        mean = float((shares * numbers).sum())
        sd = float(np.sqrt((shares * (numbers - mean) ** 2).sum()))
        if sd <= 1e-12 * abs(mean):
            raise InputError(f"{name!r} hardly varies, so its effect cannot be estimated.")
        return [Factor(name, mean if centred else 0.0, 2 * sd)]
    if len(shares) > MOST_TEXT_LEVELS:
        raise InputError(f"{name!r} has too many levels for a predictor; write (1|{name}).")
    known = frozenset(levels.keys)
    return [
        Factor(name, share if centred else 0.0, 1.0, label, known)
        for level, (label, share) in enumerate(zip(levels.labels, shares.tolist(), strict=True))
        if not (centred and level == shares.argmax())
    ]
