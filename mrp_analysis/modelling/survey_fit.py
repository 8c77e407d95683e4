"""A fitted model, with what it remembers of the user's tables."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mrp_analysis.modelling.standing import stands
from mrp_core.families import FAMILIES, FamilyName
from mrp_core.fitting import Sampler, draw_posterior
from mrp_core.model.columns import Levels
from mrp_core.model.fitted import FittedModel
from mrp_core.model.ties import LevelOrder
from mrp_data.meaning.periods import period_column


@dataclass(frozen=True, eq=False, repr=False)
class SurveyFit(FittedModel):
    engine: str
    seed: int
    survey_columns: frozenset[str]
    area_columns: frozenset[str]
    """The names alone of the columns that the survey and the area table had."""
    standing: pd.DataFrame | None
    """Who stands where, if the likelihood knows."""

    @property
    def respondents(self) -> int:
        everyone = self.cells.margin(())
        return int(everyone[1].sum()) if everyone else 0

    def steps(self, name: str) -> list[Any]:
        """A column's levels in order. A walk has those between the sampled ones too."""
        path = self._path(name)
        return path.steps if path else list(self.cells.columns[name].series().categories)

    def places(self, levels: Levels) -> np.ndarray:
        """Where a column's levels lie: along its walk, or else in their own order."""
        if path := self._path(levels.name):
            return path.places(levels)
        return np.arange(len(levels.values)) if levels.ranks is None else levels.ranks

    def _path(self, name: str) -> LevelOrder | None:
        return next((b.path for b in self.model.blocks if b.path and b.groups[0] == name), None)

    @property
    def family(self) -> FamilyName:
        return next(name for name, kind in FAMILIES.items() if kind is type(self.model.family))

    @cached_property
    def period(self) -> str | None:
        """The column of time, if the model has one."""
        return period_column(self.formula)

    @property
    def periods(self) -> list[Any]:
        """In order. A walk has those between the sampled ones too."""
        return self.steps(self.period) if self.period else []

    def under(self, standing: pd.DataFrame | None) -> Self:
        """The fit that knows who stands, and so takes no party's absence for unpopularity."""
        is_news = self.standing is None and self.model.family.from_logits is not None
        if not is_news or standing is None or not {*standing} & {*self.cells.columns}:
            return self
        if (refit := self._refits.get(key := standing.to_csv(index=False))) is None:
            cells = self.cells
            is_open = stands(standing, self.categories, cells.columns, len(cells.counts))
            sampler = Sampler(self.engine)
            cells, model, draws = draw_posterior(cells, self.model, is_open, sampler, self.stream)
            refit = replace(
                self, cells=cells, model=model, posterior=draws, standing=standing.copy()
            )
            self._refits.clear()
            self._refits[key] = refit
        return refit

    @cached_property
    def _refits(self) -> dict[str, Self]:
        return {}
