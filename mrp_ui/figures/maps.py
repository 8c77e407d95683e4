"""Choropleth maps of any outlines, drawn as filled polygons so that they need no base map.

All the areas of one colour share a trace: 3,100 counties are eight shapes to the browser.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_core.data.outlines import Outline, Outlines
from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.scales import Scale

HATCHING = {"shape": "/", "size": 5, "solidity": 0.3, "fgcolor": theme.COMPARISON}
MOST_LABELS = 60


def area_map(
    outlines: Outlines,
    values: pd.Series,
    scale: Scale,
    *,
    notes: Mapping[str, str] | pd.Series | None = None,
    missing: str = "No respondents",
    labels: bool = False,
    height: int = 360,
) -> go.Figure:
    """Colour each area by its value; `values` and `notes` are indexed by the outlines' keys.

    An area whose value is NaN is hatched, and the key calls it `missing`. An outline with no
    entry in `values` is a faint backdrop, left off if most have none. `notes` adds plain text to
    the hover, and `labels` writes short keys on the areas that have room.
    """
    by_key = dict(zip(map(str, values.index), values.to_numpy(float), strict=True))
    keys = [key for key in by_key if key in outlines.areas]
    areas = [outlines.areas[key] for key in keys]
    numbers = np.array([by_key[key] for key in keys])
    classes = scale.classes(numbers)

    backdrop = [area for key, area in outlines.areas.items() if key not in by_key]
    if 0 < len(areas) < len(backdrop):
        backdrop = []
    corners = np.concatenate([area.points for area in areas + backdrop])
    (left, bottom), (right, top) = np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)
    # A tall country still needs a wide key.
    width = float(max(right - left, 1.3 * (top - bottom)))
    middle = float(left + right) / 2
    swatches, key_text = _key(scale, missing if (classes < 0).any() else "", middle, bottom, width)

    border = 0.7 if len(areas) < 500 else 0.15
    traces = [_filled([area.points for area in backdrop], theme.GRID, border)] if backdrop else []
    for index, colour in [*enumerate(scale.colours), (-1, theme.GRID)]:
        members = np.flatnonzero(classes == index)
        shapes = [areas[member].points for member in members] + swatches.get(index, [])
        if shapes:
            trace = _filled(shapes, colour, border) | {"meta": {"areas": len(members)}}
            traces.append(trace | ({"fillpattern": HATCHING} if index < 0 else {}))

    note_of = {} if notes is None else {str(key): note for key, note in notes.items()}
    hover = [
        f"<b>{text.plotly(area.name)}</b><br>"
        + text.plotly(missing if np.isnan(value) else scale.describe(value))
        + (f"<br>{text.plotly(note_of[key])}" if key in note_of else "")
        for key, area, value in zip(keys, areas, numbers, strict=True)
    ]
    centres = np.array([area.centre for area in areas], np.float32).reshape(-1, 2)
    # A line of no width answers the pointer as markers would, without an element for each area.
    traces.append(theme.line(*centres.T, width=0) | {"hovertext": hover, "hoverinfo": "text"})
    if labels and len(areas) <= MOST_LABELS:
        traces.append(_area_labels(keys, areas, classes, scale, width))
    traces.append(key_text)

    hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
    floor = float(min(key_text["y"])) - 0.025 * width
    return theme.figure(
        traces,
        height=height,
        margin={"l": 0, "r": 0, "t": 6, "b": 0},
        xaxis=hidden | {"range": [middle - 0.51 * width, middle + 0.51 * width]},
        yaxis=hidden | {"range": [floor, float(top) + 0.01 * width], "scaleanchor": "x"},
        hoverdistance=60,
        meta="map",
    )


def _filled(shapes: Sequence[np.ndarray], colour: str, border: float) -> theme.Trace:
    x, y = np.concatenate(shapes).T
    outline = theme.line(x, y, colour="rgba(90,98,106,0.55)", width=border, simplify=False)
    return outline | {"fill": "toself", "fillcolor": colour}


def _key(
    scale: Scale, missing: str, middle: float, bottom: float, width: float
) -> tuple[dict[int, list[np.ndarray]], theme.Trace]:
    """The key under the map, as swatches by class and their text: a colour bar draws slowly."""
    thickness, top = 0.022 * width, float(bottom) - 0.03 * width
    swatches, words = {}, []

    def swatch(index: int, x: float, y: float, length: float) -> None:
        xs = [x, x + length, x + length, x, x, np.nan]
        ys = [y, y, y - thickness, y - thickness, y, np.nan]
        swatches[index] = [np.column_stack([xs, ys]).astype(np.float32)]

    def entry(index: int, label: str, x: float, y: float) -> None:
        swatch(index, x, y, 0.04 * width)
        words.append((x + 0.055 * width, y - thickness / 2, label[:26], "middle right"))

    left = middle - 0.4 * width
    if scale.named:
        for index, label in enumerate(scale.labels):
            entry(index, label, left + index % 2 * 0.44 * width, top - index // 2 * 0.05 * width)
    else:
        length = 0.8 * width / len(scale.colours)
        for index in range(len(scale.colours)):
            swatch(index, left + index * length, top, length)
        for index, label in enumerate(scale.labels, start=1):
            words.append((left + index * length, top - 0.056 * width, label, "middle center"))
    # The last row is kept even when empty, so that a map holds its size from sample to sample.
    entry(-1, missing, left, min(word[1] for word in words) - 0.035 * width)
    if not missing:
        del swatches[-1]
    xs, ys, labels, positions = zip(*words, strict=True)
    return swatches, _words(xs, ys, labels, {"size": 12}) | {"textposition": positions}


def _area_labels(
    keys: Sequence[str], areas: Sequence[Outline], classes: np.ndarray, scale: Scale, width: float
) -> theme.Trace:
    shown = [
        index
        for index, (key, area) in enumerate(zip(keys, areas, strict=True))
        if classes[index] >= 0 and area.room > 0.0085 * width * max(len(key), 2)
    ]
    inks = [_ink(scale.colours[classes[index]]) for index in shown]
    return _words(
        [areas[index].centre[0] for index in shown],
        [areas[index].centre[1] for index in shown],
        [keys[index] for index in shown],
        {"size": 10, "color": inks},
    )


def _words(
    x: Sequence[float], y: Sequence[float], words: Sequence[str], font: Mapping[str, object]
) -> theme.Trace:
    return {
        "type": "scatter",
        "mode": "text",
        "x": list(x),
        "y": list(y),
        "text": [text.plotly(word) for word in words],
        "textfont": font,
        "hoverinfo": "skip",
        "cliponaxis": False,
    }


def _ink(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return "#1d2329" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"
