"""The population's cells over the variables in use, in the labels that the survey now has."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mrp_analysis.preparation.variables import Variable
from mrp_core.errors import InputError
from mrp_data.files.labels import as_number
from mrp_data.matching.levels import Matching, relabelled
from mrp_data.matching.margins import COUNT
from mrp_data.matching.population import Population
from mrp_data.matching.raking import split_cells


def build_cells(
    population: Population,
    variables: Sequence[Variable],
    matchings: Mapping[str, Matching],
    survey: pd.DataFrame,
    sizes: np.ndarray,
    seed: int,
) -> tuple[pd.DataFrame, list[str]]:
    """The cells that have people, and their count columns: several if a split was modelled.

    The split is modelled on the rows of `survey`, each standing for its `sizes` of respondents.
    """

    def in_use(variable: Variable, labels: pd.Categorical) -> pd.Categorical:
        matching = matchings.get(variable.name)
        return relabelled(labels, matching.merged, matching.levels) if matching else labels

    columns = {}
    for each in (each for each in variables if each.source not in population.raked):
        as_numbers = each.is_number and each.name not in matchings
        columns[each.name] = in_use(each, population.values(each.source, as_numbers=as_numbers))
    tables: list[pd.DataFrame] = []
    used = {each.source: each for each in variables}
    unsplit = set(population.raked) & set(used)
    for margin in population.margins:
        if not unsplit & set(margin.variables):
            continue
        unsplit -= set(margin.variables)
        area = matchings.get(used[population.area].name)
        if area and area.merge and not margin.is_in_people:
            raise InputError("Areas whose margins are shares cannot be merged: give counts.")
        table = {}
        for source, labels in margin.counts.drop(columns=COUNT).items():
            if source in margin.shared:
                # The table's own levels, which need be neither in the model nor in the survey.
                name, levels = f"({source} {len(tables)})", list(labels.cat.categories)
                own = population.values(source, as_numbers=False)
                columns[name] = relabelled(own, margin.shared[source].get, levels)
                table[name] = labels.array
            elif source in used:
                table[used[source].name] = in_use(used[source], labels.array)
        tables.append(_summed(pd.DataFrame({**table, COUNT: margin.counts[COUNT]}), list(table)))
    cells = _summed(pd.DataFrame({**columns, COUNT: population.counts}), list(columns))
    cells, counts = cells[cells[COUNT] > 0].reset_index(drop=True), [COUNT]
    if tables:
        people = cells.pop(COUNT).to_numpy()
        cells, splits = split_cells(cells, people, tables, survey, sizes, seed)
        counts = [f"(people {number})" for number in range(splits.shape[1])]
        cells = pd.concat([cells, pd.DataFrame(splits, cells.index, counts)], axis=1)
        cells = _summed(
            cells[[*(each.name for each in variables), *counts]], [v.name for v in variables]
        )
        cells[COUNT] = cells[counts].mean(axis=1)
    return cells[cells[COUNT] > 0].reset_index(drop=True), counts


def _summed(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return (
        table.groupby(by, observed=True, as_index=False).sum() if by else table.sum().to_frame().T
    )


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
            frame[name] = frame[name].map(as_number, na_action="ignore").astype(float)
    of_area = [each.name for each in variables if each.follows == area and each.in_model]
    if area is None or not of_area:
        return None
    return cells[[area, *of_area]].drop_duplicates(area).reset_index(drop=True)
