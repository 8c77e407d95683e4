"""Where to draw the group SDs from: a close, heavier-tailed copy of their posterior."""

from dataclasses import dataclass

import numpy as np

_LOGISTIC_SD = np.pi / np.sqrt(3)
_LARGEST_SD = 1e3


@dataclass(frozen=True, eq=False)
class Proposal:
    """Independent folded logistic distributions on asinh(sd / unit). Arrays are `[sd, 1]`.

    A group SD's posterior is flat near zero and has a power-law tail, and so has this.
    """

    unit: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def first_guess(cls, standard_errors: np.ndarray, prior_scales: np.ndarray) -> "Proposal":
        unit = np.minimum(standard_errors, prior_scales)[:, None]
        centre = np.arcsinh(0.5 * prior_scales[:, None] / unit)
        return cls(unit, centre, np.clip(0.7 * centre, 0.4, 1.0))

    def draw(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """`[sd, draw]`, as a Latin hypercube, which covers each SD's range evenly."""
        shape = (len(self.unit), draws)
        strata = rng.permuted(np.broadcast_to(np.arange(draws), shape), axis=1)
        uniform = (strata + rng.uniform(1e-9, 1 - 1e-9, shape)) / draws
        logistic = np.log(uniform / (1 - uniform)) / _LOGISTIC_SD
        return self.to_sds(self.centre + self.spread * logistic)

    def to_sds(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(self.unit * np.sinh(np.abs(points) + 1e-9), _LARGEST_SD)

    def to_points(self, sds: np.ndarray) -> np.ndarray:
        return np.arcsinh(sds / self.unit)

    def log_stretch(self, sds: np.ndarray) -> np.ndarray:
        """The log Jacobian of `to_sds`."""
        return np.log(sds**2 + self.unit**2).sum(axis=0) / 2

    def log_density(self, sds: np.ndarray) -> np.ndarray:
        points, rate = self.to_points(sds), _LOGISTIC_SD / self.spread
        near = np.exp(-np.abs(points - self.centre) * rate)
        far = np.exp(-(points + self.centre) * rate)
        density = rate * (near / (1 + near) ** 2 + far / (1 + far) ** 2)
        return np.log(density + 1e-300).sum(axis=0) - self.log_stretch(sds)

    def refit(self, sds: np.ndarray, weights: np.ndarray) -> "Proposal":
        """Match the weighted draws' second and fourth moments, which folding leaves alone."""
        squares = self.to_points(sds) ** 2
        second = (squares * weights).sum(axis=1, keepdims=True)
        fourth = (squares**2 * weights).sum(axis=1, keepdims=True)
        centre = np.maximum((3 * second**2 - fourth) / 2, (0.45 * second) ** 2) ** 0.25
        spread = np.sqrt(np.maximum(second - centre**2, (self.spread / 4) ** 2))
        return Proposal(self.unit, centre, spread)
