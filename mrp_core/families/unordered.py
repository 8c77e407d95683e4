"""Unordered choices, by multinomial logit with no reference category."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import helmert

from mrp_core.compiled import kernel
from mrp_core.families.base import LARGEST_LOGIT, Family, Halves, smoothed_shares, weighted_sum


class Unordered(Family):
    title = "Unordered choices"
    model = "multinomial logistic regression"

    @property
    def width(self) -> int:
        return self.shares - 1

    @cached_property
    def contrasts(self) -> np.ndarray:
        """`[category, width]`, from linear predictors to logits that sum to zero.

        The columns are orthogonal and equally long, so the prior treats all categories alike, and
        the log odds of any two have the prior of a yes/no question.
        """
        return helmert(self.shares).T / np.sqrt(2)

    @cached_property
    def from_logits(self) -> np.ndarray:
        """`[category, width]`: the inverse of `contrasts`."""
        return self.contrasts / (self.contrasts**2).sum(axis=0)

    def effects(self, draws: np.ndarray) -> np.ndarray:
        """On each category's logit, summing to zero."""
        return self.contrasts @ draws

    def symbolic_log_likelihood(self, linear: Any, extras: Any, data: dict[str, Any]) -> Any:
        import pytensor.tensor as pt

        logits = pt.dot(linear, self.contrasts.T)
        return (data["counts"] * pt.special.log_softmax(logits, axis=1)).sum()

    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (np.log(smoothed_shares(counts)) @ self.from_logits)[:, :, None], np.empty((0, 1))

    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        logits = self._logits(linear)
        chosen = weighted_sum(counts.ravel(), logits.reshape(counts.size, -1))
        totals = _sum_categories(np.exp(logits, out=logits))
        return chosen - weighted_sum(counts.sum(axis=1), np.log(totals, out=totals))

    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        odds, contrasts = self.tabulate(linear), self.contrasts.astype(linear.dtype)
        return _slopes(odds, _sum_categories(odds), counts.astype(linear.dtype), contrasts), extras

    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        odds = self.tabulate(linear)
        chances = np.divide(odds, _sum_categories(odds)[:, None], dtype=float)
        trials = counts.sum(axis=1, keepdims=True)
        weighted = chances * weights
        products = weighted @ chances.transpose(0, 2, 1)
        # Row sums on the diagonal keep the covariance positive whatever the rounding.
        covariance = products.sum(axis=2)[:, :, None] * np.eye(self.shares) - products
        curvature = trials[:, :, None] * (self.contrasts.T @ covariance @ self.contrasts)
        slope = np.einsum("ck,kw->cw", counts - trials * weighted.sum(axis=2), self.contrasts)
        centre = np.einsum("cwd,d->cw", linear, weights)
        return curvature, slope + np.einsum("cvw,cw->cv", curvature, centre)

    def tabulate(self, linear: np.ndarray) -> np.ndarray:
        logits = self._logits(linear, -LARGEST_LOGIT)
        return np.exp(logits, out=logits)

    def probabilities(self, halves: Halves, rows: np.ndarray, extras: np.ndarray) -> np.ndarray:
        return _normalised_products(*halves, rows)

    def _logits(self, linear: np.ndarray, least: float = -np.inf) -> np.ndarray:
        return _logits_below_largest(
            self.contrasts.astype(linear.dtype), linear, linear.dtype.type(least)
        )


@kernel
def _logits_below_largest(contrasts: np.ndarray, linear: np.ndarray, least: float) -> np.ndarray:
    (categories, width), (cells, _, draws) = contrasts.shape, linear.shape
    logits = np.empty((cells, categories, draws), linear.dtype)
    largest, zero = np.empty(draws, linear.dtype), linear.dtype.type(0)
    for cell in range(cells):
        for draw in range(draws):
            largest[draw] = 0  # the logits sum to zero
        for category in range(categories):
            for axis in range(0, width, 3):  # three to a pass, which saves writes
                j, k = min(axis + 1, width - 1), min(axis + 2, width - 1)
                a, b = contrasts[category, axis], contrasts[category, j] if j > axis else zero
                c = contrasts[category, k] if k > j else zero
                for draw in range(draws):
                    logits[cell, category, draw] = (
                        (logits[cell, category, draw] if axis else zero)
                        + a * linear[cell, axis, draw]
                        + b * linear[cell, j, draw]
                        + c * linear[cell, k, draw]
                    )
            for draw in range(draws):
                largest[draw] = max(largest[draw], logits[cell, category, draw])
        for category in range(categories):
            for draw in range(draws):
                logit = logits[cell, category, draw] - largest[draw]
                logits[cell, category, draw] = max(logit, least)
    return logits


@kernel
def _sum_categories(odds: np.ndarray) -> np.ndarray:
    totals = np.zeros((odds.shape[0], odds.shape[2]), odds.dtype)
    for cell in range(odds.shape[0]):
        for category in range(odds.shape[1]):
            for draw in range(odds.shape[2]):
                totals[cell, draw] += odds[cell, category, draw]
    return totals


@kernel
def _slopes(
    odds: np.ndarray, totals: np.ndarray, counts: np.ndarray, contrasts: np.ndarray
) -> np.ndarray:
    """The contrasts of each cell's counts less those expected."""
    (categories, width), (cells, draws) = contrasts.shape, totals.shape
    slopes, residuals = np.zeros((cells, width, draws), odds.dtype), np.empty(draws, odds.dtype)
    for cell in range(cells):
        trials = counts[cell].sum()
        for category in range(categories):
            count = counts[cell, category]
            for draw in range(draws):
                residuals[draw] = count - trials * odds[cell, category, draw] / totals[cell, draw]
            for axis in range(width):
                contrast = contrasts[category, axis]
                for draw in range(draws):
                    slopes[cell, axis, draw] += contrast * residuals[draw]
    return slopes


@kernel
def _normalised_products(first: np.ndarray, second: np.ndarray, rows: np.ndarray) -> np.ndarray:
    _, categories, draws = first.shape
    chances = np.empty((len(rows), categories, draws), np.float32)
    total = np.empty(draws, np.float32)
    for cell in range(len(rows)):
        a, b = rows[cell, 0], rows[cell, 1]
        for draw in range(draws):
            total[draw] = 0
        for category in range(categories):
            for draw in range(draws):
                total[draw] += first[a, category, draw] * second[b, category, draw]
        for category in range(categories):
            for draw in range(draws):
                odds = first[a, category, draw] * second[b, category, draw]
                chances[cell, category, draw] = odds / total[draw]
    return chances
