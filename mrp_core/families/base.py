"""What the model, the engines, the poststratifier and the reports ask of a family."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from mrp_core.compiled import kernel

# exp() of this, and the product of two such, are finite in single precision.
LARGEST_LOGIT = 40.0


Halves = tuple[np.ndarray, np.ndarray]
"""A linear predictor as two tables `[row, axis, draw]`, of which each cell takes a row."""


class Axis(NamedTuple):
    """One of a cell's linear predictors. Within a term, axes of one `kind` share a learned SD."""

    kind: str = ""
    relative_sd: float = 1.0


@dataclass(frozen=True)
class Family(ABC):
    """Arrays are `linear[cell, axis, draw]`, `extras[extra, draw]`, `counts[cell, category]`."""

    shares: int = 1
    """How many shares are reported: yes alone, or every category."""

    title: ClassVar[str]
    model: ClassVar[str]
    """Its usual name, for a methods section."""
    units: ClassVar[str] = "log odds"
    has_categories: ClassVar[bool] = True
    are_shares: ClassVar[bool] = True
    """Otherwise its one "share" is the mean of a measurement."""
    is_ordered: ClassVar[bool] = False
    is_logit: ClassVar[bool] = True
    """Whether sampling some answers more than others would change only the intercept."""

    @property
    def width(self) -> int:
        """How many linear predictors a cell has."""
        return 1

    @property
    def extras(self) -> int:
        """How many parameters the family has of its own. Each has a standard normal prior."""
        return 0

    @property
    def origin(self) -> float:
        """What is reported for a linear predictor of zero."""
        return 0.0

    @property
    def unit(self) -> float:
        """What is reported for an effect of one."""
        return 1.0

    def axes(self, respondents: np.ndarray) -> list[Axis]:
        """The axes on which a term has effects, given its levels' sizes; all, for one level."""
        return [Axis()] * self.width

    @property
    def from_logits(self) -> np.ndarray | None:
        """`[category, width]`, if each answer has a logit of its own: how it moves the axes."""
        return None

    def alternatives(self, values: np.ndarray, has_intercept: bool) -> list[Any]:
        """If its dispersion is learned, this family with each link that the answers may need."""
        return []

    def constants(self) -> dict[str, Any]:
        """What a saved fit needs of it, beyond its number of shares. The keys never change."""
        return {}

    @classmethod
    def with_constants(cls, shares: int, **constants: Any) -> Self:
        return cls(shares)

    def describe_priors(self) -> list[str]:
        return []

    def effects(self, draws: np.ndarray) -> np.ndarray:
        """Effects `[..., axis, draw]` as they are reported: one, or one for each category."""
        return draws * self.unit

    def totals(self, tallies: np.ndarray) -> np.ndarray:
        """`[cell, share]`: the sums of the answers."""
        return tallies[:, -self.shares :]

    def log_chances(self, expected: np.ndarray, cells: np.ndarray, given: np.ndarray) -> np.ndarray:
        """`[answer, draw]` for answers in some `cells` of `expected[cell, share, draw]`."""
        if self.shares == 1:
            expected = np.concatenate([1 - expected, expected], axis=1)
        return np.log(np.maximum(expected[cells, given], 1e-8))

    def spread(self, expected: np.ndarray) -> np.ndarray:
        """The SD of one person's answer."""
        return np.sqrt(expected * (1 - expected))

    def to_link(self, means: np.ndarray) -> np.ndarray:
        """A measurement's means on the scale where effects add up, and calibration shifts them."""
        return means

    def from_link(self, values: np.ndarray) -> np.ndarray:
        return values

    def own_coefficients(
        self, extras: np.ndarray, categories: Sequence[str]
    ) -> dict[str, np.ndarray]:
        """The extras as they are reported, each `[1, draw]`."""
        return {}

    def symbolic_data(self, counts: np.ndarray) -> dict[str, np.ndarray]:
        return {"counts": counts}

    @abstractmethod
    def symbolic_log_likelihood(self, linear: Any, extras: Any, data: dict[str, Any]) -> Any:
        """For PyMC, from `linear[cell, axis]` and `symbolic_data`, all as PyTensor variables."""

    @abstractmethod
    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A rough guess at `linear` and `extras`, as one draw."""

    @abstractmethod
    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """For each draw, summed over cells."""

    @abstractmethod
    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log likelihood's derivatives by `linear` and by `extras`."""

    @abstractmethod
    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's log likelihood as `slope·x - x·curvature·x / 2`, x being (linear, extras).

        Its derivatives match the true ones on average over the weighted draws. Returns
        `curvature[cell, x, x]` and the slope at zero, `[cell, x]`.
        """

    def tabulate(self, linear: np.ndarray) -> np.ndarray:
        """One half of the linear predictor, which it may overwrite, as `probabilities` wants it."""
        return linear

    @abstractmethod
    def probabilities(self, halves: Halves, rows: np.ndarray, extras: np.ndarray) -> np.ndarray:
        """`[cell, share, draw]`, for cells that take the rows `rows[cell, half]`."""


def smoothed_shares(counts: np.ndarray) -> np.ndarray:
    """Each cell's shares, with a few more respondents who answer like the whole survey."""
    overall, people = np.einsum("ck->k", counts) + 0.5, np.einsum("ck->c", counts)[:, None]
    return (counts + 3 * overall / overall.sum()) / (people + 3)


def expit(logits: np.ndarray) -> np.ndarray:
    """Several times faster than SciPy's, which is not vectorised."""
    odds = np.negative(logits)
    np.exp(np.minimum(odds, 2 * LARGEST_LOGIT, out=odds), out=odds)
    odds += 1
    return np.reciprocal(odds, out=odds)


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
