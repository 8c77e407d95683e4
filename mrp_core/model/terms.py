"""Each kind of term in a formula, as blocks of coefficients that carry their own prior."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from math import prod

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.families import Family
from mrp_core.model import priors
from mrp_core.model.areas import index_name
from mrp_core.model.cells import Cells
from mrp_core.model.columns import Column, Columns, Levels, cross, determines
from mrp_core.model.formula import Call, Formula, Term
from mrp_core.model.predictors import Blend, Factor, Predictor, make_predictors
from mrp_core.model.priors import Prior
from mrp_core.model.ties import LevelOrder, Ties, spatial_ties, walk_ties

MOST_PARAMETERS = 100_000


@dataclass(frozen=True, eq=False)
class Block:
    """Coefficients that multiply one predictor: one for each level of `groups`.

    With no groups it is a single, ordinary coefficient.
    """

    name: str
    predictor: Predictor
    prior: Prior
    level_of_cell: np.ndarray
    levels: Columns = field(default_factory=dict)
    first_axis: int = 0
    """Above zero, it has no parameter: that of the block before acts on this axis too."""
    path: LevelOrder | None = None
    """What a walk runs over, which is the first of its groups."""

    @property
    def size(self) -> int:
        return len(self.prior.by_level)

    @property
    def groups(self) -> Term:
        return tuple(self.levels)

    @cached_property
    def columns(self) -> set[str]:
        return {*self.groups, *(factor.column for factor in self.predictor.factors)}


def build_blocks(
    formula: Formula,
    cells: Cells,
    family: Family,
    categories: Sequence[str],
    orders: Mapping[str, LevelOrder],
    neighbours: pd.DataFrame | None,
) -> list[Block]:
    """The blocks of every term, those without groups first."""
    terms = _Terms(formula, cells, family)
    shared = [*terms.ordinary(), *terms.pooled(), *terms.own(categories)]
    return [*shared, *terms.varying(), *terms.walks(orders), *terms.spatial(neighbours)]


class _Terms:
    def __init__(self, formula: Formula, cells: Cells, family: Family) -> None:
        self.formula, self.family = formula, family
        self.columns, self.respondents = cells.columns, cells.respondents
        self.fixed = [*formula.fixed, *((index_name(names),) for names in formula.indices)]
        self.everyone = np.zeros(len(cells.counts), np.int64)

    def ordinary(self) -> Iterator[Block]:
        for term in self.fixed:
            prior = priors.coefficient(self.family) if term else priors.intercept(self.family)
            for predictor in self._predictors(term, self.fixed):
                yield Block(predictor.name, predictor, prior, self.everyone)

    def pooled(self) -> Iterator[Block]:
        for call in self.formula.calls_of("pooled"):
            prior = priors.pooled(self.family, str(call), len(call.columns))
            for name in call.columns:
                for predictor in self._predictors((name,), self.fixed):
                    yield Block(predictor.name, predictor, prior, self.everyone)

    def own(self, categories: Sequence[str]) -> Iterator[Block]:
        """One coefficient on each answer's own column, which is a blend of them on every axis."""
        for call in self.formula.calls_of("own"):
            answers = Levels("", "", list(call.labels)).positions_in(categories)
            if (from_logits := self.family.from_logits) is None or (answers < 0).any():
                raise InputError(
                    f"own() gives a column to each of several answers, but {listed(call.labels)} "
                    f"are not all among this question's: {listed(categories, 20) or 'it has none'}."
                )
            values = np.array([self.columns[name].numbers() for name in call.columns])
            centres = np.average(values, axis=1, weights=self.respondents)
            squares = ((values - centres[:, None]) ** 2).mean(axis=0)
            scale = 2 * np.average(squares, weights=self.respondents) ** 0.5 or 1.0
            factors = tuple(map(Factor, call.columns, centres * (() in self.fixed), repeat(scale)))
            for axis, weights in enumerate(from_logits[answers].T):
                blend = Blend(factors, tuple(weights))
                yield Block(str(call), blend, priors.own(), self.everyone, first_axis=axis)

    def varying(self) -> Iterator[Block]:
        for term in self.formula.varying:
            groups = [self.columns[name] for name in term.groups]
            level_of_cell, examples = cross(groups, len(self.everyone))
            levels = {name: self.columns[name].take(examples) for name in term.groups}
            crossed = len(groups) + len(term.slope)
            is_area = crossed == 1 and len(examples) >= priors.MANY_LEVELS
            describing = self._describing(groups[0]) if is_area else None
            smoothed = (call for call in self.formula.calls_of("walk", "spatial") if crossed == 1)
            by = next((call.name for call in smoothed if call.columns == term.groups), "")
            respondents = np.bincount(level_of_cell, self.respondents)
            beside = [other.slope for other in self.formula.varying if other.groups == term.groups]
            for predictor in self._predictors(term.slope, beside):
                name = ":".join(term.groups)
                name = f"{predictor.name}|{name}" if predictor.factors else name
                prior = priors.varying(self.family, name, respondents, crossed, describing, by)
                yield Block(name, predictor, prior, level_of_cell, levels)

    def walks(self, orders: Mapping[str, LevelOrder]) -> Iterator[Block]:
        """Each sampled area has an effect in each sampled period."""
        for call in self.formula.calls_of("walk"):
            columns = [self.columns[name] for name in call.columns]
            path = orders[call.columns[0]]
            shape = [len(column.levels.values) for column in columns]
            check_size(prod(shape))
            codes = np.indices(shape).reshape(len(shape), -1)
            levels = {
                c.levels.name: Column(at, c.levels) for c, at in zip(columns, codes, strict=True)
            }
            level_of_cell = np.ravel_multi_index([column.codes for column in columns], shape)
            ties = walk_ties(path.places(path.levels), prod(shape[1:]))
            scale = priors.WALK_SD_SCALES[len(columns) - 1]
            yield replace(self._tied(call, scale, ties, level_of_cell, levels), path=path)

    def spatial(self, neighbours: pd.DataFrame | None) -> Iterator[Block]:
        for call in self.formula.calls_of("spatial"):
            sampled = self.columns[name := call.columns[0]]
            areas, ties = spatial_ties(sampled.levels, neighbours)
            level_of_cell = sampled.levels.positions_in(areas.levels.labels)[sampled.codes]
            scale = priors.SPATIAL_SD_SCALES[self._describing(sampled) > 0]
            yield self._tied(call, scale, ties, level_of_cell, {name: areas})

    def _tied(
        self, call: Call, scale: float, ties: Ties, level_of_cell: np.ndarray, levels: Columns
    ) -> Block:
        respondents = np.bincount(level_of_cell, self.respondents, len(ties.own))
        prior = priors.tied(self.family, str(call), scale, respondents, ties)
        return Block(str(call), Predictor(), prior, level_of_cell, levels)

    def _predictors(self, term: Term, beside: list[Term]) -> list[Predictor]:
        return make_predictors(term, beside, self.columns, self.respondents)

    def _describing(self, group: Column) -> int:
        """How many predictors have one value for each of its levels."""
        calls = (call.columns for call in self.formula.calls_of("pooled", "own"))
        names = {name for term in (*self.fixed, *calls) for name in term}
        return sum(determines(group, self.columns[name]) for name in names)


def check_size(parameters: int) -> None:
    if parameters > MOST_PARAMETERS:
        raise InputError(
            f"The model has at least {parameters:,} parameters, and the limit is "
            f"{MOST_PARAMETERS:,}. Take out the term with the most levels."
        )
