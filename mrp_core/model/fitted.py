"""A model with its data and its draws: what every summary of a fit starts from."""

from dataclasses import dataclass

from mrp_core.model.areas import Areas
from mrp_core.model.cells import Cells
from mrp_core.model.description import Model, Posterior
from mrp_core.model.formula import Formula


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    formula: Formula
    cells: Cells
    areas: Areas | None
    model: Model
    posterior: Posterior
    engine: str
    seed: int

    @property
    def family(self) -> str:
        return self.cells.answers.family

    @property
    def categories(self) -> tuple[str, ...]:
        """The answers, in order; empty for a yes/no question."""
        return self.cells.answers.categories

    @property
    def respondents(self) -> int:
        return int(self.cells.respondents.sum())

    @property
    def draw_count(self) -> int:
        return self.posterior.parameters.shape[1]
