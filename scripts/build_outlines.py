"""Build assets/outlines/ from the npm package us-atlas.

npm pack us-atlas@3.0.1 && tar xzf us-atlas-3.0.1.tgz
python scripts/build_outlines.py package
"""

import argparse
import gzip
import json
import shutil
from pathlib import Path

import geopandas
import shapely

from mrp_core.paths import ASSETS
from mrp_data.geography.outlines import to_features
from mrp_data.geography.states import STATES

FOLDER = ASSETS / "outlines"
POSTAL_CODES = {state.fips: state.postal for state in STATES}
# The source is 975 units wide, with y running down. The far Aleutians lie left of this frame.
FRAME = (15, -610, 975, 0)
# DC is less than a pixel across, so the state map shows it as a dot off the coast.
DC_DOT = shapely.Point(905, -285).buffer(9, quad_segs=4)


def read_layer(package: Path, layer: str) -> geopandas.GeoDataFrame:
    shapes = geopandas.read_file(package / f"{layer}-albers-10m.json", layer=layer)
    shapes.geometry = shapes.scale(1, -1, origin=(0, 0)).make_valid(
        method="structure", keep_collapsed=False
    )
    shapes.geometry = shapes.intersection(shapely.box(*FRAME))
    return shapes[~shapes.is_empty]


def simplified(shapes: geopandas.GeoDataFrame, tolerance: float, speck: float) -> list:
    """Simplify shared borders together, and leave out islands smaller than `speck`."""
    return [
        shapely.MultiPolygon(
            [part for part in parts if part.area >= min(speck, shapely.area(parts).max())]
        )
        for parts in map(shapely.get_parts, shapes.simplify_coverage(tolerance))
    ]


def write(shapes: geopandas.GeoDataFrame, name: str) -> None:
    content = json.dumps({"type": "FeatureCollection", "features": to_features(shapes)})
    rounded = json.loads(content, parse_float=lambda number: round(float(number), 2))
    compact = json.dumps(rounded, separators=(",", ":")).encode()
    (FOLDER / f"{name}.geojson.gz").write_bytes(gzip.compress(compact, mtime=0))
    print(f"{name}: {len(shapes)} areas, {shapes.count_coordinates().sum()} points")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path, help="the unpacked us-atlas folder")
    package = parser.parse_args().package
    FOLDER.mkdir(exist_ok=True)

    states = read_layer(package, "states")
    states["key"] = states["id"].map(POSTAL_CODES)
    states.geometry = simplified(states, tolerance=2.5, speck=12)
    states.loc[states["key"] == "DC", "geometry"] = DC_DOT
    write(states, "states")

    counties = read_layer(package, "counties")
    counties["key"] = counties["id"]
    counties["name"] += ", " + counties["id"].str[:2].map(POSTAL_CODES)
    counties.geometry = simplified(counties, tolerance=0.8, speck=1)
    write(counties, "counties")
    shutil.copyfile(package / "LICENSE", FOLDER / "LICENSE")


if __name__ == "__main__":
    main()
