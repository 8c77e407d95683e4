"""What a fit expects of its own respondents."""

from functools import partial

import numpy as np

from mrp_analysis.modelling.standing import stands
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.estimates.prediction import Chances, Prediction, predict
from mrp_core.model.columns import Columns


def predict_sample(fit: SurveyFit, columns: Columns, cells: int) -> Prediction:
    """As the likelihood has it, with each respondent choosing among those who stand."""
    plain = predict(fit, columns, cells)
    if fit.standing is None:
        return plain
    is_open = stands(fit.standing, fit.categories, columns, cells)[:, :, None]

    def among_open(chances: Chances, rows: slice) -> np.ndarray:
        kept = chances(rows) * is_open[rows]
        return kept / kept.sum(axis=1, keepdims=True)

    return plain._replace(chances=lambda draws: partial(among_open, plain.chances(draws)))
