"""Scatter plots: estimates against the truth, and points with a lowess curve."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.units import NUMBER, SHARE, Units


def against_truth(
    table: pd.DataFrame,
    column: str = "estimate",
    *,
    name: str = "MRP estimate",
    truth: str = "Truth",
    colour: str = theme.MRP,
    intervals: bool = False,
    sized: bool = False,
    span: Sequence[float] | None = None,
    height: int = 420,
) -> go.Figure:
    """One column against `truth` on equal axes, with the 45-degree line.

    `sized` gives areas with more respondents larger dots.
    """
    drawn = [column, "truth", *(["lower", "upper"] if intervals else [])]
    span = list(span or theme.padded_range(table[drawn]))
    hover = [
        theme.hover_text(
            area,
            f"{name}: {text.percent(value)}",
            f"{truth}: {text.percent(true)}",
            text.count(respondents, "respondent"),
        )
        for area, value, true, respondents in zip(
            table["state"], table[column], table["truth"], table["respondents"], strict=True
        )
    ]
    traces = [theme.guide(span, span)]
    if intervals:
        x = table["truth"]
        bars = theme.segments(x, table["lower"], x, table["upper"], colour=colour, width=1.5)
        traces.append(bars | {"opacity": 0.35})
    symbols = np.where(table["respondents"] > 0, "circle", "circle-open").tolist()
    counts = table["respondents"].to_numpy()
    marker = {"symbol": symbols, "size": 5 + 14 * np.sqrt(counts / counts.max()) if sized else 8}
    traces.append(theme.dots(table["truth"], table[column], hover, colour=colour, **marker))
    return theme.figure(traces, height=height, **equal_axes(truth, name, span))


def equal_axes(x: str, y: str, span: Sequence[float], units: Units = SHARE) -> dict[str, dict]:
    """Axes on which the line of equality runs at 45 degrees."""
    shared = {"range": list(span), "constrain": "domain", "nticks": 7}
    return {
        "xaxis": theme.axis(x, units, constraintoward="left", **shared),
        "yaxis": theme.axis(y, units, scaleanchor="x", constraintoward="top", **shared),
    }


def smoothed_scatter(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    series: str,
    colours: Mapping[str, str],
    label: str,
    titles: tuple[str, str],
    diagonal: bool = False,
    height: int = 400,
) -> go.Figure:
    """Points and a lowess curve for each series in `colours`. Hovering gives the `label`."""
    span = [0.0, theme.padded_range(table[[x, y]])[1]]
    traces = [theme.guide(span, span)] if diagonal else []
    for name, colour in colours.items():
        shown = table[table[series] == name].dropna(subset=[x, y])
        hover = [
            theme.hover_text(
                row, name, f"{titles[1]}: {text.number(up)}", f"{titles[0]}: {text.number(across)}"
            )
            for row, across, up in zip(shown[label], shown[x], shown[y], strict=True)
        ]
        dots = theme.dots(shown[x], shown[y], hover, name=name, colour=colour, opacity=0.7)
        traces += theme.together(name, dots, _lowess_curve(shown[x], shown[y], colour))
    plain_axes = {"xaxis": theme.axis(titles[0]), "yaxis": theme.axis(titles[1])}
    axes = equal_axes(*titles, span, NUMBER) if diagonal else plain_axes
    return theme.figure(traces, height=height, **axes)


def _lowess_curve(x: pd.Series, y: pd.Series, colour: str) -> theme.Trace:
    """Cleveland's locally weighted regression, or nothing if the points are too few for one."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    if x.nunique() < 8:
        return theme.line([], [])
    curve = lowess(y, x, frac=0.8, it=1, delta=0.01 * np.ptp(x))
    return theme.line(*curve.T, colour=colour, width=2.5)
