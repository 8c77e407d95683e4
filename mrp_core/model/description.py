"""The one description of a model that both engines read, and what both return."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np
from scipy import sparse

from mrp_core.families import Family
from mrp_core.model.cells import Cells
from mrp_core.model.design import Design, make_design
from mrp_core.model.priors import LearnedSd, sd_log_density
from mrp_core.model.terms import Block, check_size

# Speed only: a block of predictions stays in the cache. With many cells it is larger, since threads
# take turns between blocks.
_BLOCK_VALUES, _MANY_CELLS = 2**16, 20_000

Progress = Callable[[float, str], object]
"""Told the fraction done and what is happening. Raising from it cancels the work."""


class Model:
    """Normal parameters with known or learned SDs, and counts that depend on them.

    The parameters are each block's coefficients less their prior means, by level and then axis, and
    then the family's own. `offsets[cell, axis]` are added to the linear predictor.
    """

    def __init__(
        self, blocks: list[Block], family: Family, cells: Cells, offsets: np.ndarray | None = None
    ) -> None:
        self.blocks, self.family, self.offsets = blocks, family, offsets
        self.counts, self.weighting = cells.counts, cells.weighting
        *starts, self.coefficients = accumulate((block.size for block in blocks), initial=0)
        self.starts = dict(zip(blocks, starts, strict=True))
        self._owners = [block for block in blocks if not block.first_axis]
        self.size = sum(b.size * len(b.prior.by_axis) for b in self._owners) + family.extras
        self._means = [block for block in blocks if block.prior.mean]
        check_size(self.size)
        positions = [self.starts[block] + block.level_of_cell for block in blocks]
        self.design: Design = make_design(blocks, positions, cells.columns, len(cells.counts))
        self.learned = list(dict.fromkeys(sd for b in blocks for sd in b.prior.learned if sd))
        self.sd_priors = np.array([sd[1:] for sd in self.learned], float).reshape(-1, 3).T
        """The learned SDs' scales, degrees of freedom and dimensions."""

    @property
    def sd_scales(self) -> np.ndarray:
        return self.sd_priors[0]

    def sd_log_prior(self, sds: np.ndarray) -> np.ndarray:
        return sd_log_density(sds, *self.sd_priors)

    def sd_places(self, learned: Iterable[LearnedSd | None]) -> list[int]:
        """Rows of `all_sds`."""
        return [self.learned.index(sd) if sd else len(self.learned) for sd in learned]

    @staticmethod
    def all_sds(learned: np.ndarray) -> np.ndarray:
        """`[sd, ...]`: the learned SDs, then a 1 for the parameters that have none."""
        return np.concatenate([learned, np.ones((1, *learned.shape[1:]))])

    @cached_property
    def sd_of_parameter(self) -> np.ndarray:
        places = [self.sd_places(block.prior.learned) * block.size for block in self._owners]
        return np.array([*chain(*places), *self.sd_places([None] * self.family.extras)])

    @cached_property
    def multipliers(self) -> np.ndarray:
        """Each parameter's prior SD is this times its row of `all_sds`."""
        of_blocks = [block.prior.multipliers().ravel() for block in self._owners]
        return np.concatenate([*of_blocks, np.ones(self.family.extras)])

    @cached_property
    def places(self) -> np.ndarray:
        """`[coefficient, axis]`: which parameter each is, or -1 where a term leaves an axis out."""
        places, stop = np.full((self.coefficients, self.family.width), -1), 0
        for block, start in self.starts.items():
            axes, first = len(block.prior.by_axis), block.first_axis
            stop += 0 if first else block.size * axes
            numbers = np.arange(stop - block.size * axes, stop).reshape(-1, axes)
            places[start : start + block.size, first : first + axes] = numbers
        return places

    @cached_property
    def ties(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of parameters, and the prior precision of their difference when their SD is 1."""
        pairs, strengths = [np.empty((0, 2), int)], [np.empty(0)]
        for block, start in self.starts.items():
            if ties := block.prior.ties:
                for axis, multiplier in enumerate(block.prior.by_axis):
                    pairs.append(self.places[start + ties.pairs, axis])
                    strengths.append(ties.strengths / multiplier**2)
        return np.concatenate(pairs), np.concatenate(strengths)

    @cached_property
    def at_zero(self) -> np.ndarray:
        """`[cell, axis]`: the linear predictor when every parameter is zero."""
        means = np.zeros((len(self.counts), self.family.width))
        if self._means:
            means = self.design.predict(self.split(np.zeros((self.size, 1)))[0])[:, :, 0]
        return means if self.offsets is None else means + self.offsets

    def split(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`parameters[parameter, draw]` as `[coefficient, axis, draw]`, and the extras."""
        stop, means = self.size - self.family.extras, self._means
        if stop == self.coefficients * self.family.width and not means:
            shape = (self.coefficients, -1, parameters.shape[1])
            return parameters[:stop].reshape(shape), parameters[stop:]
        coefficients = parameters.take(self.places, axis=0)
        coefficients[self.places < 0] = 0
        for block in means:
            coefficients[self.starts[block], block.first_axis] += block.prior.mean
        return coefficients, parameters[stop:]

    def predictions(self, parameters: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Cells, their linear predictors and the extras, a cache-sized block of cells at a time."""
        coefficients, extras = self.split(parameters)
        coefficients = coefficients.astype(self._precision, order="C")
        values = _BLOCK_VALUES * (4 if self.counts.size > _MANY_CELLS else 1)
        step = max(16, values // coefficients[0].size)
        for start in range(0, len(self.counts), step):
            cells = slice(start, start + step)
            linear = self.design.predict(coefficients, cells)
            if self.offsets is not None:
                linear += self.offsets[cells, :, None].astype(linear.dtype)
            yield cells, linear, extras

    def log_likelihood(self, parameters: np.ndarray) -> np.ndarray:
        total = np.zeros(parameters.shape[1])
        for cells, linear, extras in self.predictions(parameters):
            total += self.family.log_likelihood(linear, extras, self.counts[cells])
        return total

    def log_likelihood_gradient(self, parameters: np.ndarray) -> np.ndarray:
        of_coefficients = np.zeros((*self.places.shape, parameters.shape[1]))
        of_extras = np.zeros((self.family.extras, parameters.shape[1]))
        for cells, linear, extras in self.predictions(parameters):
            by_cell, by_extra = self.family.gradient(linear, extras, self.counts[cells])
            self.design.add_transposed(by_cell, cells, of_coefficients)
            of_extras += by_extra
        return np.concatenate(
            [self._to_parameters @ of_coefficients.reshape(self.places.size, -1), of_extras]
        )

    @cached_property
    def _to_parameters(self) -> sparse.csr_array:
        used = np.flatnonzero(self.places >= 0)
        shape = (self.size - self.family.extras, self.places.size)
        return sparse.csr_array((np.ones(len(used)), (self.places.flat[used], used)), shape)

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
    note: str = ""
    """Who was left out of the fit, and why."""

    @property
    def verdict(self) -> str:
        checks = [f"{self.effective_draws:,.0f} effective draws"]
        if self.rhat is not None:
            checks.append(f"R-hat {self.rhat:.3f}")
        if self.divergences is not None:
            checks.append(f"{self.divergences:,} divergent")
        passed = f"Passed its checks: {self.method}, {', '.join(checks)}."
        return " ".join(filter(None, (passed, self.repair, self.note)))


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
