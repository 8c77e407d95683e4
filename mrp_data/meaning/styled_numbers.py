"""Numbers that pandas has left as text, and that a model would take for so many labels."""

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.columns import Levels
from mrp_data.files.labels import parse_numbers


def check_not_styled(levels: Levels) -> None:
    """Stop at a predictor such as 45.2% or $45,200."""
    if levels.is_categorical or np.isfinite(levels.numbers).mean() > 0.5:
        return
    are_numbers = np.isfinite(np.fmax(*parse_numbers(pd.Index(levels.labels, dtype=str))))
    if are_numbers.all() or (are_numbers.mean() > 0.5 and not levels.are_few):  # few may be bands
        raise InputError(
            f"Column {levels.name!r} of the {levels.table} has {listed(levels.labels, 3)}, which "
            "are numbers written as text. Convert them, as mrp.read_table does, or make the column "
            "a Categorical to give each its own coefficient."
        )
