"""Outline files: GeoJSON, GeoPackages and zipped shapefiles.

GDAL goes by content, and some of its formats point at other files or addresses. So it is shown
only what is verifiably one of these three.
"""

import io
import json
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from mrp_core.errors import InputError
from mrp_data.files.content import (
    find_part,
    open_zip,
    reading,
    split_part,
    text_encoding,
    zip_members,
)
from mrp_data.files.limits import LIMITS, check_limit
from mrp_data.files.reading import file_bytes

Layers = dict[str, Callable[[], Any]]  # each reads a GeoDataFrame
# GDAL objects that a GeoPackage in memory has no name.
warnings.filterwarnings("ignore", ".*non conformant file extension", RuntimeWarning)


@dataclass(frozen=True, eq=False)
class Shapes:
    """An outline file as it was read, before it is matched to any areas."""

    name: str
    layers: dict[str, Any]  # GeoDataFrames


def open_shapes(name: str, content: bytes) -> Shapes:
    """Every layer of outlines in a file, or the one in a name such as `map.gpkg#wards`."""
    file, part = split_part(name)
    with reading(name):
        layers = _layers(file, content)
        frames = {t: layers[t]() for t in ([find_part(file, part, layers)] if part else layers)}
    if not frames:
        raise InputError(f"{name} holds no outlines of areas.")
    check_limit(name, min(map(len, frames.values())), "outlines")
    whole = {title: frame for title, frame in frames.items() if len(frame) <= LIMITS["outlines"]}
    return Shapes(name, whole)


def as_shapes(given: Any) -> Shapes | None:
    """From a file's path, or from a GeoDataFrame whose columns or index name the areas."""
    if given is None or isinstance(given, Shapes):
        return given
    if isinstance(given, str | Path):
        return open_shapes(Path(given).name, file_bytes(given))
    if not hasattr(given, "geometry"):
        raise InputError(f"Outlines are a file or a GeoDataFrame, not a {type(given).__name__}.")
    are_row_numbers = given.index.names == [None] and given.index.dtype == "int64"
    is_repeated = given.index.name in given
    return Shapes("the outlines", {"": given.reset_index(drop=are_row_numbers or is_repeated)})


def list_layers(name: str, content: bytes) -> list[str]:
    with reading(name):
        return list(_layers(name, content))


def _layers(name: str, content: bytes) -> Layers:
    if (ending := PurePosixPath(name).suffix.lower()) not in _FORMATS:
        raise InputError(f"Outlines must be GeoJSON, a GeoPackage or a zipped shapefile: {name}.")
    return _FORMATS[ending](name, content)


def _geojson(name: str, content: bytes) -> Layers:
    def read() -> Any:
        import geopandas

        collection = json.loads(content.decode(text_encoding(content)))
        if "features" not in collection:
            raise InputError(f"{name} is not a GeoJSON collection of features.")
        crs = (collection.get("crs") or {}).get("properties", {}).get("name", "EPSG:4326")
        frame = geopandas.GeoDataFrame.from_features(collection["features"], crs)
        frame["feature id"] = [feature.get("id") for feature in collection["features"]]
        return frame

    return {name: read}


def _geopackage(name: str, content: bytes) -> Layers:
    import geopandas

    if not content.startswith(b"SQLite format 3\0"):
        raise InputError(f"{name} is not a GeoPackage.")
    layers = geopandas.list_layers(io.BytesIO(content)).dropna()
    titles = layers["name"][~layers["geometry_type"].str.contains("Point|Line")]
    return {title: partial(_read_layer, content, layer=title) for title in titles}


def _shapefiles(name: str, content: bytes) -> Layers:
    archive = open_zip(name, content)
    return {
        title[: -len(".shp")]: partial(_shapefile, name, archive, path)
        for title, path in zip_members(archive, [".shp"]).items()
    }


def _shapefile(name: str, archive: zipfile.ZipFile, path: str) -> Any:
    """GDAL gets a new archive, with only the parts of this one shapefile."""
    members = {member.lower(): member for member in archive.namelist()}
    parts = {}
    for ending in (".shp", ".shx", ".dbf", ".prj", ".cpg"):
        if member := members.get(path.lower().removesuffix(".shp") + ending):
            parts[ending] = archive.read(member)
        elif ending in (".shx", ".dbf"):
            raise InputError(f"{name} lacks the shapefile's {ending} file.")
    if not parts[".shp"].startswith((9994).to_bytes(4)):
        raise InputError(f"The .shp file in {name} is not a shapefile.")
    repacked = io.BytesIO()
    with zipfile.ZipFile(repacked, "w") as copy:
        for ending, part in parts.items():
            copy.writestr(f"outlines{ending}", part)
    # A .cpg file names the encoding. The text follows a header whose length is in bytes 8 and 9.
    records = parts[".dbf"][int.from_bytes(parts[".dbf"][8:10], "little") : -1]
    encoding = None if ".cpg" in parts else text_encoding(records.replace(b"\0", b" "))
    return _read_layer(repacked.getvalue(), encoding=encoding)


def _read_layer(content: bytes, **options: Any) -> Any:
    import geopandas

    return geopandas.read_file(io.BytesIO(content), rows=LIMITS["outlines"] + 1, **options)


_FORMATS = {".geojson": _geojson, ".json": _geojson, ".gpkg": _geopackage, ".zip": _shapefiles}
OUTLINE_ENDINGS = tuple(_FORMATS)
