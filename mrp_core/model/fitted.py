"""A model with its data and its draws: what every summary of a fit starts from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mrp_core.model.areas import Areas
from mrp_core.model.cells import Cells
from mrp_core.model.description import Model, Posterior
from mrp_core.model.formula import Formula


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    formula: Formula
    categories: tuple[str, ...]
    """The answers, in order; empty for a yes/no question."""
    cells: Cells
    areas: Areas | None
    model: Model
    posterior: Posterior
    stream: int
    """What the random numbers really start from: the seed and the data together."""
    standing: pd.DataFrame | None
    """Who stands where, if the likelihood knows."""

    @property
    def respondents(self) -> int:
        everyone = self.cells.margin(())
        return int(everyone[1].sum()) if everyone else 0

    def steps(self, name: str) -> list[Any]:
        """A column's levels in order. A walk has those between the sampled ones too."""
        paths = (b.path for b in self.model.blocks if b.path and b.groups[0] == name)
        sampled = self.cells.columns[name].series().categories
        return next((path.steps for path in paths), list(sampled))

    @property
    def draw_count(self) -> int:
        return self.posterior.parameters.shape[1]
