"""Finding an outline for each area: in an uploaded file, or among US states and counties."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import label_key, tidy
from mrp_data.files.shapes import Shapes
from mrp_data.geography.outlines import Outlines, from_geodata, us_counties, us_states
from mrp_data.matching.names import are_states, same_labels


class MatchedOutlines(NamedTuple):
    outlines: Outlines | None  # under the areas' own labels
    notes: list[str]  # sentences on what did not match
    undrawn: Sequence[str] = ()  # areas with no outline
    spare: Sequence[str] = ()  # outlines with no area


def match_outlines(
    areas: Sequence[str],
    variable: str,
    shapes: Shapes | None,
    chosen: Mapping[str, str] | None = None,
) -> MatchedOutlines:
    """Outlines for the areas. `chosen` gives an area's outline where their names differ.

    Outlines that cannot be used cost only the map, so the cause is a note and not an error.
    """
    chosen = chosen or {}
    renamed = same_labels(list(chosen), areas, variable)
    names = {area: area for area in areas}
    names |= {area: chosen[typed] for typed, area in renamed.items()}
    wanted = list(names.values())
    if shapes is not None:
        try:
            outlines = _uploaded(shapes, wanted, variable)
        except InputError as error:
            return MatchedOutlines(None, [str(error)])
        source = shapes.name
    elif are_states(wanted, variable):
        outlines, source = us_states(), "the map of US states"
    elif _are_counties(wanted, variable):
        outlines, source = us_counties(), "the map of US counties (2017 to 2023)"
        # The Census Bureau's tables put a prefix before the code: 0500000US01001.
        names = {area: name.rpartition("US")[2] for area, name in names.items()}
    else:
        return MatchedOutlines(None, [])

    same = same_labels(list(outlines.areas), list(names.values()), variable)
    keys = {name: key for key, name in same.items()}
    drawn = {area: outlines.areas[keys[name]] for area, name in names.items() if name in keys}
    undrawn = [area for area in areas if area not in drawn]
    spare = [key for key in outlines.areas if key not in same]
    if not drawn:
        note = (
            f"There is no map: nothing in {source} names the areas, such as {listed(areas, 3)}. "
            f"Its outlines have names such as {listed(spare, 3)}."
        )
        return MatchedOutlines(None, [note], undrawn, spare)
    notes = []
    if undrawn:
        notes.append(f"Estimated, but with no outline in {source}: {listed(undrawn, 30)}.")
    if shapes is not None and spare:
        notes.append(f"Outlines in {source} that match no area: {listed(spare, 30)}.")
    backdrop = {key: outlines.areas[key] for key in spare if outlines.areas[key].is_backdrop}
    backdrop = {key: outline for key, outline in backdrop.items() if key not in names}
    return MatchedOutlines(Outlines(backdrop | drawn), notes, undrawn, spare)


def _are_counties(areas: Sequence[str], variable: str) -> bool:
    codes = [re.fullmatch(r"(?:05\d{5}US)?(\d{4,5})", area) for area in areas]
    if not any(codes):
        return False
    known = sum(code[1].zfill(5) in us_counties().areas for code in codes if code)
    # Other five-digit codes, such as ZIP codes, are a county's now and then by chance.
    return known > 0.8 * len(areas) or "fips" in label_key(variable)


def _uploaded(shapes: Shapes, areas: Sequence[str], variable: str) -> Outlines:
    """The file's outlines, keyed by whichever column of whichever layer names the most areas."""
    columns = {
        (layer, column): values.astype(str).fillna("unnamed").map(tidy)
        for layer, frame in shapes.layers.items()
        for column, values in frame.drop(columns=frame.geometry.name).items()
    }
    if not columns:
        raise InputError(f"There is no map: the outlines in {shapes.name} have no names.")
    matched = {
        key: len(same_labels(list(names.unique()), areas, variable))
        for key, names in columns.items()
    }
    if not any(matched.values()):
        # For the user to match by hand: the most distinct names, and words rather than codes.
        layer, column = max(columns, key=lambda key: _readable_count(columns[key]))
        return from_geodata(shapes.layers[layer].assign(key=columns[layer, column]), "key")

    # A finer layer may name the areas too, as a column of each ward's district does.
    layer = max(matched, key=lambda key: (matched[key], -len(columns[key])))[0]
    counts = {column: count for (own, column), count in matched.items() if own == layer and count}
    # Numbered areas also match a column of row numbers, so a column of the same name comes first.
    named = [column for column in counts if column.lower() == variable.lower()]
    best = named or [column for column in counts if counts[column] == max(counts.values())]
    numbered = [c for c in best if c != "feature id" and columns[layer, c].str.isdigit().all()]
    if len({tuple(map(int, columns[layer, column])) for column in numbered}) > 1:
        raise InputError(
            f"There is no map: in {shapes.name}, any of {listed(numbered)} could number the "
            "areas. Name the population's area column after the right one."
        )
    return from_geodata(shapes.layers[layer].assign(key=columns[layer, best[0]]), "key")


def _readable_count(names: pd.Series) -> tuple[int, int]:
    return names[~names.str.contains(r"\d")].nunique(), names.nunique()
