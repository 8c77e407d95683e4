"""The neighbours of a table's areas, under that table's own labels."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.labels import label_of
from mrp_data.files.shapes import as_shapes
from mrp_data.geography.neighbours import neighbour_pairs
from mrp_data.matching.outlines import match_outlines


def find_neighbours(
    areas: Iterable[Any], outlines: Any = None, names: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The pairs of `areas` that share a border, as `fit` takes them for a `spatial` term.

    Give the population's column of areas, so that those with no respondents are there too. US
    states and county FIPS codes need no `outlines`; other areas need a file or a GeoDataFrame.
    `names` gives an area's outline, where the two are named differently.
    An island is in no pair, and an area with no outline is refused.

    >>> mrp.find_neighbours(["Ohio", "Indiana", "Hawaii"])
          area neighbour
    0  Indiana      Ohio
    """
    values = {label_of(area): area for area in pd.Series(list(areas)).dropna().unique()}
    matched = match_outlines(
        list(values), str(getattr(areas, "name", "area")), as_shapes(outlines), names
    )
    if matched.outlines is None or matched.undrawn:
        lacking = f"To find neighbours, give an outline for {listed(matched.undrawn or values)}."
        raise InputError(" ".join([lacking, *([] if matched.outlines else matched.notes)]))
    return neighbour_pairs(matched.outlines.only(values)).map(values.get)
