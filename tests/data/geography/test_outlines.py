import geopandas
import numpy as np
import pytest
import shapely

from mrp_core.errors import InputError
from mrp_data.geography.outlines import from_geodata, us_counties, us_states
from mrp_data.geography.states import STATE_NAMES, STATES


def rings(outline):
    gaps = np.flatnonzero(np.isnan(outline.points[:, 0]))
    return [shapely.LinearRing(part[:-1]) for part in np.split(outline.points, gaps + 1)[:-1]]


def area(outline):
    """Signed, so that a hole counts against its shell only if it winds the other way."""
    return sum(shapely.Polygon(ring).area * (1 if ring.is_ccw else -1) for ring in rings(outline))


def frame(shapes, keys, crs=4326):
    return geopandas.GeoDataFrame({"code": keys}, geometry=shapes, crs=crs)


def test_states_are_named_and_lie_where_they_should():
    states = us_states().areas
    assert {key: state.name for key, state in states.items()} == STATE_NAMES
    x, y = ({key: state.centre[i] for key, state in states.items()} for i in (0, 1))
    assert x["CA"] < x["KS"] < x["ME"] and y["TX"] < y["KS"] < y["ND"]
    assert max(y["AK"], y["HI"]) < y["AZ"] and x["AK"] < x["HI"] < x["TX"]
    # Texas has 2.58 times the total area of Colorado, and the projection keeps areas.
    assert area(states["TX"]) / area(states["CO"]) == pytest.approx(2.58, rel=0.03)


def test_counties_keep_leading_zeros_and_cover_every_state():
    counties = us_counties().areas
    assert counties["01001"].name == "Autauga, AL"
    assert {key[:2] for key in counties} == {state.fips for state in STATES}


@pytest.mark.parametrize("crs", [4326, 3857, 3035])
def test_any_projection_gives_true_relative_areas(crs):
    south, north = shapely.box(10, 40, 11, 41), shapely.box(10, 60, 11, 61)
    drawn = from_geodata(frame([south, north], ["s", "n"]).to_crs(crs), "code").areas
    expected = np.cos(np.radians(60.5)) / np.cos(np.radians(40.5))
    assert area(drawn["n"]) / area(drawn["s"]) == pytest.approx(expected, rel=0.01)


def test_islands_across_the_date_line_stay_together():
    shapes = [shapely.box(178, -18, 179, -17), shapely.box(-179, -18, -178, -17)]
    west, east = from_geodata(frame(shapes, ["w", "e"]), "code").areas.values()
    assert east.centre[0] - west.centre[0] == pytest.approx(3 * 106_000, rel=0.05)


def test_rows_with_one_key_are_joined_and_holes_are_kept():
    ring = shapely.box(0, 0, 10, 10).difference(shapely.box(4, 4, 6, 6))
    shapes = [ring, shapely.box(20, 0, 21, 1), shapely.box(4, 4, 6, 6)]
    in_metres = frame(shapes, ["a", "a", "b"], crs=None).translate(500_000, 200_000)
    drawn = from_geodata(frame(in_metres, ["a", "a", "b"], crs=None), "code").areas
    assert {key: area(outline) for key, outline in drawn.items()} == {"a": 97, "b": 4}


def test_points_and_blank_keys_are_refused():
    with pytest.raises(InputError, match="no polygons"):
        from_geodata(frame([shapely.Point(0, 0)], ["a"]), "code")
    with pytest.raises(InputError, match=r"'code'.*blanks"):
        from_geodata(frame([shapely.box(0, 0, 1, 1)], [None]), "code")
