import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_core.data.outlines import us_counties, us_states
from mrp_ui.figures import scales
from mrp_ui.figures.maps import area_map

shares = st.lists(st.floats(0, 1), min_size=1, max_size=60)


def areas_by_colour(figure):
    filled = [trace for trace in go.Figure(figure.to_dict()).data if trace.meta]
    return {trace.fillcolor: trace.meta["areas"] for trace in filled if trace.meta["areas"]}


@given(shares)
def test_a_share_scale_rises_evenly_and_stays_between_0_and_100(values):
    breaks = np.array(scales.share_scale(values).breaks)
    assert breaks[0] > 0 and breaks[-1] < 1
    assert np.diff(breaks) == pytest.approx(breaks[1] - breaks[0]) and breaks[1] > breaks[0]


@given(shares)
def test_an_error_scale_is_neutral_at_zero_and_the_same_on_both_sides(values):
    scale = scales.error_scale(values)
    assert scale.classes(np.zeros(1)) == [3]
    assert scale.breaks == tuple(-at for at in reversed(scale.breaks))


def test_each_state_takes_the_colour_of_its_value_and_a_blank_is_hatched():
    values = pd.Series({"CA": 0.3, "NY": 0.31, "TX": 0.52, "WY": np.nan})
    figure = area_map(us_states(), values, scales.vote_scale())
    colours = areas_by_colour(figure)
    (hatched,) = [trace for trace in figure.data if trace.fillpattern.shape]
    assert colours == {scales.PARTIES[0]: 2, scales.PARTIES[4]: 1, hatched.fillcolor: 1}
    assert "<b>Wyoming</b><br>No respondents" in figure.data[-2].hovertext


def test_every_county_is_drawn_in_a_handful_of_traces():
    keys = list(us_counties().areas)
    values = pd.Series(np.linspace(0.2, 0.8, len(keys)), keys)
    figure = area_map(us_counties(), values, scales.share_scale(values), labels=True)
    assert sum(areas_by_colour(figure).values()) == len(keys) > 3100
    assert len(figure.data) <= 10


def test_notes_and_names_stay_text():
    scale = scales.named_scale(["<b>x</b>"], ["#1f83c4"])
    figure = area_map(us_states(), pd.Series({"CA": 0}), scale, notes={"CA": "<a href='x'>y</a>"})
    written = [*figure.data[-2].hovertext, *figure.data[-1].text]
    assert not any("<a " in words or "<b>x" in words for words in written)
    assert "&lt;b&gt;x&lt;/b&gt;" in written
