"""How different those who did not answer would have to be to overturn a call."""

import numpy as np
import pandas as pd

from mrp_analysis.modelling.estimates import Estimates
from mrp_core.errors import InputError


def overturn(
    estimates: Estimates, response_rate: float = 0.05, threshold: float | None = None
) -> pd.DataFrame:
    """How different non-respondents would have to be to overturn each group's `call`.

    The call is the leading answer, or the side of `threshold` that a share or a mean is on. To
    overturn it, its `lead` must be smaller by `gap` among non-respondents than among respondents
    of the same kinds. Its share or mean among them is then `nonrespondents`.

    >>> import numpy as np
    >>> from mrp_analysis.nonresponse import overturn
    >>> means = np.array([[0.55]])
    >>> estimates = mrp.Estimates({}, (), means[:, :, None], means, np.ones(1), np.ones(1))
    >>> overturn(estimates, response_rate=0.5).round(2)
      call  lead  gap  nonrespondents
    0  Yes   0.1  0.2            0.45
    """
    if not 0 <= response_rate < 1:
        raise InputError(
            f"A response rate is from 0 to under 1, such as 0.05, not {response_rate}."
        )
    if threshold is None and not estimates.are_shares:
        raise InputError("Give a threshold: a mean is called as above or below it.")
    # A voter who changes sides moves a lead by two.
    means, moves = estimates.means, 2 if estimates.are_shares else 1
    if estimates.categories:
        second, value = np.sort(means)[:, -2:].T
        call, lead, sign = np.take(estimates.categories, means.argmax(axis=1)), value - second, 1
    else:
        value, margin = means[:, 0], means[:, 0] - (0.5 if threshold is None else threshold)
        lead, sign = moves * np.abs(margin), np.sign(margin)
        call = np.where(margin > 0, *(("Yes", "No") if moves == 2 else ("Above", "Below")))
        if estimates.are_shares:
            value, sign = np.where(margin > 0, value, 1 - value), 1
    gap = lead / (1 - response_rate)
    others = value - sign * gap / moves
    others = np.where(estimates.are_shares & (others < 0), np.nan, others)  # it cannot be done
    return pd.DataFrame(
        estimates.groups | {"call": call, "lead": lead, "gap": gap, "nonrespondents": others}
    )
