"""What the engines and the poststratifier ask of a family."""

from typing import Protocol

import numpy as np

from mrp_core.compiled import kernel

# exp() of this, and the product of two such, are finite in single precision.
LARGEST_LOGIT = 40.0


class Family(Protocol):
    """Arrays are `linear[cell, width, draw]`, `extras[extra, draw]`, `counts[cell, category]`."""

    @property
    def width(self) -> int:
        """How many linear predictors a cell has."""

    @property
    def extras(self) -> int:
        """How many parameters the family has of its own."""

    @property
    def shares(self) -> int:
        """How many shares are reported: yes alone, or every category."""

    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A rough guess at `linear` and `extras`, as one draw."""

    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """For each draw, summed over cells."""

    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log likelihood's derivatives by `linear` and by `extras`."""

    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's log likelihood as `pull·x - x·curvature·x / 2`, x being (linear, extras).

        Its slope and curvature match the true ones on average over the weighted draws. Returns
        `curvature[cell, x, x]` and `pull[cell, x]`.
        """

    def tabulate(self, linear: np.ndarray) -> np.ndarray:
        """One part of the linear predictor, which it may overwrite, as `probabilities` wants it."""

    def probabilities(
        self,
        first: np.ndarray,
        first_rows: np.ndarray,
        second: np.ndarray,
        second_rows: np.ndarray,
        extras: np.ndarray,
    ) -> np.ndarray:
        """`[cell, share, draw]`, for cells that each take a row of two tabulated parts."""


def smoothed_shares(counts: np.ndarray) -> np.ndarray:
    """Each cell's shares, with a few more respondents who answer like the whole survey."""
    overall = counts.sum(axis=0) + 0.5
    return (counts + 3 * overall / overall.sum()) / (counts.sum(axis=1, keepdims=True) + 3)


@kernel
def weighted_sum(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`weights @ values`, accumulated in double precision and with no BLAS threads."""
    total = np.empty(values.shape[1])
    for draw in range(values.shape[1]):
        total[draw] = 0
    for row in range(values.shape[0]):
        weight = weights[row]
        for draw in range(values.shape[1]):
            total[draw] += weight * values[row, draw]
    return total
