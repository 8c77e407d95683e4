"""Where to draw the group SDs from: a close, heavier-tailed copy of their posterior."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from mrp_core.engines.tuning import SHAPE_DEGREE, SHAPE_RANGE, SHAPE_RIDGE

_LOGISTIC_SD = np.pi / np.sqrt(3)
_LARGEST_SD = 1e3
_GRID = np.sinh(np.linspace(-3.2, 3.2, 120))  # in SDs of the proposal, out to 12


@dataclass(frozen=True, eq=False)
class Proposal:
    """Independent folded logistic distributions on asinh(sd / unit). Arrays are `[sd, 1]`.

    A group SD's posterior is flat near zero and has a power-law tail, and so has this.
    """

    unit: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def first_guess(cls, standard_errors: np.ndarray, prior_scales: np.ndarray) -> Proposal:
        unit = np.minimum(standard_errors, prior_scales)[:, None]
        centre = np.arcsinh(0.5 * prior_scales[:, None] / unit)
        return cls(unit, centre, np.clip(0.7 * centre, 0.4, 1.0))

    def draw(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        uniform = _latin_hypercube(len(self.unit), draws, rng)
        logistic = np.log(uniform / (1 - uniform)) / _LOGISTIC_SD
        return self.to_sds(self.centre + self.spread * logistic)

    def to_sds(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(self.unit * np.sinh(np.abs(points) + 1e-9), _LARGEST_SD)

    def to_points(self, sds: np.ndarray) -> np.ndarray:
        return np.arcsinh(sds / self.unit)

    def log_stretch(self, sds: np.ndarray) -> np.ndarray:
        """The log Jacobian of `to_sds`."""
        return np.log(sds**2 + self.unit**2).sum(axis=0) / 2

    def log_heights(self, points: np.ndarray) -> np.ndarray:
        """Each SD's own log density, on the scale of `points`."""
        rate = _LOGISTIC_SD / self.spread
        near = np.exp(-np.abs(points - self.centre) * rate)
        far = np.exp(-(points + self.centre) * rate)
        return np.log(rate * (near / (1 + near) ** 2 + far / (1 + far) ** 2) + 1e-300)

    def log_density(self, sds: np.ndarray) -> np.ndarray:
        return self.log_heights(self.to_points(sds)).sum(axis=0) - self.log_stretch(sds)

    def refit(self, sds: np.ndarray, weights: np.ndarray) -> Proposal:
        """Match the weighted draws' second and fourth moments, which folding leaves alone."""
        squares = self.to_points(sds) ** 2
        second = (squares * weights).sum(axis=1, keepdims=True)
        fourth = (squares**2 * weights).sum(axis=1, keepdims=True)
        centre = np.maximum((3 * second**2 - fourth) / 2, (0.45 * second) ** 2) ** 0.25
        spread = np.sqrt(np.maximum(second - centre**2, (self.spread / 4) ** 2))
        return Proposal(self.unit, centre, spread)


class ShapedProposal:
    """A `Proposal` with each SD's density reshaped to follow a pilot sample, held as a histogram.

    The log posterior is nearly a sum over the SDs, so regressing the log weights on a few bounded
    polynomials of each finds its skew far better than moments could (Richard and Zhang 2007).
    """

    def __init__(
        self, base: Proposal, sds: np.ndarray, log_posterior: np.ndarray, weights: np.ndarray
    ) -> None:
        self._base = base
        points = base.to_points(sds)
        mean = (points * weights).sum(axis=1, keepdims=True)

        def polynomials(points: np.ndarray) -> np.ndarray:
            """`[sd, point, degree]`, flat in the tails so that these stay the base's."""
            return chebvander(np.tanh((points - mean) / (2.5 * base.spread)), SHAPE_DEGREE)[
                :, :, 1:
            ]

        basis = polynomials(points).transpose(1, 0, 2).reshape(len(weights), -1)
        errors = np.fmax(log_posterior, np.nanmax(log_posterior) - 50) - base.log_density(sds)
        trust = np.sqrt(weights) / np.sqrt(weights).sum()
        basis, errors = basis - trust @ basis, errors - trust @ errors
        squares = np.einsum("dp,dq->pq", basis * trust[:, None], basis)
        squares += SHAPE_RIDGE * np.eye(len(squares))
        slopes = np.linalg.solve(squares, (trust * errors) @ basis).reshape(len(sds), SHAPE_DEGREE)

        steps = np.abs(base.centre + base.spread * _GRID)
        self._edges = np.sort(np.hstack([np.zeros_like(mean), steps]), axis=1)
        middles = (self._edges[:, 1:] + self._edges[:, :-1]) / 2
        shape = np.einsum("spd,sd->sp", polynomials(middles), slopes)
        shape -= np.einsum("spd,sd,p->s", polynomials(points), slopes, weights)[:, None]
        heights = np.exp(base.log_heights(middles) + shape.clip(*SHAPE_RANGE))
        masses = np.cumsum(heights * np.diff(self._edges), axis=1)
        past_the_grid = np.full_like(mean, -np.inf)
        self._log_heights = np.hstack([np.log(heights / masses[:, -1:]), past_the_grid])
        self._masses = np.hstack([np.zeros_like(mean), masses / masses[:, -1:]])

    def draw(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        uniforms = _latin_hypercube(len(self._edges), draws, rng)
        points = list(map(np.interp, uniforms, self._masses, self._edges, strict=True))
        return self._base.to_sds(np.reshape(points, uniforms.shape))

    def log_density(self, sds: np.ndarray) -> np.ndarray:
        total = -self._base.log_stretch(sds)
        for sd, points in enumerate(self._base.to_points(sds)):
            total += self._log_heights[sd, self._edges[sd, 1:].searchsorted(points)]
        return total


def _latin_hypercube(sds: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Uniform numbers `[sd, draw]` that cover each SD's range evenly."""
    strata = rng.permuted(np.broadcast_to(np.arange(draws), (sds, draws)), axis=1)
    return (strata + rng.uniform(1e-9, 1 - 1e-9, strata.shape)) / draws
