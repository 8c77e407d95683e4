"""Measurements, by quasi-likelihood: only a mean and a variance are assumed (Wedderburn 1974).

Means therefore stay unbiased however skewed or heaped the answers are. A cell's counts are the sums
of its answers' distances from the highest and the lowest, as shares of that range, and they are
divided by its dispersion before the likelihood sees them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logit

from mrp_core.compiled import kernel
from mrp_core.families.base import LARGEST_LOGIT, Family, Halves, expit, weighted_sum

# These change answers. One log odds is half an SD of an even yes/no question, so with this unit the
# two kinds share their priors.
_UNIT_IN_SDS = 0.5
_SKEWED, _HEAPED = 0.5, 0.01  # the skewness, and share at one end, at which a curved link is tried
_LONG_TAILED = 2.0  # a skewness at which the highest answer is no end of a scale, unless heaped
_NEXT_TO_NOTHING = 0.01  # of the mean
# An amount that is mostly zero has a large SD, but its groups differ no more than a rare yes's do.
_STEEPEST = 1.0


class _Link(NamedTuple):
    """Functions of z on the link's scale, for `n` scaled answers that sum to `total`."""

    shape: str
    mean: Callable[..., Any]
    inverse: Callable[..., Any]
    variance: Callable[..., Any]
    log_likelihood: Callable[..., Any]
    derivatives: Callable[..., Any]
    """The log likelihood's slope, and its curvature with the sign turned."""


_LINEAR = _Link(
    "Effects add up, and the spread does not depend on the mean.",
    lambda z: z,
    lambda mean: mean,
    np.ones_like,
    lambda z, total, n, library: z * (total - n * z / 2),
    lambda z, total, n: (total - n * z, n + 0 * z),
)
_LOG = _Link(
    "The answers are skewed, so effects multiply, and the spread grows with the mean.",
    np.exp,
    lambda mean: np.log(mean.clip(1e-12)),
    np.square,
    lambda z, total, n, library: -total * library.exp(-z) - n * z,
    lambda z, total, n: (total * np.exp(-z) - n, total * np.exp(-z)),
)
# With the variance above, a level whose answers are all zero has an unbounded likelihood, and the
# posterior is improper. This one is Tweedie's, for a sum of a random number of amounts.
_LOG_WITH_ZEROS = _Link(
    *_LOG[:3],
    lambda mean: np.abs(mean) ** 1.5,
    lambda z, total, n, library: -2 * (total / (root := library.exp(z / 2)) + n * root),
    lambda z, total, n: (
        (ratio := total / (root := np.exp(z / 2))) - n * root,
        (ratio + n * root) / 2,
    ),
)
_BOUNDED = _Link(
    "The answers reach an end of their scale, so effects and the spread shrink near its ends.",
    expit,
    lambda mean: logit(mean.clip(1e-7, 1 - 1e-7)),
    lambda mean: mean * (1 - mean) + 1e-6,
    lambda z, total, n, library: total * z - n * library.log1p(library.exp(z)),
    lambda z, total, n: (total - n * (mean := expit(z)), n * mean * (1 - mean)),
)
_LINKS = {"identity": _LINEAR, "log": _LOG, "log with zeros": _LOG_WITH_ZEROS, "logit": _BOUNDED}


