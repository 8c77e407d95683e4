"""Outline files: GeoJSON, GeoPackage and zipped shapefiles."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from mrp_core.errors import InputError
from mrp_data.files.limits import check_limit
from mrp_data.files.reading import open_zip, reading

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
