"""Area outlines as plain arrays, ready to draw. Only users' own outlines need GeoPandas."""

import gzip
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from mrp_core.errors import InputError
from mrp_core.paths import ASSETS

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

# Detail finer than this share of the map's width is less than a pixel.
DETAIL = 1 / 1200


@dataclass(frozen=True)
class Outline:
    name: str
    points: np.ndarray  # x and y of every ring, each ring followed by a row of NaN
    centre: tuple[float, float]  # a point well inside, for a label
    room: float  # the distance from there to the nearest edge
    is_backdrop: bool = True  # whether to draw it even when it has no value
    shape: Any = None  # the area as a Shapely geometry, where the drawing is not true to it


@dataclass(frozen=True, eq=False)
class Outlines:
    """Projected outlines by area key."""

    areas: Mapping[str, Outline]

    def only(self, keys: Iterable[str]) -> Outlines:
        """Those of the keys that have an outline."""
        return Outlines({key: self.areas[key] for key in keys if key in self.areas})


@cache
def us_states() -> Outlines:
    """The 50 states and DC by postal code, with Alaska and Hawaii inset and DC as a dot."""
    return _read_asset("states")


@cache
def us_counties() -> Outlines:
    """The counties of 2023, and those abolished since 2017, by five-digit FIPS code."""
    return _read_asset("counties")


def from_geodata(frame: GeoDataFrame, key: str) -> Outlines:
    """Outlines in any projection, keyed by the text of one column. Rows with one key are joined."""
    import geopandas

    if frame[key].isna().any():
        raise InputError(f"Column {key!r} of the outlines has blanks: choose one that names all.")
    shapes = geopandas.GeoDataFrame({"key": frame[key].astype(str)}, geometry=frame.geometry.values)
    shapes = shapes[shapes.geom_type.isin(["Polygon", "MultiPolygon"]) & ~shapes.is_empty]
    if not shapes.empty:
        shapes = _equal_area(shapes)
        shapes.geometry = shapes.make_valid(method="structure", keep_collapsed=False)
        shapes = shapes[~shapes.is_empty]
    if shapes.empty:
        raise InputError("The outlines hold no polygons, so there are no areas to colour.")
    if shapes["key"].duplicated().any():
        shapes = shapes.dissolve("key", as_index=False)
    left, bottom, right, top = shapes.total_bounds
    span = max(right - left, top - bottom)
    # Drawn in single precision, which needs coordinates near the origin.
    exact = shapes.set_index("key").translate(-left, -bottom)
    shapes.geometry = exact.simplify(span * DETAIL).values
    drawn = _from_features(to_features(shapes.assign(name=shapes["key"]))).areas
    return Outlines({key: replace(drawn[key], shape=shape) for key, shape in exact.items()})


def to_features(shapes: GeoDataFrame) -> list[dict[str, Any]]:
    """GeoJSON features of projected polygons with `key` and `name`, each with a label point."""
    circles = shapes.maximum_inscribed_circle()
    centres = circles.interpolate(0)
    labelled = shapes.filter(["key", "name", "is_backdrop", "geometry"]).assign(
        x=centres.x, y=centres.y, room=circles.length
    )
    # A hole is left unpainted only if it winds against its shell.
    labelled.geometry = labelled.orient_polygons()
    return list(labelled.iterfeatures(drop_id=True))


def _equal_area(shapes: GeoDataFrame) -> GeoDataFrame:
    """Project round the outlines' own centre, which may lie near the date line."""
    left, bottom, right, top = shapes.total_bounds
    fit_degrees = left >= -181 and right <= 361 and max(-bottom, top) <= 90.1
    if shapes.crs is None and fit_degrees:  # a shapefile that has lost its .prj
        shapes = shapes.set_crs(4326)
    crs = shapes.crs
    # GeoJSON claims longitude and latitude even when it holds something else.
    if crs is None or not (crs.is_projected or (crs.is_geographic and fit_degrees)):
        return shapes.set_crs(None, allow_override=True)
    corners = shapes.to_crs(4326).bounds
    direction = np.exp(1j * np.radians(corners[["minx", "maxx"]].to_numpy())).mean()
    if abs(direction) < 0.6:  # spread round the globe
        return shapes.to_crs("+proj=eqearth")
    longitude = np.degrees(np.angle(direction))
    latitude = corners[["miny", "maxy"]].to_numpy().mean()
    return shapes.to_crs(f"+proj=laea +lon_0={longitude} +lat_0={latitude}")


def _read_asset(name: str) -> Outlines:
    content = gzip.decompress((ASSETS / "outlines" / f"{name}.geojson.gz").read_bytes())
    return _from_features(json.loads(content)["features"])


def _from_features(features: Iterable[Mapping[str, Any]]) -> Outlines:
    gap = (np.nan, np.nan)
    areas = {}
    for feature in features:
        geometry, about = feature["geometry"], feature["properties"]
        parts = geometry["coordinates"]
        polygons = [parts] if geometry["type"] == "Polygon" else parts
        points = [point[:2] for rings in polygons for ring in rings for point in (*ring, gap)]
        areas[about["key"]] = Outline(
            about["name"],
            np.array(points, np.float32),
            (about["x"], about["y"]),
            about["room"],
            about.get("is_backdrop", True),
        )
    return Outlines(areas)