@dataclass(frozen=True)
class Continuous(Family):
    """An answer's mean is `base + stretch * link.mean(shift + rate * linear)`."""

    link_name: str = "identity"
    # Left out of comparisons, so that other answers reuse a compiled PyMC model.
    ends: tuple[float, float] = field(default=(0, 1), compare=False)
    base: float = field(default=0, compare=False)
    stretch: float = field(default=1, compare=False)
    shift: float = field(default=0, compare=False)
    rate: float = field(default=_UNIT_IN_SDS, compare=False)
    dispersion: float = field(default=1, compare=False)
    has_floor: bool = field(default=True, compare=False)
    """No answer is negative, and so no mean is."""

    title = "A number"
    model = "regression of the mean, by quasi-likelihood"
    units = "answer"
    has_categories = are_shares = is_logit = False

    @property
    def link(self) -> _Link:
        return _LINKS[self.link_name]

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        ends, has_floor = (values.min(), values.max()), bool(values.min() >= 0)
        return cls(ends=ends, base=values.mean(), stretch=values.std(), has_floor=has_floor)

    def alternatives(self, values: np.ndarray, has_intercept: bool) -> list[Self]:
        """The straight link comes first."""
        (low, high), mean, unit = self.ends, self.base, self.unit
        if not has_intercept:
            return [replace(self, base=0, stretch=np.hypot(mean, self.stretch))]
        families = [self]
        if (skewness := np.mean(((values - mean) / self.stretch) ** 3)) > _SKEWED:
            floor = min(low, 0)
            link = "log" if low > _NEXT_TO_NOTHING * abs(mean) else "log with zeros"
            rate = min(unit / (mean - floor), _STEEPEST)
            scale: dict[str, Any] = {"base": floor, "stretch": mean - floor, "rate": rate}
            families.append(replace(self, link_name=link, **scale))
        ends = self.ends if skewness < _LONG_TAILED else [high]
        if max((values == end).sum() for end in ends) > max(2, _HEAPED * len(values)):
            share = (mean - low) / (high - low)
            rate = min(unit / (mean - low) + unit / (high - mean), _STEEPEST)
            scale = {"base": low, "stretch": high - low, "shift": logit(share), "rate": rate}
            families.append(replace(self, link_name="logit", **scale))
        return families

    @property
    def origin(self) -> float:
        return self.base + self.stretch * self._mean_at_origin()

    @property
    def unit(self) -> float:
        """The mean's slope at the origin, so that effects are in the answer's units on any link."""
        slope = self.link.variance(self._mean_at_origin()) if self.link is _BOUNDED else 1
        return self.stretch * self.rate * float(slope)

    def constants(self) -> dict[str, Any]:
        names = ("base", "stretch", "shift", "rate", "dispersion", "has_floor")
        return {"link": self.link_name} | {name: getattr(self, name) for name in names}

    @classmethod
    def with_constants(cls, shares: int, **constants: Any) -> Self:
        return cls(link_name=constants.pop("link"), **constants)

    def describe_priors(self) -> list[str]:
        return [f"{self.link.shape} Effects are given for a respondent at the average."]

    def counts(self, values: np.ndarray) -> np.ndarray:
        low, high = self.ends
        return np.column_stack([high - values, values - low]) / (high - low)

    def totals(self, tallies: np.ndarray) -> np.ndarray:
        return tallies @ np.array(self.ends)[:, None]

    def means(self, linear: np.ndarray) -> np.ndarray:
        return float(self.base) + float(self.stretch) * self.link.mean(self._on_link(linear))

    def spread(self, expected: np.ndarray) -> np.ndarray:
        variance = self.link.variance((expected - self.base) / self.stretch)
        return self.stretch * np.sqrt(self.dispersion * variance.clip(1e-12))

    def to_link(self, means: np.ndarray) -> np.ndarray:
        return self.link.inverse((means - float(self.base)) / float(self.stretch))

    def from_link(self, values: np.ndarray) -> np.ndarray:
        means = float(self.base) + float(self.stretch) * self.link.mean(values)
        return means.clip(0) if self.has_floor else means

    def log_chances(self, expected: np.ndarray, cells: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The normal density, which scores just the mean and the spread."""
        means, sds = expected[cells, 0], self.spread(expected[:, 0])[cells]
        return -(((given[:, None] - means) / sds) ** 2) / 2 - np.log(sds * np.sqrt(2 * np.pi))

    def symbolic_data(self, counts: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "sums": np.hstack(self._sums(counts)),
            "line": np.array([self.shift, self.rate], float),
        }

    def symbolic_log_likelihood(self, linear: Any, extras: Any, data: dict[str, Any]) -> Any:
        import pytensor.tensor as pt

        z = data["line"][0] + data["line"][1] * linear[:, 0]
        return self.link.log_likelihood(z, data["sums"][:, 0], data["sums"][:, 1], pt).sum()

    def start(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros((len(counts), 1, 1)), np.empty((0, 1))

    def log_likelihood(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        sums = (each.astype(linear.dtype) for each in self._sums(counts))
        terms = self.link.log_likelihood(self._on_link(linear[:, 0]), *sums, np)
        return weighted_sum(np.ones(len(terms)), terms)

    def gradient(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        slope, _ = self.link.derivatives(self._on_link(linear[:, 0]), *self._sums(counts))
        return self.rate * slope[:, None], extras

    def quadratic(
        self, linear: np.ndarray, extras: np.ndarray, counts: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        slope, curvature = self.link.derivatives(self._on_link(linear[:, 0]), *self._sums(counts))
        curvature = self.rate**2 * curvature @ weights
        at_zero = self.rate * slope @ weights + curvature * (linear[:, 0] @ weights)
        return curvature[:, None, None], at_zero[:, None]

    def tabulate(self, linear: np.ndarray) -> np.ndarray:
        """Each part takes half the shift. On a curved link they multiply, which saves an exp()."""
        z = self._on_link(linear - float(self.shift / self.rate) / 2)
        return z if self.link is _LINEAR else np.exp(z, out=z)

    def probabilities(self, halves: Halves, rows: np.ndarray, extras: np.ndarray) -> np.ndarray:
        floor = 0 if self.has_floor else -np.inf  # where a straight line would cross it
        line = np.array([self.base, self.stretch, floor, self.link is _BOUNDED], np.float32)
        return _combine(*halves, rows, self.link is _LINEAR, line)

    def _mean_at_origin(self) -> float:
        return self.link.mean(np.array([self.shift], float))[0]

    def _on_link(self, linear: np.ndarray) -> np.ndarray:
        z = float(self.shift) + float(self.rate) * linear
        return z if self.link is _LINEAR else z.clip(-LARGEST_LOGIT, LARGEST_LOGIT, out=z)

    def _sums(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scaled_ends = (np.array(self.ends)[:, None] - self.base) / self.stretch
        return counts @ scaled_ends, counts.sum(axis=1, keepdims=True)


@kernel
def _combine(
    first: np.ndarray, second: np.ndarray, rows: np.ndarray, adds: bool, line: np.ndarray
) -> np.ndarray:
    base, stretch, floor, bounded = line[0], line[1], line[2], line[3]
    means = np.empty((len(rows), 1, first.shape[2]), np.float32)
    for cell in range(len(rows)):
        a, b = rows[cell, 0], rows[cell, 1]
        for draw in range(first.shape[2]):
            x, y = first[a, 0, draw], second[b, 0, draw]
            mean = x + y if adds else x * y / (np.float32(1) + bounded * x * y)
            means[cell, 0, draw] = max(base + stretch * mean, floor)
    return means
