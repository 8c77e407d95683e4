"""The one description of a model that both engines read, and what both return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mrp_core.errors import InputError
from mrp_core.families import Family
from mrp_core.model.design import KNOWN_SDS, LOG_GAP, Design, Terms

MOST_PARAMETERS = 100_000
_BLOCK_VALUES = 2**16

Progress = Callable[[float, str], object]
"""Told the fraction done and what is happening. Raising from it cancels the work."""


@dataclass(frozen=True, eq=False)
class Model:
    """Normal parameters with known or learned SDs, and counts that depend on them.

    The parameters are `family.width` values for each coefficient, then the family's own.
    """

    terms: Terms
    design: Design
    family: Family
    counts: np.ndarray

    def __post_init__(self) -> None:
        if self.size > MOST_PARAMETERS:
            raise InputError(
                f"The model has {self.size:,} parameters, and the limit is {MOST_PARAMETERS:,}. "
                "Take out the term with the most levels."
            )

    @property
    def coefficients(self) -> int:
        return self.terms.blocks[-1].coefficients.stop

    @property
    def size(self) -> int:
        return self.coefficients * self.family.width + self.family.extras

    @cached_property
    def sd_of_parameter(self) -> np.ndarray:
        blocks = self.terms.blocks
        sizes = [*(block.size * self.family.width for block in blocks), self.family.extras]
        which = np.array([*(block.sd for block in blocks), LOG_GAP])
        return np.repeat(which % (len(self.terms.sd_names) + len(KNOWN_SDS)), sizes)

    @staticmethod
    def all_sds(learned: np.ndarray) -> np.ndarray:
        """`[sd, draw]`: the learned SDs, then the known."""
        return np.concatenate([learned, KNOWN_SDS[:, None].repeat(learned.shape[1], axis=1)])

    def split(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views of `parameters[parameter, draw]`: `[coefficient, width, draw]` and the extras."""
        stop = self.coefficients * self.family.width
        shape = (self.coefficients, self.family.width, parameters.shape[1])
        return parameters[:stop].reshape(shape), parameters[stop:]

    def predictions(self, parameters: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Cells, their linear predictors and the extras, a cache-sized block of cells at a time."""
        coefficients, extras = self.split(parameters)
        coefficients = coefficients.astype(self._precision, order="C")
        step = max(16, _BLOCK_VALUES // coefficients[0].size)
        for start in range(0, len(self.counts), step):
            cells = slice(start, start + step)
            yield cells, self.design.predict(coefficients, cells), extras

    def log_likelihood(self, parameters: np.ndarray) -> np.ndarray:
        total = np.zeros(parameters.shape[1])
        for cells, linear, extras in self.predictions(parameters):
            total += self.family.log_likelihood(linear, extras, self.counts[cells])
        return total

    def log_likelihood_gradient(self, parameters: np.ndarray) -> np.ndarray:
        gradient = np.zeros(parameters.shape)
        of_coefficients, of_extras = self.split(gradient)
        for cells, linear, extras in self.predictions(parameters):
            by_cell, by_extra = self.family.gradient(linear, extras, self.counts[cells])
            self.design.add_transposed(by_cell, cells, of_coefficients)
            of_extras += by_extra
        return gradient

    @cached_property
    def _precision(self) -> type:
        # Rounding in single precision grows with a cell's count; here it stays under 0.01.
        return np.float32 if (self.counts**2).sum() < 1e9 else np.float64


@dataclass(frozen=True)
class Diagnostic:
    """How a posterior was drawn, and the evidence that it can be trusted."""

    method: str
    effective_draws: float
    rhat: float | None = None
    divergences: int | None = None
    repair: str | None = None
    """What the engine did when its first attempt failed its own check."""

    @property
    def verdict(self) -> str:
        checks = [f"{self.effective_draws:,.0f} effective draws"]
        if self.rhat is not None:
            checks.append(f"R-hat {self.rhat:.3f}")
        if self.divergences is not None:
            checks.append(f"{self.divergences:,} divergent")
        return f"Passed its checks: {self.method}, {', '.join(checks)}. {self.repair or ''}".strip()


@dataclass(frozen=True, eq=False)
class Posterior:
    """Equally weighted draws, one chain after another."""

    parameters: np.ndarray
    """`[parameter, draw]`, in single precision."""
    sds: np.ndarray
    """`[learned SD, draw]`."""
    diagnostic: Diagnostic
    chains: int = 1
    mean_only: bool = False
    """The draws are balanced to give a good mean, and say nothing reliable about spread."""
    diverging: np.ndarray | None = None
