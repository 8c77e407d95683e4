"""Every prior, for both engines. Scales are in logits, or probits for an ordered answer."""

import numpy as np

INTERCEPT_SD = 2.5
COEFFICIENT_SD = 1.5
LOG_GAP_SD = 1.0
CUTPOINT_SPAN = 2.5
# Most group SDs are a few tenths, but party's is 2 or more: a small scale with a heavy tail.
GROUP_SD_SCALE = 0.5
GROUP_SD_DEGREES = 3
# A term whose levels a predictor describes, as past vote does states, holds only what is left.
LEFTOVER_SD_SCALE = GROUP_SD_SCALE / 4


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
        f"Gaps between the cutpoints of an ordered answer: log-normal with median {CUTPOINT_SPAN} "
        f"over the number of cutpoints, and log SD {LOG_GAP_SD}.",
    ]
