"""The priors that terms are given, for both engines. Scales are in the family's units.

Every constant here changes answers. `benchmarks.validity` scores them against known truths.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mrp_core.families import Family

INTERCEPT_SD = 2.5
COEFFICIENT_SD = 1.5
# Most group SDs are a few tenths, but party's is 2 or more: a small scale with a heavy tail.
GROUP_SD_SCALE = 0.5
GROUP_SD_DEGREES = 3
# A variable with this many levels is taken to be like areas. A poll says little about their SD, so
# its prior matters: it keeps away from zero, which would give intervals that are far too narrow.
MANY_LEVELS = 10
AREA_SD_DEGREES = 1.5
# With no predictor that describes the areas, as past vote does states; with one; and with several.
# The term then holds only what is left, which may be everything if the predictors are useless.
AREA_SD_SCALES = (0.22, 0.16, 0.135)
SIZE_POWER = 0.15
# Groups differ less in spread and shape than in position.
SHAPE_SHARE = 0.5
_ONE = np.ones(1)


class LearnedSd(NamedTuple):
    """An SD whose prior is the length of a Student t vector. One dimension is the half t.

    Terms share an SD by giving the same one.
    """

    name: str
    scale: float
    degrees: float = GROUP_SD_DEGREES
    dimensions: int = 1

    def of_kind(self, kind: str) -> "LearnedSd":
        """The SD for the same effects on another kind of axis."""
        if not kind:
            return self
        return self._replace(name=f"{self.name} ({kind})", scale=SHAPE_SHARE * self.scale)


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


def pooled(family: Family, name: str, predictors: float) -> Prior:
    """Predictors that say the same thing then have, together, the prior effect of one."""
    return _shared(family, LearnedSd(name, GROUP_SD_SCALE / predictors), 1.0)


def varying(
    family: Family, name: str, respondents: np.ndarray, crossed: int, describing: int
) -> Prior:
    """For a term that crosses some variables, and whose levels some predictors describe."""
    if crossed == 1 and len(respondents) >= MANY_LEVELS:
        scale = AREA_SD_SCALES[min(describing, 2)]
        learned = LearnedSd(name, scale, AREA_SD_DEGREES, dimensions=2)
    else:  # interactions are usually weaker than main effects, the more so the more they cross
        learned = LearnedSd(name, GROUP_SD_SCALE / crossed)
    axes = family.axes(respondents)
    return Prior(
        tuple(learned.of_kind(axis.kind) for axis in axes),
        tuple(axis.relative_sd for axis in axes),
        *_by_size(respondents),
    )


def _shared(family: Family, learned: LearnedSd | None, sd: float) -> Prior:
    axes, common = family.axes(_ONE), LearnedSd("coefficients", GROUP_SD_SCALE)
    return Prior(
        tuple(common.of_kind(axis.kind) if axis.kind else learned for axis in axes),
        tuple(axis.relative_sd if axis.kind else sd for axis in axes),
        _ONE,
    )


def _by_size(respondents: np.ndarray) -> tuple[np.ndarray, float]:
    """The multipliers of the sampled levels, and of one with nobody.

    A large area is an average of many places, and so lies nearer the mean than a small one. It also
    supplies most respondents, so one SD for all would be fitted too low.
    """
    if len(respondents) < MANY_LEVELS or (var := respondents.var()) <= (mean := respondents.mean()):
        return np.ones(len(respondents)), 1.0
    # Only the spread beyond a Poisson count's is a real difference in size.
    logs = np.log1p(mean + (np.append(respondents, 0) - mean) * (1 - mean / var))
    multipliers = np.exp(-SIZE_POWER * (logs - logs[:-1].mean()))
    return multipliers[:-1], float(multipliers[-1])


def sd_log_density(
    sds: np.ndarray, scales: np.ndarray, degrees: np.ndarray, dimensions: np.ndarray
) -> np.ndarray:
    """The joint log prior density of `sds[sd, draw]`, up to a constant."""
    tails = np.log1p((sds / scales[:, None]) ** 2 / degrees[:, None])
    return (dimensions - 1) @ np.log(sds) - (dimensions + degrees) / 2 @ tails


def describe_priors() -> list[str]:
    """The priors in words, for pages and reports."""
    return [
        f"Intercept: normal with mean 0 and SD {INTERCEPT_SD}.",
        f"Coefficients: normal with mean 0 and SD {COEFFICIENT_SD}, after numeric predictors are "
        "centred and divided by two SDs.",
        f"Group SDs: half Student t with {GROUP_SD_DEGREES} degrees of freedom and scale "
        f"{GROUP_SD_SCALE}, divided by the number of variables that the term crosses.",
        f"The SD of areas, or of any variable with {MANY_LEVELS} levels or more, keeps away from "
        f"zero: it is the length of a two-dimensional t with {AREA_SD_DEGREES} degrees of "
        f"freedom and scale {AREA_SD_SCALES[0]}. The scale is "
        f"{AREA_SD_SCALES[1]} if one predictor describes the levels, and {AREA_SD_SCALES[2]} "
        "if several do.",
        f"In a term with that many levels, a level's SD goes as its size to the power "
        f"−{SIZE_POWER}, so small areas may differ more than large ones.",
        f"The SD shared by pooled coefficients has scale {GROUP_SD_SCALE} over their number.",
    ]
