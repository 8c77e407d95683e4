"""Ordered scales, by ordered probit. The family's extras are the log gaps between cutpoints."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from mrp_core.compiled import kernel
from mrp_core.model import priors
from mrp_core.model.families.base import weighted_sum

# Stands for the open ends of the scale: the normal density and tail are zero this far out.
_FAR = 1e3


@dataclass(frozen=True)
class Ordered:
    shares: int
    width = 1

    @property
    def extras(self) -> int:
        return self.shares - 2

    @cached_property
    def spacing(self) -> np.ndarray:
        """`[cutpoint, gap]`, from exp(extras) to cutpoints with the middle of the scale at zero."""
        steps = np.tri(self.shares - 1, self.extras, -1) * priors.CUTPOINT_SPAN / (self.shares - 1)
        return steps - (steps[self.extras // 2] + steps[(self.extras + 1) // 2]) / 2

    def cutpoints(self, extras: np.ndarray) -> np.ndarray:
        return np.einsum("cg,gd->cd", self.spacing, _exp(extras))

    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        overall = counts.sum(axis=0) + 0.5
        cutpoints = ndtri(overall.cumsum()[:-1] / overall.sum())
        extras = np.log(np.diff(cutpoints) * (self.shares - 1) / priors.CUTPOINT_SPAN)[:, None]
        return np.full((len(counts), 1, 1), -np.median(cutpoints)), extras

    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        chosen = np.nonzero(counts)
        lower, upper = self._bounds(linear, extras, chosen)
        return weighted_sum(counts[chosen], np.log(_mass(lower, upper)))

    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        chosen = np.nonzero(counts)
        at_lower, at_upper = (
            _hazards(*self._bounds(linear, extras, chosen)) * counts[chosen][:, None]
        )
        by_cell = _sum_by_cell(at_lower - at_upper, chosen[0])
        below, above = self._bound_slopes(chosen[1])
        by_gap = np.einsum("pg,pd->gd", above, at_upper) - np.einsum("pg,pd->gd", below, at_lower)
        return by_cell[:, None], by_gap * _exp(extras)

    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gaps are well determined, so they are held at their mean (a Gauss-Newton step)."""
        chosen = np.nonzero(counts)
        log_gaps = (extras * weights).sum(axis=1, keepdims=True)
        lower, upper = self._bounds(linear, log_gaps, chosen)
        at_lower, at_upper = _hazards(lower, upper)

        def mean(values: np.ndarray) -> np.ndarray:
            return (counts[chosen] * np.einsum("pd,d->p", values, weights))[:, None]

        below, above = (
            np.column_stack([-np.ones(len(slopes)), slopes * _exp(log_gaps).T])
            for slopes in self._bound_slopes(chosen[1])
        )
        both = mean(at_lower * at_upper)
        with_above = mean(at_upper * (at_upper + upper)) * above - both * below
        with_below = mean(at_lower * (at_lower - lower)) * below - both * above
        curvature = _sum_by_cell(
            above[:, :, None] * with_above[:, None] + below[:, :, None] * with_below[:, None],
            chosen[0],
        )
        slope = _sum_by_cell(mean(at_upper) * above - mean(at_lower) * below, chosen[0])
        # A step that nobody chose has only exp()'s own curvature to keep its gap small.
        for gap in np.flatnonzero(counts[:, 1:-1].sum(axis=0) == 0) + 1:
            curvature[:, gap, gap] += max(-slope[:, gap].mean(), 0)
        centre = np.empty(slope.shape)
        centre[:, 0], centre[:, 1:] = np.einsum("cd,d->c", linear[:, 0], weights), log_gaps.T
        return curvature, slope + np.einsum("cvw,cw->cv", curvature, centre)

    def tabulate(self, linear: np.ndarray) -> np.ndarray:
        return linear

    def probabilities(
        self,
        first: np.ndarray,
        first_rows: np.ndarray,
        second: np.ndarray,
        second_rows: np.ndarray,
        extras: np.ndarray,
    ) -> np.ndarray:
        cutpoints = self.cutpoints(extras).astype(np.float32, order="C")
        return _between_cutpoints(first, first_rows, second, second_rows, cutpoints)

    def _bounds(
        self, linear: np.ndarray, extras: np.ndarray, chosen: tuple[np.ndarray, ...]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The range of the latent error that gives each chosen (cell, category)."""
        end = np.full((1, extras.shape[1]), _FAR)
        edges = np.concatenate([-end, self.cutpoints(extras), end])
        centre = linear[chosen[0], 0]
        return edges[chosen[1]] - centre, edges[chosen[1] + 1] - centre

    def _bound_slopes(self, categories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.pad(self.spacing, ((1, 1), (0, 0)))
        return slopes[categories], slopes[categories + 1]


def _exp(log_gaps: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(log_gaps, -20, 5))


def _sum_by_cell(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, np.flatnonzero(np.diff(cells, prepend=-1)))


def _mass(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The normal probability between two bounds, taken in the left tail, where it is exact."""
    left, right = np.minimum(lower, -upper), np.minimum(upper, -lower)
    return np.maximum(ndtr(right) - ndtr(left), 1e-300)


def _hazards(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The normal density at each bound, over the mass between them."""
    squares = np.minimum(np.array([lower, upper]) ** 2, 1400)
    return np.exp(-squares / 2) / (np.sqrt(2 * np.pi) * _mass(lower, upper))


@kernel
def _between_cutpoints(
    first: np.ndarray,
    first_rows: np.ndarray,
    second: np.ndarray,
    second_rows: np.ndarray,
    cutpoints: np.ndarray,
) -> np.ndarray:
    """Normal probabilities by Abramowitz and Stegun's 26.2.19, which needs no exp()."""
    f = np.float32
    cuts, draws = cutpoints.shape
    chances = np.empty((len(first_rows), cuts + 1, draws), np.float32)
    below = np.empty(draws, np.float32)
    for cell in range(len(first_rows)):
        a, b = first_rows[cell], second_rows[cell]
        for draw in range(draws):
            below[draw] = 0
        for cut in range(cuts):
            for draw in range(draws):
                bound = cutpoints[cut, draw] - first[a, 0, draw] - second[b, 0, draw]
                x = min(abs(bound), f(12))
                power = f(0.0000380036) + x * (f(0.0000488906) + x * f(0.0000053830))
                power = f(0.0211410061) + x * (f(0.0032776263) + x * power)
                power = f(1) + x * (f(0.0498673470) + x * power)
                power *= power
                power *= power
                power *= power
                tail = f(0.5) / (power * power)
                cumulative = max(tail if bound < 0 else f(1) - tail, below[draw])
                chances[cell, cut, draw] = cumulative - below[draw]
                below[draw] = cumulative
        for draw in range(draws):
            chances[cell, cuts, draw] = f(1) - below[draw]
    return chances
