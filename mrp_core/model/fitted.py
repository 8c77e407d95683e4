"""A model with its data and its draws: what every summary of a fit starts from."""

from dataclasses import dataclass

from mrp_core.families import FAMILIES, FamilyName
from mrp_core.model.areas import Areas
from mrp_core.model.cells import Cells
from mrp_core.model.description import Model, Posterior
from mrp_core.model.formula import Formula


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    formula: Formula
    categories: tuple[str, ...]
    """The answers, in order; empty for a yes/no question."""
    cells: Cells
    areas: Areas | None
    model: Model
    posterior: Posterior
    engine: str
    seed: int
    stream: int
    """What the random numbers really start from: the seed and the data together."""
    survey_columns: frozenset[str]
    area_columns: frozenset[str]
    """The names alone of the columns that the survey and the area table had."""

    @property
    def family(self) -> FamilyName:
        return next(name for name, kind in FAMILIES.items() if kind is type(self.model.family))

    @property
    def respondents(self) -> int:
        return int(self.cells.respondents.sum())

    @property
    def draw_count(self) -> int:
        return self.posterior.parameters.shape[1]
