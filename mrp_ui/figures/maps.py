"""Choropleth maps of any outlines, drawn as filled polygons so that they need no base map.

All the areas of one colour share a path: 3,100 counties are eight elements to the browser.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_data.geography.outlines import Outlines
from mrp_ui.figures import theme
from mrp_ui.figures.map_key import map_key
from mrp_ui.figures.scales import Scale

HATCHING = {"shape": "/", "size": 5, "solidity": 0.3, "fgcolor": theme.COMPARISON}
BORDER = "rgba(90,98,106,0.55)"
MOST_LABELS = 60

type Notes = Mapping[str, str] | pd.Series | None


class Panel(NamedTuple):
    """One map's values and the plain text to add to their hover, both by the outlines' keys."""

    values: pd.Series
    notes: Notes = None
    title: str = ""


def area_map(
    outlines: Outlines, values: pd.Series, scale: Scale, *, notes: Notes = None, **options: Any
) -> go.Figure:
    """A single map, with the options of `stacked_maps`."""
    return stacked_maps(outlines, [Panel(values, notes)], scale, **options)


def stacked_maps(
    outlines: Outlines,
    panels: Sequence[Panel],
    scale: Scale,
    *,
    missing: str = "No respondents",
    labels: bool = False,
    height: int = 360,
) -> go.Figure:
    """Maps of the first panel's areas, one above another, which draw about as quickly as one.

    An area whose value is NaN is hatched, and the key calls it `missing`. An outline with no
    value at all is a faint backdrop, left off if most have none. `labels` writes short keys on
    the areas that have room.
    """
    shown = panels[0].values.index
    shown = shown[[str(key) in outlines.areas for key in shown]]
    keys = list(map(str, shown))
    areas = [outlines.areas[key] for key in keys]
    numbers = np.array([panel.values.reindex(shown).to_numpy(float) for panel in panels])
    classes = scale.classes(numbers)

    backdrop = [outlines.areas[key] for key in sorted(outlines.areas.keys() - set(keys))]
    if 0 < len(areas) < len(backdrop):
        backdrop = []
    corners = np.concatenate([area.points for area in areas + backdrop])
    (left, bottom), (right, top) = np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)
    # A tall country still needs a wide key.
    width = float(max(right - left, 1.3 * (top - bottom)))
    middle = float(left + right) / 2
    heading = 0.09 * width if panels[0].title else 0
    # The last panel stays where the outlines are, above the key.
    rises = (top - bottom + heading) * np.arange(len(panels))[::-1]
    offsets = np.column_stack([0 * rises, rises]).astype(np.float32)
    swatches, key_text = map_key(
        scale, missing if (classes < 0).any() else "", middle, bottom, width
    )

    border = 0.7 if len(areas) < 500 else 0.15

    def rings(index: int) -> list[np.ndarray]:
        members = np.argwhere(classes == index)
        placed = [areas[at].points + offsets[panel] for panel, at in members]
        return placed + swatches.get(index, [])

    ring_counts = np.tile([np.isnan(area.points[:, 0]).sum() for area in areas], len(panels))

    def owners(index: int) -> list[int]:
        """The hover point of each of a class's rings, by which figures.js finds an area."""
        members = np.flatnonzero(classes == index)
        return np.repeat(members, ring_counts[members].astype(int)).tolist()

    faint = [area.points + offset for offset in offsets for area in backdrop]
    fills = [(rings(at), fill, owners(at)) for at, fill in enumerate(scale.colours)]
    if faint:
        fills.insert(0, (faint, theme.GRID, []))
    shapes = [_shape(members, fill, border) for members, fill, _ in fills]
    traces = [_hatched(rings(-1), border, int((classes < 0).sum()))] if -1 in swatches else []

    hover = []
    for panel, values in zip(panels, numbers, strict=True):
        notes = {} if panel.notes is None else {str(k): note for k, note in panel.notes.items()}
        for key, area, value in zip(keys, areas, values.tolist(), strict=True):
            described = missing if math.isnan(value) else scale.describe(value)
            hover.append(theme.hover_text(area.name, described, notes.get(key, "")))
    centres = np.array([area.centre for area in areas], np.float32).reshape(-1, 2)
    centres = (centres + offsets[:, None]).reshape(-1, 2)
    # A line of no width holds the hover labels as markers would, without an element for each area.
    meta = {"shapes": [owned for _, _, owned in fills], "hatched": owners(-1)}
    traces.append(theme.line(centres[:, 0], centres[:, 1], hover, width=0) | {"meta": meta})
    if labels and len(areas) <= MOST_LABELS:
        roomy = [
            area.room > 0.0085 * width * max(len(key), 2)
            for key, area in zip(keys, areas, strict=True)
        ]
        labelled = np.flatnonzero((classes >= 0) & np.array(roomy, bool))
        inks = [_ink(scale.colours[index]) for index in classes.flat[labelled]]
        words = [keys[index % len(keys)] for index in labelled]
        xs, ys = centres[labelled].T
        traces.append(theme.words(xs, ys, words, {"size": 10, "color": inks}))
    if heading:
        titles = [panel.title for panel in panels]
        heights = top + rises + 0.3 * heading
        traces.append(
            theme.words([middle] * len(titles), heights, titles, {"size": 13, "weight": 600})
        )
    traces.append(key_text)

    hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
    floor = float(min(key_text["y"])) - 0.025 * width
    ceiling = float(top + rises[0] + max(0.7 * heading, 0.01 * width))
    return theme.figure(
        traces,
        height=height,
        margin={"l": 0, "r": 0, "t": 6, "b": 0},
        xaxis=hidden | {"range": [middle - 0.51 * width, middle + 0.51 * width]},
        yaxis=hidden | {"range": [floor, ceiling], "scaleanchor": "x"},
        # Without figures.js, only an area's own label point answers, never the nearest one.
        hoverdistance=3,
        shapes=shapes,
        meta="map" if len(panels) == 1 else "maps",
    )


def _shape(rings: Sequence[np.ndarray], colour: str, border: float) -> dict[str, Any]:
    """One SVG path. A filled trace would give the browser an element for every ring."""
    points = np.concatenate(rings)
    steps = "L%.5g,%.5g" * len(points) % tuple(points.ravel().tolist())
    return {
        "type": "path",
        "path": "M" + steps[1:].replace("Lnan,nanL", "ZM").replace("Lnan,nan", "Z"),
        "fillcolor": colour,
        "fillrule": "nonzero",
        "line": {"color": BORDER, "width": border},
        "layer": "between",
    }


def _hatched(rings: Sequence[np.ndarray], border: float, areas: int) -> theme.Trace:
    """A trace, since a shape takes no pattern."""
    outline = theme.line(*np.concatenate(rings).T, colour=BORDER, width=border, simplify=False)
    fill = {"fill": "toself", "fillcolor": theme.GRID, "fillpattern": HATCHING}
    return outline | fill | {"meta": {"areas": areas}}


def _ink(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return "#1d2329" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"
