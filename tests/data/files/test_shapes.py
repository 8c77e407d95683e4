import io
import zipfile

import geopandas
import numpy as np
import pytest
from shapely import box

from mrp_core.errors import InputError
from mrp_data.files.shapes import open_shapes
from mrp_data.matching.outlines import match_outlines

AREAS = ["North", "South (Isles)", "Lost"]


def outline_file(folder, ending, crs):
    squares = [box(5, 50 + row, 6, 51 + row) for row in (2, 1, 0)]
    names = {"id": [1, 2, 3], "NAME": ["NORTH", "South (Isles) ", "Spare"]}
    frame = geopandas.GeoDataFrame(names, geometry=squares, crs=4326).to_crs(crs)
    frame.to_file(folder / f"map{'.shp' if ending == '.zip' else ending}")
    if ending != ".zip":
        return (folder / f"map{ending}").read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for part in folder.iterdir():
            archive.write(part, f"download/{part.name}")
    return buffer.getvalue()


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".zip"])
@pytest.mark.parametrize("crs", [4326, 28992])
def test_any_format_and_projection_gives_the_same_map(tmp_path, ending, crs):
    shapes = open_shapes(f"map{ending}", outline_file(tmp_path, ending, crs))
    outlines, notes = match_outlines(AREAS, "district", shapes)
    north, south = (np.array(outlines.areas[area].centre) for area in AREAS[:2])
    assert north[1] - south[1] == pytest.approx(111_000, rel=0.25)
    assert ["'Lost'" in notes[0], "'Spare'" in notes[1]] == [True, True]


def test_us_states_and_counties_are_recognised_and_other_places_are_not():
    assert {"Ohio", "texas"} <= set(match_outlines(["Ohio", "texas"], "place", None)[0].areas)
    assert {"1001", "06037"} <= set(match_outlines(["1001", "06037"], "county", None)[0].areas)
    assert match_outlines(AREAS, "state", None) == (None, [])


def test_outlines_of_somewhere_else_are_refused(tmp_path):
    shapes = open_shapes("map.geojson", outline_file(tmp_path, ".geojson", 4326))
    with pytest.raises(InputError, match="names the areas, such as 'Ohio'"):
        match_outlines(["Ohio", "Texas"], "state", shapes)


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".zip", ".kml"])
def test_other_content_is_not_opened_whatever_its_name(ending):
    with pytest.raises(InputError, match=f"map{ending}"):
        open_shapes(f"map{ending}", b"<OGRVRTDataSource></OGRVRTDataSource>")
