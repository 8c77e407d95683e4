"""A population in each of a fit's periods."""

from itertools import compress

import numpy as np
import pandas as pd

from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.errors import InputError
from mrp_core.estimates.population import By, by_columns
from mrp_core.model.columns import Levels
from mrp_data.meaning.periods import in_periods

MOST_CELLS = 20_000_000


def over_periods(fit: SurveyFit, frame: pd.DataFrame, by: By) -> pd.DataFrame:
    """The population in the fit's periods. One that has none serves for each of them."""
    asked = (c[0] for c in fit.formula.walks if c[0] in by_columns(by) and c[0] not in frame)
    described = fit.areas.provided if fit.areas else {}
    name = fit.period or next((each for each in asked if each not in described), None)
    if name is None or name in frame:
        return in_periods(frame, fit.formula, "population")
    if name not in by_columns(by):
        raise InputError(
            f"The estimates change with {name!r}, which the population lacks. Add it to `by`, or "
            "give the population that column to choose a period."
        )
    periods = fit.steps(name)
    if fit.areas and name in fit.areas.keys:  # the others' predictors are unknown
        known = Levels(name, "", periods).positions_in(fit.areas.keys[name].levels.labels) >= 0
        periods = list(compress(periods, known))
    if len(periods) * len(frame) > MOST_CELLS:
        raise InputError(
            f"The population has {len(frame):,} rows in each of {len(periods):,} periods, and the "
            f"limit is {MOST_CELLS:,} in all. Use longer periods or fewer cells."
        )
    codes = np.arange(len(periods)).repeat(len(frame))
    used = frame.astype({column: "category" for column in fit.formula.groups if column in frame})
    repeated = used.take(np.tile(np.arange(len(frame)), len(periods)))
    return repeated.assign(**{name: pd.Categorical.from_codes(codes, periods, ordered=True)})
