"""Each kind of term in a formula, as blocks of coefficients that carry their own prior."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mrp_core.families import Family
from mrp_core.model import priors
from mrp_core.model.areas import index_name
from mrp_core.model.cells import Cells
from mrp_core.model.columns import Columns, cross, determines
from mrp_core.model.formula import Formula, Term
from mrp_core.model.predictors import Predictor, make_predictors
from mrp_core.model.priors import Prior


@dataclass(frozen=True, eq=False)
class Block:
    """Coefficients that multiply one predictor: one for each sampled level of `groups`.

    With no groups it is a single, ordinary coefficient.
    """

    predictor: Predictor
    groups: Term
    levels: Columns
    level_of_cell: np.ndarray
    prior: Prior

    @property
    def size(self) -> int:
        return len(self.prior.by_level)

    @property
    def name(self) -> str:
        return _varying_name(self.predictor, self.groups) if self.groups else self.predictor.name

    @cached_property
    def columns(self) -> set[str]:
        return {*self.groups, *(factor.column for factor in self.predictor.factors)}


def build_blocks(formula: Formula, cells: Cells, family: Family) -> list[Block]:
    """The blocks of every term, those without groups first."""
    ordinary = [*formula.fixed, *((index_name(names),) for names in formula.indices)]
    shared = [*_ordinary(ordinary, cells, family), *_pooled(formula, ordinary, cells, family)]
    return [*shared, *_varying(formula, shared, cells, family)]


def _ordinary(terms: list[Term], cells: Cells, family: Family) -> Iterator[Block]:
    for term in terms:
        prior = priors.coefficient(family) if term else priors.intercept(family)
        for predictor in make_predictors(term, terms, cells.columns, cells.respondents):
            yield _single(predictor, prior, cells)


def _pooled(formula: Formula, beside: list[Term], cells: Cells, family: Family) -> Iterator[Block]:
    for names in formula.pooled:
        prior = priors.pooled(family, f"pooled({', '.join(names)})", len(names))
        for name in names:
            for predictor in make_predictors((name,), beside, cells.columns, cells.respondents):
                yield _single(predictor, prior, cells)


def _varying(
    formula: Formula, shared: list[Block], cells: Cells, family: Family
) -> Iterator[Block]:
    predictors = [cells.columns[name] for name in set().union(*(b.columns for b in shared))]
    for term in formula.varying:
        groups = [cells.columns[name] for name in term.groups]
        level_of_cell, examples = cross(groups, len(cells.counts))
        levels = {name: cells.columns[name].take(examples) for name in term.groups}
        crossed = len(groups) + len(term.slope)
        describing = sum(determines(groups[0], each) for each in predictors) if crossed == 1 else 0
        respondents = np.bincount(level_of_cell, cells.respondents)
        beside = [other.slope for other in formula.varying if other.groups == term.groups]
        for predictor in make_predictors(term.slope, beside, cells.columns, cells.respondents):
            name = _varying_name(predictor, term.groups)
            prior = priors.varying(family, name, respondents, crossed, describing)
            yield Block(predictor, term.groups, levels, level_of_cell, prior)


def _single(predictor: Predictor, prior: Prior, cells: Cells) -> Block:
    return Block(predictor, (), {}, np.zeros(len(cells.counts), np.int64), prior)


def _varying_name(predictor: Predictor, groups: Term) -> str:
    return f"{predictor.name}|{':'.join(groups)}" if predictor.factors else ":".join(groups)
