"""How far a set of estimates can be trusted, from what can be seen without the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates.poststratify import GroupDraws


@dataclass(frozen=True)
class Trust:
    """`expected_error` is the mean over areas; `right_side` is each area's chance, by label."""

    expected_error: float
    right_side: pd.Series


def assess(estimates: GroupDraws, estimate: np.ndarray | None = None) -> Trust:
    """The error to expect, and each area's chance of being on the right side of 50%.

    Each posterior draw is a truth that the data allow, so the estimates are scored against every
    draw. The sample's size and the fitted area SD act through the spread of the draws. No
    constant is tuned. A sample that is biased in ways the model omits will do worse.
    `estimate` is another value for each area to score, in place of the draws' mean.
    """
    if estimates.categories:
        raise InputError("Expected error is worked out for one share: combine some answers first.")
    truths = estimates.full_draws()[:, 0].T
    estimate = estimates.means[:, 0] if estimate is None else estimate
    same_side = (truths > 0.5) == (estimate > 0.5)
    return Trust(
        expected_error=float(np.abs(truths - estimate).mean()),
        right_side=pd.Series(same_side.mean(axis=0), estimates.index(), name="right_side"),
    )
