"""The plain ordered probit, in which groups differ in position on a scale and in nothing else.

The family's extras are the log gaps between cutpoints.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from mrp_core.families import normal_masses
from mrp_core.families.base import Family, Halves, weighted_sum

# The prior's median distance from the first cutpoint to the last, roughly, in probits.
CUTPOINT_SPAN = 2.5
_OPEN_END = 1e3


class OrderedProbit(Family):
    title = "Ordered, plain probit"
    model = "ordered probit regression"
    units = "probit scale"
    is_ordered = True
    is_logit = False

    @property
    def extras(self) -> int:
        return self.shares - 2

    @cached_property
    def spacing(self) -> np.ndarray:
        """`[cutpoint, gap]`, from exp(extras) to cutpoints with the middle of the scale at zero."""
        steps = np.tri(self.shares - 1, self.extras, -1) * CUTPOINT_SPAN / (self.shares - 1)
        return steps - (steps[self.extras // 2] + steps[(self.extras + 1) // 2]) / 2

    def cutpoints(self, extras: np.ndarray) -> np.ndarray:
        return np.einsum("cg,gd->cd", self.spacing, _exp(extras))

    def describe_priors(self) -> list[str]:
        return [
            f"Gaps between cutpoints: log-normal with median {CUTPOINT_SPAN} over the number of "
            "cutpoints, and log SD 1."
        ]

    def own_coefficients(
        self, extras: np.ndarray, categories: Sequence[str]
    ) -> dict[str, np.ndarray]:
        return {
            f"cutpoint {categories[at]} | {categories[at + 1]}": cutpoint[None]
            for at, cutpoint in enumerate(self.cutpoints(extras))
        }

    def symbolic_data(self, counts: np.ndarray) -> dict[str, np.ndarray]:
        cell, answer = np.nonzero(counts)
        return {"cell": cell, "answer": answer, "times": counts[cell, answer]}

    def symbolic_log_likelihood(self, linear: Any, extras: Any, data: dict[str, Any]) -> Any:
        import pytensor.tensor as pt

        cutpoints = pt.dot(self.spacing, pt.exp(extras)) if self.extras else pt.zeros(1)
        edges = pt.concatenate([[-_OPEN_END], cutpoints, [_OPEN_END]])
        centre = linear[:, 0][data["cell"]]
        lower, upper = edges[data["answer"]] - centre, edges[data["answer"] + 1] - centre
        side = pt.switch(lower > 0, -1, 1)  # work in the left tail, where erfc is exact
        mass = side * (pt.erfc(-side * upper / 2**0.5) - pt.erfc(-side * lower / 2**0.5)) / 2
        return pt.dot(data["times"], pt.log(mass + 1e-300))

    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        overall = counts.sum(axis=0) + 0.5
        cutpoints = ndtri(overall.cumsum()[:-1] / overall.sum())
        extras = np.log(np.diff(cutpoints) * (self.shares - 1) / CUTPOINT_SPAN)[:, None]
        return np.full((len(counts), 1, 1), -np.median(cutpoints)), extras

    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        chosen = np.nonzero(counts)
        masses = normal_masses.masses(linear, self._edges(extras), *chosen)
        return weighted_sum(counts[chosen], np.log(masses, out=masses))

    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        chosen = np.nonzero(counts)
        below, above = normal_masses.hazards(linear, self._edges(extras), *chosen)
        by_cell, by_edge = normal_masses.slopes(below, above, counts, *chosen)
        return by_cell, np.einsum("cg,cd->gd", self.spacing, by_edge[1:-1]) * _exp(extras)

    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gaps are well determined, so they are held at their mean (a Gauss-Newton step)."""
        chosen = np.nonzero(counts)
        log_gaps = (extras * weights).sum(axis=1, keepdims=True)
        edges = self._edges(log_gaps)
        at_lower, at_upper = normal_masses.hazards(
            linear, edges.repeat(len(weights), axis=1), *chosen
        )
        lower, upper = (edges[chosen[1] + side] - linear[chosen[0], 0] for side in (0, 1))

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

    def probabilities(self, halves: Halves, rows: np.ndarray, extras: np.ndarray) -> np.ndarray:
        cutpoints = self.cutpoints(extras).astype(np.float32, order="C")
        return normal_masses.every_category(*halves, rows, cutpoints)

    def _edges(self, extras: np.ndarray) -> np.ndarray:
        """`[edge, draw]`: the cutpoints, between the two open ends."""
        end = np.full((1, extras.shape[1]), _OPEN_END)
        return np.concatenate([-end, self.cutpoints(extras), end])

    def _bound_slopes(self, categories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.pad(self.spacing, ((1, 1), (0, 0)))
        return slopes[categories], slopes[categories + 1]


def _exp(log_gaps: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(log_gaps, -20, 5))


def _sum_by_cell(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, np.flatnonzero(np.diff(cells, prepend=-1)))
