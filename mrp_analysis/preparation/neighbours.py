"""The neighbours of a `spatial` term: from a table of pairs, or from the outlines in use."""

import pandas as pd

from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.prepare import Prepared
from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.table import Table
from mrp_data.matching.levels import relabelled
from mrp_data.matching.names import same_labels
from mrp_data.matching.neighbours import find_neighbours
from mrp_data.meaning.misspellings import misspelling


def read_neighbours(
    inputs: Inputs, prepared: Prepared, area: str
) -> tuple[pd.DataFrame, list[str]]:
    """Pairs of areas in the population's labels, and notes on them."""
    table, areas = inputs.neighbours, prepared.population[area]
    notes: list[str] = []
    if table:
        pairs, notes = _read_pairs(table, list(areas.cat.categories), area)
    else:
        try:
            pairs = find_neighbours(areas, inputs.outlines, prepared.recipe.outline_names)
        except InputError as error:
            raise InputError(str(error), Remedy("outlines"), Remedy("neighbours")) from None
    source = table.name if table else "the outlines"
    islands = areas.cat.categories.difference(pairs.to_numpy().ravel())
    alone = f"; with none: {listed(islands, 12)}" if len(islands) else ""
    return pairs, [f"Neighbours are from {source}{alone}.", *notes]


def _read_pairs(table: Table, levels: list[str], area: str) -> tuple[pd.DataFrame, list[str]]:
    """From the two columns that name the most areas."""
    labels = {column: table.labels(column) for column in table.label_columns()}
    same = {c: same_labels(list(each.categories), levels, area) for c, each in labels.items()}
    ranked = sorted(same, key=lambda column: -labels[column].isin(list(same[column])).sum())
    named = {column: relabelled(labels[column], same[column].get, levels) for column in ranked}
    # An area's name and its code may stand side by side.
    columns = list(pd.DataFrame(named).astype(object).T.drop_duplicates().index[:2])
    if len(columns) < 2 or not all(same[column] for column in columns):
        raise InputError(f"{table.name} needs two columns of areas, such as {listed(levels, 3)}.")
    spare = {x: 0 for c in columns for x in labels[c].categories if x not in same[c]}
    found = {level for column in columns for level in same[column].values()}
    if alike := misspelling(spare, (level for level in levels if level not in found)):
        raise InputError(
            f"{table.name} has {alike[0]!r}, which the population lacks, and no neighbour for "
            f"{alike[1]!r}. Give both the same label, or list an island beside itself."
        )
    notes = [f"{table.name}: not in the population, so unused: {listed(spare)}."] if spare else []
    return pd.DataFrame({column: named[column] for column in columns}).dropna(), notes
