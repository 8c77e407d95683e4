"""Yes/no answers, by logistic regression."""

from typing import Any

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.families.base import (
    LARGEST_LOGIT,
    Family,
    Halves,
    expit,
    smoothed_shares,
    weighted_sum,
)


class Binary(Family):
    title = "Yes or no"
    model = "logistic regression"
    has_categories = False

    def symbolic_log_likelihood(self, linear: Any, extras: Any, data: dict[str, Any]) -> Any:
        import pytensor.tensor as pt

        no, yes, logits = data["counts"][:, 0], data["counts"][:, 1], linear[:, 0]
        return (yes * logits - (no + yes) * pt.softplus(logits)).sum()

    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        no, yes = smoothed_shares(counts).T
        return np.log(yes / no)[:, None, None], np.empty((0, 1))

    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        logits = np.minimum(linear[:, 0], 2 * LARGEST_LOGIT)
        of_yes = weighted_sum(counts[:, 1].copy(), logits)
        odds = np.exp(logits, out=logits)
        odds += 1
        return of_yes - weighted_sum(counts[:, 0] + counts[:, 1], np.log(odds, out=odds))

    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        no, yes = counts.astype(linear.dtype).T[:, :, None, None]
        return yes - (no + yes) * expit(linear), extras

    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        logits = linear[:, 0]
        weights = weights.astype(logits.dtype)
        chance = expit(logits)
        trials = counts[:, 0] + counts[:, 1]
        curvature = trials * np.einsum("cd,cd,d->c", chance, 1 - chance, weights)
        slope = counts[:, 1] - trials * np.einsum("cd,d->c", chance, weights)
        at_zero = slope + curvature * np.einsum("cd,d->c", logits, weights)
        return curvature[:, None, None], at_zero[:, None]

    def tabulate(self, linear: np.ndarray) -> np.ndarray:
        """Odds, which multiply, so that a cell costs one division and no exp()."""
        with np.errstate(over="ignore"):
            return np.exp(linear, out=linear)

    def probabilities(self, halves: Halves, rows: np.ndarray, extras: np.ndarray) -> np.ndarray:
        return _from_odds(*halves, rows)


@kernel
def _from_odds(first: np.ndarray, second: np.ndarray, rows: np.ndarray) -> np.ndarray:
    chance = np.empty((len(rows), 1, first.shape[2]), np.float32)
    one, largest = np.float32(1), np.float32(1e30)
    for cell in range(len(rows)):
        a, b = rows[cell, 0], rows[cell, 1]
        for draw in range(first.shape[2]):
            odds = min(largest, first[a, 0, draw] * second[b, 0, draw])
            chance[cell, 0, draw] = odds / (one + odds)
    return chance
