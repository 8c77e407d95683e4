"""The population's cells over the variables in use, in the labels that the survey now has."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mrp_analysis.preparation.sample import COUNT, respondents
from mrp_analysis.preparation.variables import Variable
from mrp_core.errors import InputError, listed
from mrp_data.files.labels import as_number
from mrp_data.matching.levels import Matching, relabelled
from mrp_data.matching.population import Population
from mrp_data.matching.raking import add_margins


def build_cells(
    population: Population,
    variables: Sequence[Variable],
    matchings: Mapping[str, Matching],
    survey: pd.DataFrame,
    area: str | None,
    by: Sequence[str],
) -> pd.DataFrame:
    """Repeated cells are summed, margins raked in, and empty cells left out."""
    columns, margins = {}, {}
    for each in variables:
        matching = matchings.get(each.name)
        if each.source in population.margins:
            margin = population.margins[each.source]
            merged = [matchings[each.name].merged(level) for level in margin]
            margins[each.name] = margin.T.groupby(np.array(merged), sort=False).sum().T
        elif matching:
            labels = population.values(each.source, as_numbers=False)
            columns[each.name] = relabelled(labels, matching.merged, matching.levels)
        else:
            columns[each.name] = population.values(each.source, as_numbers=each.is_number)
    cells = pd.DataFrame({**columns, COUNT: population.counts})
    if not columns:
        return cells.sum().to_frame().T
    cells = cells.groupby(list(columns), observed=True, as_index=False).sum()
    if margins:
        if area is None or (area in matchings and matchings[area].merge):
            raise InputError("Areas that have margins cannot be merged: merge them in the file.")
        counts, known = cells.pop(COUNT).to_numpy(), survey[list(matchings)]
        cells, counts = add_margins(cells, counts, area, margins, known, respondents(survey))
        cells[COUNT] = counts
    for name in filter(None, (area, *by)):
        people = cells.groupby(name, observed=True)[COUNT].sum()
        if len(empty := people.index[people == 0]):
            raise InputError(f"{population.table.name}: the counts of {listed(empty)} sum to zero.")
    return cells[cells[COUNT] > 0].reset_index(drop=True)


def share_values(
    variables: Sequence[Variable], cells: pd.DataFrame, survey: pd.DataFrame, area: str | None
) -> pd.DataFrame | None:
    """Give respondents the values that follow from their levels, and gather those of the area."""
    for each in variables:
        if each.follows and each.follows in survey:
            values = cells.drop_duplicates([each.follows, each.name]).set_index(each.follows)
            if values.index.has_duplicates:
                raise InputError(f"Merged levels of {each.follows!r} differ in {each.name!r}.")
            survey[each.name] = values[each.name].reindex(survey[each.follows]).array
    for name in (v.name for v in variables if v.is_number and v.is_label and v.column):
        for frame in (cells, survey):
            frame[name] = frame[name].map(as_number).astype(float)
    of_area = [each.name for each in variables if each.follows == area and each.in_model]
    if area is None or not of_area:
        return None
    return cells[[area, *of_area]].drop_duplicates(area).reset_index(drop=True)
