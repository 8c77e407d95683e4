"""What a saved fit knows of its survey: counts of respondents that add up to nobody's row."""

from collections.abc import Collection
from itertools import combinations
from typing import NoReturn

import numpy as np

from mrp_core.errors import InputError
from mrp_core.model.cells import Cells
from mrp_core.model.columns import Column, Columns, Levels, cross
from mrp_core.model.fitted import FittedModel
from mrp_core.model.predictors import MOST_TEXT_LEVELS

Margin = tuple[Columns, np.ndarray]
_LEAST_RESPONDENTS = 5  # of a level; with fewer, its crossings would spell out somebody's row


class Margins(Cells):
    """Stands in for a fit's cells, which are nearly its respondents' rows. It has none."""

    margins: list[Margin]

    def __init__(self, levels: dict[str, Levels], margins: list[Margin]) -> None:
        columns = {name: Column(np.empty(0, np.int64), each) for name, each in levels.items()}
        vars(self).update(columns=columns, counts=np.empty((0, 1)), weighting=None)
        vars(self).update(margins=margins, has_answers=False)

    def __getattr__(self, name: str) -> NoReturn:
        if name not in ("tallies", "given"):
            raise AttributeError(name)
        raise InputError(
            "A saved fit holds nobody's answers. Fit the survey again to check the model, to use "
            "finite=True, or to say who stands."
        )

    def margin(self, names: Collection[str]) -> Margin | None:
        return next((each for each in self.margins if set(names) == set(each[0])), None)

    def with_totals(self, names: Collection[str]) -> Margin | None:
        """The columns crossed as if they were independent."""
        sides = list(filter(None, (self.margin([name]) for name in names)))
        if len(sides) < len(names):
            return None
        rows = np.indices([len(counts) for _, counts in sides]).reshape(len(sides), -1)
        columns: Columns = {}
        sizes = np.full(rows.shape[1], everyone := float(sides[0][1].sum()))
        for (side, counts), at in zip(sides, rows, strict=True):
            columns |= {name: column.take(at) for name, column in side.items()}
            sizes *= counts[at] / everyone
        return columns, sizes


def margins_of(fit: FittedModel) -> tuple[dict[str, Levels], list[Margin]]:
    """Each column's levels, and the tables of counts. A number such as income is only sketched."""
    cells = fit.cells
    levels = {name: column.levels for name, column in cells.columns.items()}
    if isinstance(cells, Margins):
        return levels, cells.margins

    def count(names: tuple[str, ...]) -> Margin:
        row_of_cell, examples = cross([cells.columns[name] for name in names], len(cells.counts))
        counts = np.bincount(row_of_cell, cells.respondents).astype(np.int64)
        return {name: cells.columns[name].take(examples) for name in names}, counts

    factors = (factor for block in fit.model.blocks for factor in block.predictor.factors)
    numbers = {factor.column for factor in factors if factor.level is None}
    numbers -= {*fit.formula.groups, *(fit.areas.keys if fit.areas else ())}
    common = [name for name in levels if count((name,))[1].min() >= _LEAST_RESPONDENTS]
    personal = {n for n in numbers if n not in common or len(levels[n].values) > MOST_TEXT_LEVELS}
    tables = [
        (),
        *((name,) for name in levels if name not in personal),
        *combinations([name for name in common if name not in personal], 2),
        # Its effects already show which of a term's levels were sampled.
        *(block.groups for block in fit.model.blocks),
    ]
    distinct = dict.fromkeys(tuple(sorted(names)) for names in tables)
    return levels | {name: _rounded(levels[name]) for name in personal}, list(map(count, distinct))


def _rounded(levels: Levels) -> Levels:
    """In 10 to 100 steps: enough to notice a population that is in other units."""
    digits = 1 - int(np.floor(np.log10(np.ptp(levels.numbers) or 1)))
    return Levels(levels.name, levels.table, np.unique(levels.numbers.round(digits)).tolist())
