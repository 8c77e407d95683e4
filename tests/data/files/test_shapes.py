import io
import zipfile

import geopandas
import numpy as np
import pytest
from shapely import box

from mrp_core.errors import InputError
from mrp_data.files.shapes import list_layers, open_shapes
from mrp_data.matching.outlines import match_outlines

AREAS = ["North", "South (Isles)", "Lost"]


def outline_file(folder, ending, crs):
    squares = [box(5, 50 + row, 6, 51 + row) for row in (2, 1, 0)]
    names = {"id": [1, 2, 3], "NAME": ["NORTH", "South (Isles) ", "Spare"]}
    frame = geopandas.GeoDataFrame(names, geometry=squares, crs=4326).to_crs(crs)
    frame.to_file(folder / f"map{'.shp' if ending == '.zip' else ending}")
    if ending != ".zip":
        return (folder / f"map{ending}").read_bytes()
    return zipped(folder)


def zipped(folder):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for part in folder.iterdir():
            archive.write(part, f"download/{part.name}")
    return buffer.getvalue()


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".zip"])
@pytest.mark.parametrize("crs", [4326, 28992])
def test_any_format_and_projection_gives_the_same_map(tmp_path, ending, crs):
    shapes = open_shapes(f"map{ending}", outline_file(tmp_path, ending, crs))
    outlines, notes, *_ = match_outlines(AREAS, "district", shapes)
    north, south = (np.array(outlines.areas[area].centre) for area in AREAS[:2])
    assert north[1] - south[1] == pytest.approx(111_000, rel=0.25)
    assert ["'Lost'" in notes[0], "'Spare'" in notes[1]] == [True, True]


def test_us_states_and_counties_are_recognised_and_other_places_are_not():
    assert {"Ohio", "texas"} <= set(match_outlines(["Ohio", "texas"], "place", None)[0].areas)
    assert {"1001", "06037"} <= set(match_outlines(["1001", "06037"], "county", None)[0].areas)
    assert match_outlines(AREAS, "state", None)[:2] == (None, [])


@pytest.mark.parametrize(
    "areas",
    [
        ["09110", "09120", "09190"],
        ["09001", "09003", "02261"],
        ["02063", "02066", "51610", "51678", "51685", "51570"],
        ["0500000US01001", "0500000US09110"],
    ],
)
def test_counties_old_new_and_tiny_have_outlines(areas):
    outlines, notes, undrawn, _ = match_outlines(areas, "county", None)
    assert (notes, undrawn) == ([], [])
    assert all(outlines.areas[area].room > 0 for area in areas)
    assert ("09001" in outlines.areas) == ("09001" in areas)


def test_unknown_county_codes_are_named():
    assert "'46113'" in match_outlines(["46113", "46003"], "county_fips", None).notes[0]


def test_outlines_that_match_nothing_cost_only_the_map_and_can_be_named(tmp_path):
    shapes = open_shapes("map.geojson", outline_file(tmp_path, ".geojson", 4326))
    areas = ["Nord", "Sud", "Est"]
    found = match_outlines(areas, "district", shapes)
    assert found.outlines is None and "names the areas, such as 'Nord'" in found.notes[0]
    assert (found.undrawn, found.spare) == (areas, ["NORTH", "South (Isles)", "Spare"])
    found = match_outlines(areas, "district", shapes, {"nord": "North", "Sud": "South (Isles)"})
    assert (found.undrawn, found.spare) == (["Est"], ["Spare"])
    assert found.outlines.areas["Nord"].centre[1] > found.outlines.areas["Sud"].centre[1]


@pytest.mark.parametrize("ending", [".gpkg", ".zip"])
def test_the_layer_that_names_the_areas_is_used_unless_another_is_picked(tmp_path, ending):
    layers = {
        "country": (["Land"], [box(5, 50, 7, 52)]),
        "wards": (["North", "North", "South"], [box(5, y, 6, y + 1) for y in (48, 49, 50)]),
        "regions": (["North", "South"], [box(5, 51, 7, 52), box(5, 50, 7, 51)]),
    }
    for layer, (names, squares) in layers.items():
        frame = geopandas.GeoDataFrame({"name": names}, geometry=squares, crs=4326)
        frame.to_file(tmp_path / ("map.gpkg" if ending == ".gpkg" else f"{layer}.shp"), layer=layer)
    content = (tmp_path / "map.gpkg").read_bytes() if ending == ".gpkg" else zipped(tmp_path)
    assert set(list_layers(f"map{ending}", content)) == set(layers)
    for pick, north_is_up in (("", True), ("#Wards", False)):
        shapes = open_shapes(f"map{ending}{pick}", content)
        drawn = match_outlines(["North", "South"], "region", shapes).outlines.areas
        assert (drawn["North"].centre[1] > drawn["South"].centre[1]) == north_is_up
    with pytest.raises(InputError, match=r"no 'towns'.*'regions'"):
        open_shapes(f"map{ending}#towns", content)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_shapefile_needs_no_cpg_or_prj(tmp_path, encoding):
    names = ["Québec", "Montréal"]
    squares = [box(-70, 59.5, -69, 60.5), box(-69, 59.5, -68, 60.5)]
    frame = geopandas.GeoDataFrame({"name": names}, geometry=squares, crs=4326)
    frame.to_file(tmp_path / "map.shp", encoding=encoding)
    for ending in ("cpg", "prj"):
        (tmp_path / f"map.{ending}").unlink()
    drawn = match_outlines(names, "area", open_shapes("map.zip", zipped(tmp_path))).outlines.areas
    points = drawn["Québec"].points
    width, height = np.nanmax(points, axis=0) - np.nanmin(points, axis=0)
    assert width / height == pytest.approx(0.5, rel=0.05)


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".zip", ".kml"])
def test_other_content_is_not_opened_whatever_its_name(ending):
    with pytest.raises(InputError, match=f"map{ending}"):
        open_shapes(f"map{ending}", b"<OGRVRTDataSource></OGRVRTDataSource>")
