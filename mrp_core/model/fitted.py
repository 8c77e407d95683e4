"""A model with its data and its draws: what every summary of a fit starts from."""

from dataclasses import dataclass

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

    @property
    def draw_count(self) -> int:
        return self.posterior.parameters.shape[1]
