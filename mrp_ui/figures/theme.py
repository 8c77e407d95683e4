"""The colours, axes and marks that every figure shares.

Each colour reads on a light and on a dark page, and text takes its colour from the page, so one
figure serves both themes. Hues follow Okabe and Ito's palette for colour-blind readers.
"""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.units import NUMBER, Units

Trace = dict[str, Any]
Hover = Iterable[str] | None

# A colour means one thing throughout.
MRP = "#1f83c4"
RAW = "#e69f00"
TRUTH = "#d55e00"
COMPARISON = "#8b939c"  # a baseline, or whatever the main result is set against
WEIGHTED = "#009e73"
SECOND = "#cc79a7"
CATEGORIES = (MRP, RAW, WEIGHTED, SECOND, TRUTH, "#56b4e9", "#b8a800", COMPARISON)
GUIDE = "rgba(135,143,152,0.85)"
GRID = "rgba(135,143,152,0.2)"

LEGEND = {
    "orientation": "h",
    "font": {"size": 13},
    "x": 0,
    "y": 1,
    "yanchor": "top",
    "xref": "container",
    "yref": "container",
}
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "modeBarButtons": [["toImage"]],
}
# Every page that holds a figure includes this, in a script element.
SCRIPT = Path(__file__).with_name("figures.js").read_text(encoding="utf-8")


def figure(traces: Sequence[Trace], *, height: int = 380, **layout: Any) -> go.Figure:
    """A figure from plain dicts, in Plotly's nested form (no `marker_color` shorthand).

    Plotly's validation takes longer than a model fit, so it is left to the tests.
    """
    shared = {
        "template": {"layout": {"colorway": CATEGORIES}},
        "height": height,
        "margin": {"l": 62, "r": 12, "t": 28, "b": 44},
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "showlegend": any(trace.get("name") and trace.get("showlegend", True) for trace in traces),
        "legend": LEGEND,
    }
    return go.Figure(list(traces), shared | layout, _validate=False)


def axis(title: str = "", units: Units = NUMBER, **settings: Any) -> dict[str, Any]:
    """An axis of plain numbers, or of shares, which it shows as percentages."""
    wrapped = "<br>".join(map(text.plotly, textwrap.wrap(title, 34)))  # to fit a phone
    return {
        "title": {"text": wrapped, "standoff": 8, "font": {"size": 13}},
        "tickformat": ".1~%" if units.are_shares else "",
        "tickfont": {"size": 12},
        "showgrid": True,
        "gridcolor": GRID,
        "zeroline": False,
        "fixedrange": True,
        "automargin": True,
    } | settings


def hover_text(name: object, *lines: str) -> str:
    """What pointing at a mark shows, from plain text: its name in bold, then any lines."""
    markup = f"<b>{text.plotly(name)}</b>"
    for words in filter(None, lines):
        markup += f"<br>{text.plotly(words)}"
    return markup


def hovering(hover: Hover) -> Trace:
    """The part of a trace that shows a `hover_text` for each point, or else ignores the pointer."""
    if hover is None:
        return {"hoverinfo": "skip"}
    return {"hovertext": list(hover), "hoverinfo": "text"}


def _scatter(x: Any, y: Any, hover: Hover, name: str) -> Trace:
    points = {"type": "scatter", "x": np.asarray(x), "y": np.asarray(y)}
    return points | {"name": text.plotly(name), "showlegend": bool(name)} | hovering(hover)


def dots(
    x: Any, y: Any, hover: Hover = None, *, name: str = "", colour: str = MRP, **style: Any
) -> Trace:
    """Points, with a `name` in plain text for the legend."""
    marker = {"color": colour, "size": 8} | style
    return _scatter(x, y, hover, name) | {"mode": "markers", "marker": marker}


def line(
    x: Any, y: Any, hover: Hover = None, *, name: str = "", colour: str = MRP, **style: Any
) -> Trace:
    """A line that breaks at each NaN."""
    stroke = {"color": colour, "width": 2} | style
    return _scatter(x, y, hover, name) | {"mode": "lines", "line": stroke}


def band(x: Any, low: Any, high: Any, colour: str) -> Trace:
    """The area between two lines."""
    outline = line(np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour=colour, width=0)
    return outline | {"fill": "toself", "fillcolor": colour}


def together(group: object, *traces: Trace) -> list[Trace]:
    """Traces that one click on the legend hides."""
    return [trace | {"legendgroup": str(group)} for trace in traces]


def words(
    x: Iterable[float], y: Iterable[float], labels: Sequence[str], font: Mapping[str, object]
) -> Trace:
    """Plain text at points."""
    return {
        "type": "scatter",
        "mode": "text",
        "x": list(map(float, x)),
        "y": list(map(float, y)),
        "text": [text.plotly(word) for word in labels],
        "textfont": font,
        "hoverinfo": "skip",
        "cliponaxis": False,
    }


def segments(x0: Any, y0: Any, x1: Any, y1: Any, **style: Any) -> Trace:
    """Many separate strokes as one trace, which draws far faster than error bars."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, np.nan)
    return line(
        np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel(), **style
    )


def guide(x: Sequence[float], y: Sequence[float]) -> Trace:
    """A dashed reference line."""
    return line(x, y, colour=GUIDE, width=1, dash="dash")


def finite(*values: Any) -> np.ndarray:
    """All the finite numbers in some arrays or tables."""
    joined = np.concatenate([np.ravel(np.asarray(part, float)) for part in values])
    return joined[np.isfinite(joined)]


def padded_range(*values: Any) -> list[float]:
    """The span of all the finite values, with a margin."""
    joined = finite(*values)
    low, high = (joined.min(), joined.max()) if joined.size else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.01
    return [float(low - margin), float(high + margin)]
