"""The priors that terms are given, for both engines. Scales are in the family's units.

Every constant here changes answers. `benchmarks.validity` scores them against known truths.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mrp_core.families import Family
from mrp_core.families.base import Axis
from mrp_core.model.ties import Ties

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
# Of a path that everyone shares, and of an area's departure from it.
WALK_SD_SCALES = (0.5, 0.08)
# Of a period's passing shock, without which a walk's bands can be too narrow.
BESIDE_WALK_SCALE = 0.05
# Of the part that neighbours share, with no predictor that describes the areas and with any.
SPATIAL_SD_SCALES = (0.3, 0.1)
BESIDE_SPATIAL_SCALE = 0.1  # of what each area then has of its own
OWN_SD = 2.5  # an answer's own earlier share usually says most of what there is to say
NORMAL = 1e6  # degrees of freedom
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

    def of_kind(self, kind: str) -> LearnedSd:
        """The SD for the same effects on another kind of axis."""
        if not kind:
            return self
        return self._replace(name=f"{self.name} ({kind})", scale=SHAPE_SHARE * self.scale)


@dataclass(frozen=True, eq=False)
class Prior:
    """Normals, a coefficient for each level and axis.

    A coefficient's SD is the product of its axis's learned SD, if any, and its two multipliers.
    They are independent unless `ties` adds to their precision.
    """

    learned: tuple[LearnedSd | None, ...]
    by_axis: tuple[float, ...]
    by_level: np.ndarray
    unsampled: float = 1.0
    """The multiplier of a level with no respondents."""
    ties: Ties | None = None
    mean: float = 0.0
    """On the first axis."""

    def multipliers(self) -> np.ndarray:
        """`[level, axis]`."""
        return self.by_level[:, None] * self.by_axis


def intercept(family: Family) -> Prior:
    return Prior((None,) * family.width, (INTERCEPT_SD,) * family.width, _ONE)


def coefficient(family: Family) -> Prior:
    return _shared(family, None, COEFFICIENT_SD)


def own() -> Prior:
    return Prior((None,), (OWN_SD,), _ONE)


def pooled(family: Family, name: str, predictors: float) -> Prior:
    """Predictors that say the same thing then have, together, the prior effect of one."""
    return _shared(family, LearnedSd(name, GROUP_SD_SCALE / predictors), 1.0)


def varying(
    family: Family,
    name: str,
    respondents: np.ndarray,
    crossed: int,
    describing: int | None,
    beside: str,
) -> Prior:
    """For a term that crosses some variables, or is of areas, which some predictors describe.

    `beside` names any function that smooths over the same levels.
    """
    if beside == "walk":
        learned = LearnedSd(name, BESIDE_WALK_SCALE)
        return _by_level(family.axes(respondents), learned, np.ones(len(respondents)), 1.0)
    if describing is not None:
        scale = BESIDE_SPATIAL_SCALE if beside else AREA_SD_SCALES[min(describing, 2)]
        learned = LearnedSd(name, scale, AREA_SD_DEGREES, dimensions=2)
    else:  # interactions are usually weaker than main effects, the more so the more they cross
        learned = LearnedSd(name, GROUP_SD_SCALE / crossed)
    return _by_level(family.axes(respondents), learned, *_by_size(respondents))


def tied(family: Family, name: str, scale: float, respondents: np.ndarray, ties: Ties) -> Prior:
    """For a walk or a spatial term. Its SD is that of a typical level."""
    axes = family.axes(respondents)
    return replace(_by_level(axes, LearnedSd(name, scale), ties.own**-0.5, 1.0), ties=ties)


def _by_level(axes: list[Axis], learned: LearnedSd, sampled: np.ndarray, unsampled: float) -> Prior:
    sds = tuple(learned.of_kind(axis.kind) for axis in axes)
    return Prior(sds, tuple(axis.relative_sd for axis in axes), sampled, unsampled)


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
