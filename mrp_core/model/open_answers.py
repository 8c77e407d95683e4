"""A model in which some answers are closed to some cells, as a party with no candidate is."""

from dataclasses import replace

import numpy as np

from mrp_core.errors import InputError
from mrp_core.model.cells import Cells, Given
from mrp_core.model.description import Model

_ABSENT = -20.0  # added to the log odds of a party with no candidate


def among_open(model: Model, cells: Cells, is_open: np.ndarray) -> tuple[Model, Cells, str]:
    """Each cell as a choice among its `is_open[cell, answer]`, and a note of who is left out."""
    if (from_logits := model.family.from_logits) is None:
        raise InputError("Who stands needs a choice among parties: use family='unordered'.")
    if not (is_kept := is_open[cells.given.cells, cells.given.answers]).any():
        raise InputError("No respondent chose a party that stands where they live.")
    lost = int(cells.given.repeats[~is_kept].sum())
    note = f"Left out {lost:,} who chose a party that does not stand in their area." if lost else ""
    given = Given(*(each[is_kept] for each in cells.given))
    cells = replace(
        cells, tallies=cells.tallies * is_open, counts=cells.counts * is_open, given=given
    )
    return Model(model.blocks, model.family, cells, _ABSENT * ~is_open @ from_logits), cells, note
