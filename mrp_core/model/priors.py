"""The priors that terms are given, for both engines. Scales are in the family's units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

INTERCEPT_SD = 2.5
COEFFICIENT_SD = 1.5
# Most group SDs are a few tenths, but party's is 2 or more: a small scale with a heavy tail.
GROUP_SD_SCALE = 0.5
GROUP_SD_DEGREES = 3
# A term whose levels a predictor describes, as past vote does states, holds only what is left.
LEFTOVER_SD_SCALE = GROUP_SD_SCALE / 4


class LearnedSd(NamedTuple):
    """An SD with a half Student t prior of this scale. Terms share it by giving the same name."""

    name: str
    scale: float


@dataclass(frozen=True, eq=False)
class Prior:
    """Independent normals of mean zero, a coefficient for each level and axis.

    A coefficient's SD is the product of its axis's learned SD, if any, and its two multipliers.
    """

    learned: tuple[LearnedSd | None, ...]
    by_axis: tuple[float, ...]
    by_level: np.ndarray
    unsampled: float = 1.0
    """The multiplier of a level with no respondents."""

    def multipliers(self) -> np.ndarray:
        """`[level, axis]`."""
        return self.by_level[:, None] * self.by_axis


def group_sd_scale(crossed: int) -> float:
    """Interactions are usually weaker than main effects, the more so the more they cross."""
    return GROUP_SD_SCALE / crossed


def pooled_sd_scale(predictors: int) -> float:
    """Predictors that say the same thing then have, together, the prior effect of one."""
    return GROUP_SD_SCALE / predictors


def group_sd_log_density(sds: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The joint half-Student-t log density of `sds[term, draw]`, up to a constant."""
    squares = (sds / scales[:, None]) ** 2 / GROUP_SD_DEGREES
    return -(GROUP_SD_DEGREES + 1) / 2 * np.log1p(squares).sum(axis=0)


def describe_priors() -> list[str]:
    """The priors in words, for pages and reports."""
    return [
        f"Intercept: normal with mean 0 and SD {INTERCEPT_SD}.",
        f"Coefficients: normal with mean 0 and SD {COEFFICIENT_SD}, after numeric predictors are "
        "centred and divided by two SDs.",
        f"Group SDs: half Student t with {GROUP_SD_DEGREES} degrees of freedom and scale "
        f"{GROUP_SD_SCALE}, divided by the number of variables that the term crosses.",
        f"The scale is {LEFTOVER_SD_SCALE} for a variable that a predictor already describes, as a "
        "state predictor does states.",
        f"The SD shared by pooled coefficients has scale {GROUP_SD_SCALE} over their number.",
    ]
