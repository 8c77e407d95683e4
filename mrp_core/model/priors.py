"""The priors that terms are given, for both engines. Scales are in the family's units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mrp_core.families import Family

INTERCEPT_SD = 2.5
COEFFICIENT_SD = 1.5
# Most group SDs are a few tenths, but party's is 2 or more: a small scale with a heavy tail.
GROUP_SD_SCALE = 0.5
GROUP_SD_DEGREES = 3
# A term whose levels a predictor describes, as past vote does states, holds only what is left.
LEFTOVER_SD_SCALE = 0.25
SIZE_POWER = 0.2
FEWEST_SIZED_LEVELS = 10
SHAPE_SHARE = 0.5
_ONE = np.ones(1)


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


def intercept(family: Family) -> Prior:
    return Prior((None,) * family.width, (INTERCEPT_SD,) * family.width, _ONE)


def coefficient(family: Family) -> Prior:
    return _shared(family, None, COEFFICIENT_SD)


def pooled(family: Family, name: str, predictors: int) -> Prior:
    """Predictors that say the same thing then have, together, the prior effect of one."""
    return _shared(family, LearnedSd(name, GROUP_SD_SCALE / predictors), 1.0)


def _shared(family: Family, learned: LearnedSd | None, sd: float) -> Prior:
    axes = family.axes(_ONE)
    return Prior(
        tuple(
            LearnedSd(f"coefficients ({axis.kind})", SHAPE_SHARE * GROUP_SD_SCALE)
            if axis.kind
            else learned
            for axis in axes
        ),
        tuple(axis.relative_sd if axis.kind else sd for axis in axes),
        _ONE,
    )


def varying(family: Family, learned: LearnedSd, respondents: np.ndarray) -> Prior:
    """For a term whose levels have these numbers of respondents."""
    axes = family.axes(respondents)
    return Prior(
        tuple(
            LearnedSd(f"{learned.name} ({axis.kind})", SHAPE_SHARE * learned.scale)
            if axis.kind
            else learned
            for axis in axes
        ),
        tuple(axis.relative_sd for axis in axes),
        *_by_size(respondents),
    )


def _by_size(respondents: np.ndarray) -> tuple[np.ndarray, float]:
    """The multipliers of the sampled levels, and of one with nobody.

    A large area is an average of many places, and so lies nearer the mean than a small one. It also
    supplies most respondents, so one SD for all would be fitted too low.
    """
    mean, variance = respondents.mean(), respondents.var()
    if len(respondents) < FEWEST_SIZED_LEVELS or variance <= mean:
        return np.ones(len(respondents)), 1.0
    # Only the spread beyond a Poisson count's is a real difference in size.
    sizes = 1 + mean + (np.append(respondents, 0) - mean) * (1 - mean / variance)
    multipliers = (sizes / np.exp(np.log(sizes[:-1]).mean())) ** -SIZE_POWER
    return multipliers[:-1], float(multipliers[-1])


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
