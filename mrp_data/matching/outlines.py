"""Finding an outline for each area: in an uploaded file, or among US states and counties."""

from collections.abc import Sequence

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import tidy
from mrp_data.files.shapes import OUTLINE_ENDINGS, Shapes, open_shapes  # noqa: F401
from mrp_data.geography.outlines import Outlines, from_geodata, us_counties, us_states
from mrp_data.matching.levels import are_states, same_labels


def match_outlines(
    areas: Sequence[str], variable: str, shapes: Shapes | None
) -> tuple[Outlines | None, list[str]]:
    """Any outlines, under the areas' own labels, and sentences on what did not match."""
    if shapes is not None:
        outlines = _uploaded(shapes, areas, variable)
    elif are_states(areas, variable):
        outlines = us_states()
    elif _are_counties(areas):
        outlines = us_counties()
    else:
        return None, []
    same = same_labels(list(outlines.areas), areas, variable)
    drawn, notes = set(same.values()), []
    if undrawn := [area for area in areas if area not in drawn]:
        notes.append(
            f"Estimated, but not on the map for want of an outline: {listed(undrawn, 30)}."
        )
    if shapes is not None and (spare := [key for key in outlines.areas if key not in same]):
        notes.append(f"Outlines in {shapes.name} that match no area: {listed(spare, 30)}.")
    # DC is drawn as a dot, which makes no sense as a backdrop.
    kept = [key for key in outlines.areas if key in same or key != "DC"]
    return Outlines({same.get(key, key): outlines.areas[key] for key in kept}), notes


def _are_counties(areas: Sequence[str]) -> bool:
    if not any(area.isdigit() and len(area) in (4, 5) for area in areas):
        return False
    return sum(area.zfill(5) in us_counties().areas for area in areas) > 0.8 * len(areas)


def _uploaded(shapes: Shapes, areas: Sequence[str], variable: str) -> Outlines:
    """The file's outlines, keyed by whichever of its columns names the most areas."""
    attributes = pd.DataFrame(shapes.frame.drop(columns=shapes.frame.geometry.name))
    keys = attributes.astype(str).fillna("unnamed").map(tidy)
    matched = {c: len(same_labels(list(keys[c].unique()), areas, variable)) for c in keys}
    if not any(matched.values()):
        raise InputError(
            f"No column of {shapes.name} names the areas, such as {listed(areas, 3)}; its first "
            f"outline has {listed(keys.iloc[0] if len(keys) else [], 6) or 'no names'}."
        )
    # Numbered areas also match a column of row numbers, so a column of the same name comes first.
    named = [c for c in matched if matched[c] and c.lower() == variable.lower()]
    best = named or [c for c in matched if matched[c] == max(matched.values())]
    usable = [c for c in best if c != "feature id" and keys[c].str.isdigit().all()]
    if len(usable) > 1 and keys[usable].astype(int).nunique(axis=1).max() > 1:
        raise InputError(
            f"In {shapes.name}, any of {listed(usable)} could number the areas. Name the "
            "population's area column after the right one."
        )
    return from_geodata(shapes.frame.assign(key=keys[best[0]]), "key")
