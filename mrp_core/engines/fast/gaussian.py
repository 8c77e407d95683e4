"""The model with a Gaussian in place of its likelihood, where everything has a closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mrp_core.engines.fast import cholesky
from mrp_core.engines.fast.leaves import Leaves, find_leaves
from mrp_core.engines.fast.pattern import entries_of, find_pattern
from mrp_core.model.description import Model
from mrp_core.model.ties import laplacian
from mrp_core.normal import standard_normal
from mrp_core.parallel import for_each


@dataclass(frozen=True, eq=False)
class Conditional:
    """The parameters' Gaussian given `sds[sd, draw]`, as a map from standard normal noise."""

    order: np.ndarray
    ties: sparse.csr_array | None
    sds: np.ndarray
    prior_precision: np.ndarray
    factor: cholesky.SparseFactor
    log_volume: np.ndarray
    """The log of the SDs' prior, the normal prior's constant and the map's Jacobian."""

    def log_marginal(self) -> np.ndarray:
        """The SDs' log posterior with the parameters integrated out, under the Gaussian."""
        return self.log_volume + squares(self.factor.shift) / 2

    def place(self, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The parameters at `noise`, and their log prior relative to the noise's own density.

        Adding the log likelihood to the second gives the log importance weight.
        """
        solved = self._solve(noise)
        exponents = noise * noise - solved * self._times_prior(solved)
        log_prior = self.log_volume + exponents.sum(axis=0, dtype=float) / 2
        return self._in_model_order(solved), log_prior

    def parameters_at(self, noise: np.ndarray) -> np.ndarray:
        return self._in_model_order(self._solve(noise))

    def adopt(self, other: Conditional, draws: np.ndarray) -> None:
        """Take the other's SDs, and all that follows from them, for the chosen draws."""
        for ours, theirs in zip(self._arrays(), other._arrays(), strict=True):
            np.copyto(ours, theirs, where=draws)

    def _arrays(self) -> list[np.ndarray]:
        return [self.sds, self.prior_precision, self.log_volume, *self.factor.arrays()]

    def noise_at(self, parameters: np.ndarray) -> np.ndarray:
        """The inverse of `place`."""
        ordered = parameters[self.order].astype(self.prior_precision.dtype)
        self.factor.multiply_upper(ordered)
        return ordered - self.factor.shift

    def noise_gradient(self, parameters: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        """The log posterior's gradient by the noise, from the log likelihood's by parameters."""
        total = gradient[self.order].astype(self.prior_precision.dtype)
        total = total - self._times_prior(parameters[self.order])
        self.factor.solve_lower(total)
        return total

    def prior_squares(self, parameters: np.ndarray) -> np.ndarray:
        """Twice the exponent of the parameters' prior, with the sign turned."""
        ordered = parameters[self.order]
        return (ordered * self._times_prior(ordered)).sum(axis=0, dtype=float)

    def _times_prior(self, by_column: np.ndarray) -> np.ndarray:
        """The prior's precision matrix times these parameters."""
        tied = by_column if self.ties is None else by_column + self.ties @ by_column
        return tied * self.prior_precision

    def _solve(self, noise: np.ndarray) -> np.ndarray:
        solved = self.factor.shift + noise
        self.factor.solve_upper(solved)
        return solved

    def _in_model_order(self, by_column: np.ndarray) -> np.ndarray:
        parameters = np.empty_like(by_column)
        parameters[self.order] = by_column
        return parameters


class Gaussian:
    """A quadratic for each cell's log likelihood, which `match` moves towards the true one."""

    def __init__(self, model: Model, has_few_draws: bool = False) -> None:
        self.model, self._has_few_draws = model, has_few_draws
        width, extras = model.family.width, model.family.extras
        # A slot is one block on one axis, or one of the extras, which follow the axes.
        blocks, axes = np.nonzero(model.places[list(model.starts.values())] >= 0)
        self._axis_of_slot = np.append(axes, width + np.arange(extras)).astype(np.uint32)
        positions = np.empty((len(model.counts), len(self._axis_of_slot)), np.uint32)
        positions[:, : len(axes)] = model.places.take(
            model.design.positions[:, blocks] * width + axes
        )
        positions[:, len(axes) :] = np.arange(model.size - extras, model.size)
        self._values = np.ones(positions.shape)
        self._values[:, : len(axes)] = model.design.values[:, blocks]

        self._first = find_leaves(model)
        self.pattern = find_pattern(positions, model.size, model.ties[0], self._first.ravel())
        self._sd_of_column = model.sd_of_parameter[self.pattern.order]
        self._sd_sizes = np.bincount(self._sd_of_column, minlength=len(model.learned) + 1)
        linear, start = model.family.start(model.counts)
        linear = linear if model.offsets is None else linear + model.offsets[:, :, None]
        self._entries, self._right_side = self._assemble(
            *model.family.quadratic(linear, start, model.counts, np.ones(1))
        )
        # Single precision is twice as fast, and enough while its rounding of the data's precision
        # is small beside the prior's. The weights are exact for whatever factor comes out.
        largest = self._entries[self.pattern.starts[:-1]].max()
        self._number = np.float32 if largest < 2e5 else np.float64
        self._unit_precision = (model.multipliers[self.pattern.order] ** -2).astype(self._number)
        self._ties, self._tie_entries = None, np.zeros(len(self._entries), self._number)
        if len(model.ties[0]):
            columns = self.pattern.order.argsort()[model.ties[0]]
            ties = laplacian(columns, model.ties[1], model.size)
            self._ties = (sparse.diags_array(1 / self._unit_precision) @ ties).astype(self._number)
            upper = sparse.triu(self._ties)
            self._tie_entries[entries_of(self.pattern, upper.col, upper.row)] = upper.data
        self._leaves = self._share()

    def match(self, parameters: np.ndarray, weights: np.ndarray, step: float = 1.0) -> None:
        """Move towards the likelihood's average slope and curvature over weighted draws.

        This is a natural-gradient step of Gaussian variational inference. Unlike the curvature at
        the mode, the average allows for skew on rare outcomes.
        """
        family, counts = self.model.family, self.model.counts

        def measure(block: tuple[slice, np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
            cells, linear, extras = block
            return family.quadratic(linear, extras, counts[cells], weights)

        blocks = self.model.predictions(parameters)
        pieces = for_each(measure, blocks, 16 * counts.size * len(weights))
        entries, right_side = self._assemble(*map(np.concatenate, zip(*pieces, strict=True)))
        self._entries += step * (entries - self._entries)
        self._right_side += step * (right_side - self._right_side)
        self._leaves = self._share()

    def soften(self, centre: np.ndarray, by: float) -> None:
        """Take that share off the likelihood's curvature, and keep its slope at `centre`."""
        starts, rows, centre = self.pattern.starts, self.pattern.rows, centre[self.pattern.order]
        lower = sparse.csc_array((by * self._entries, rows, starts), (len(centre),) * 2)
        self._right_side -= lower @ centre + centre @ lower - lower.diagonal() * centre
        self._entries *= 1 - by
        self._leaves = self._share()

    def _share(self) -> Leaves | None:
        # On one axis, a few draws cost less to factorise whole than their shared part does to make.
        if not self._first.size or (self._has_few_draws and self._first.shape[1] == 1):
            return None
        multipliers = self.model.multipliers[self._first]
        return Leaves(self.pattern, self._entries, self._right_side, multipliers, self._number)

    def noise(self, rng: np.random.Generator, draws: int) -> np.ndarray:
        return standard_normal(rng, (self.model.size, draws)).astype(self._number, copy=False)

    def given(self, sds: np.ndarray) -> Conditional:
        every_sd = self.model.all_sds(sds)
        precision = (1 / every_sd**2).astype(self._number)[self._sd_of_column]
        precision *= self._unit_precision[:, None]
        if self._leaves:
            p = every_sd[self._sd_of_column[0]] ** -2
            factor: cholesky.SparseFactor = self._leaves.factorise(self._tie_entries, precision, p)
        else:
            right = self._right_side.astype(self._number)[:, None].repeat(sds.shape[1], axis=1)
            factor = cholesky.factorise(
                self.pattern, self._entries, self._tie_entries, precision, right
            )
        log_volume = (
            self.model.sd_log_prior(sds)
            - np.einsum("s,sd->d", self._sd_sizes, np.log(every_sd))
            + factor.log_volume()
        )
        return Conditional(self.pattern.order, self._ties, sds, precision, factor, log_volume)

    def standard_errors(self) -> np.ndarray:
        """For each learned SD, how well the data alone would fix a typical one of its effects."""
        tops = self.pattern.starts[:-1]
        diagonal = self._entries[tops] / (1 + self._tie_entries[tops])
        learned = len(self.model.learned)
        information = np.bincount(self._sd_of_column, diagonal / self._unit_precision)[:learned]
        return np.sqrt(self._sd_sizes[:learned] / (information + 1e-9))

    def _assemble(self, curvature: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        entries, right_side = np.zeros(len(self.pattern.rows)), np.zeros(self.model.size)
        if (at_zero := self.model.at_zero).any():
            slope = slope - np.einsum("cvw,cw->cv", curvature[:, :, : at_zero.shape[1]], at_zero)
        curvature, slope = np.ascontiguousarray(curvature), np.ascontiguousarray(slope)
        cholesky.assemble(
            self.pattern, self._values, self._axis_of_slot, curvature, slope, entries, right_side
        )
        return entries, right_side


def squares(vectors: np.ndarray) -> np.ndarray:
    return (vectors * vectors).sum(axis=0, dtype=float)
