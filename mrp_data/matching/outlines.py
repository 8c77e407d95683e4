"""Finding an outline for each area: in an uploaded file, or among US states and counties."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import tidy
from mrp_data.files.limits import check_limit
from mrp_data.files.reading import open_zip, reading
from mrp_data.geography.outlines import Outlines, from_geodata, us_counties, us_states
from mrp_data.matching.levels import are_states, same_labels

OUTLINE_ENDINGS = (".geojson", ".json", ".gpkg", ".zip")


@dataclass(frozen=True, eq=False)
class Shapes:
    """An outline file as it was read, before it is matched to any areas."""

    name: str
    frame: Any  # a GeoDataFrame


def open_shapes(name: str, content: bytes) -> Shapes:
    """Read GeoJSON, a GeoPackage or a zipped shapefile.

    GDAL goes by content, and some of its formats point at other files or addresses. So it is
    shown only what is verifiably one of these three.
    """
    import geopandas

    ending = PurePosixPath(name).suffix.lower()
    if ending not in OUTLINE_ENDINGS:
        raise InputError(f"Outlines must be GeoJSON, a GeoPackage or a zipped shapefile: {name}.")
    with reading(name):
        if ending == ".zip":
            frame = geopandas.read_file(_shapefile(name, content))
        elif ending == ".gpkg":
            if not content.startswith(b"SQLite format 3\0"):
                raise InputError(f"{name} is not a GeoPackage.")
            layers = geopandas.list_layers(io.BytesIO(content)).dropna()
            is_polygon = layers["geometry_type"].str.contains("Polygon")
            layer = layers["name"].iloc[is_polygon.argmax()]
            frame = geopandas.read_file(io.BytesIO(content), layer=layer)
        else:
            collection = json.loads(content)
            if "features" not in collection:
                raise InputError(f"{name} is not a GeoJSON collection of features.")
            crs = (collection.get("crs") or {}).get("properties", {}).get("name", "EPSG:4326")
            frame = geopandas.GeoDataFrame.from_features(collection["features"], crs)
            frame["feature id"] = [feature.get("id") for feature in collection["features"]]
    check_limit(name, len(frame), "outlines")
    return Shapes(name, frame)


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
    return outlines.only(kept).renamed(same), notes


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


def _shapefile(name: str, content: bytes) -> io.BytesIO:
    """A new archive with only the parts of the one shapefile, from whatever folder they are in."""
    archive = open_zip(name, content)
    members = {PurePosixPath(m.lower()): m for m in archive.namelist() if "__MACOSX" not in m}
    found = [path for path in members if path.suffix == ".shp"]
    if len(found) != 1:
        raise InputError(f"{name} must hold one shapefile (.shp), and it holds {len(found)}.")
    if not archive.open(members[found[0]]).read(4) == (9994).to_bytes(4):
        raise InputError(f"The .shp file in {name} is not a shapefile.")
    repacked = io.BytesIO()
    with zipfile.ZipFile(repacked, "w") as parts:
        for ending in (".shp", ".shx", ".dbf", ".prj", ".cpg"):
            if member := members.get(found[0].with_suffix(ending)):
                parts.writestr(f"outlines{ending}", archive.read(member))
            elif ending in (".shx", ".dbf"):
                raise InputError(f"{name} lacks the shapefile's {ending} file.")
    repacked.seek(0)
    return repacked
