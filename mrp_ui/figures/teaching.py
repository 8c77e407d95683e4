"""Figures that show how MRP works."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.intervals import row_axis
from mrp_ui.units import SHARE

HEIGHT = 440


def error_strips(errors: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    """A row of dots for each column of state errors, with a stroke at the row's average."""
    traces = [theme.guide([0, 0], [-1, len(colours)])]
    reach = max(50, 105 * float(errors.abs().max().max()))
    # The same state has the same offset in every row.
    offsets = np.linspace(-0.25, 0.25, len(errors))
    for row, (name, colour) in enumerate(colours.items()):
        hover = [
            theme.hover_text(state, text.points(error, signed=True))
            for state, error in errors[name].items()
        ]
        average = 100 * errors[name].mean()
        traces += [
            theme.dots(100 * errors[name], row + offsets, hover, colour=colour, opacity=0.7),
            theme.line([average] * 2, [row - 0.38, row + 0.38], colour=colour, width=4),
        ]
    return theme.figure(
        traces,
        height=HEIGHT,
        xaxis=theme.axis("Estimate less truth, points", range=[-reach, reach]),
        yaxis=row_axis(list(colours)),
    )


def pooling_arrows(table: pd.DataFrame, national: float) -> go.Figure:
    """An arrow from each state's raw mean to its estimate, by its number of respondents."""
    table = table[table["respondents"] > 0]
    # States with equal counts are set slightly apart, so that their arrows do not overlap.
    ties = table.groupby("respondents")["respondents"]
    place = ties.cumcount() - (ties.transform("size") - 1) / 2
    x = table["respondents"] * 1.04**place
    # The axis stays put as the sample grows, unless an arrow would fall off it.
    span = [min(0.7, x.min() / 1.1), max(4000, x.max() * 1.1)]
    hover = [
        f"<b>{state}</b>, {text.count(respondents, 'respondent')}<br>"
        f"Raw mean: {text.percent(raw)}<br>MRP estimate: {text.percent(estimate)}"
        for state, respondents, raw, estimate in zip(
            table["state"], table["respondents"], table["raw"], table["estimate"], strict=True
        )
    ]
    heads = np.where(table["estimate"] > table["raw"], "triangle-up", "triangle-down").tolist()
    traces = [
        theme.guide(span, [national] * 2),
        theme.segments(x, table["raw"], x, table["estimate"], colour=theme.GUIDE, width=1.2),
        theme.dots(x, table["raw"], hover, name="Raw mean", colour=theme.RAW, size=7),
        theme.dots(x, table["estimate"], hover, name="MRP estimate", symbol=heads, size=9),
    ]
    return theme.figure(
        traces,
        height=HEIGHT,
        xaxis=theme.axis(
            "Respondents in the state",
            type="log",
            range=np.log10(span).tolist(),
            tickvals=[1, 3, 10, 30, 100, 300, 1000, 3000],
            tickformat=",",
        ),
        yaxis=theme.axis("Share for Trump", SHARE, range=[-0.04, 1.04]),
    )


def cell_blocks(cells: pd.DataFrame, total: float) -> go.Figure:
    """A block for each cell, as wide as its population and as tall as its estimate."""
    cells = cells.sort_values("estimate", ascending=False)
    right = cells["population"].cumsum()
    hover = [
        theme.hover_text(label, f"{people:,.0f} × {text.percent(share)} = {yes:,.1f}")
        for label, people, share, yes in zip(
            cells["label"], cells["population"], cells["estimate"], cells["yes"], strict=True
        )
    ]
    wide = cells["population"] > 0.15 * right.iloc[-1]
    blocks = {
        "type": "bar",
        "x": (right - cells["population"] / 2).to_numpy(),
        "width": cells["population"].to_numpy(),
        "y": cells["estimate"].to_numpy(),
        "marker": {"color": theme.MRP, "line": {"color": "#ffffff", "width": 1}},
        "text": cells["label"].map(text.plotly).str.replace(" · ", "<br>").where(wide, "").tolist(),
        "textposition": "inside",
        "insidetextanchor": "start",
        "textangle": 0,
        "textfont": {"color": "#ffffff"},
        "showlegend": False,
    } | theme.hovering(hover)
    name = f"The state's estimate, {text.percent(total)}"
    level = theme.line([0, right.iloc[-1]], [total] * 2, name=name, colour=theme.SECOND, width=3)
    return theme.figure(
        [blocks, level],
        height=230,
        xaxis=theme.axis("People in the state's population table", showgrid=False),
        yaxis=theme.axis("Predicted share", SHARE, range=[0, 1], dtick=0.25),
    )


def callout(x: float, y: float, words: str) -> dict:
    """An annotation that points at one mark."""
    return {
        "x": x,
        "y": y,
        "text": text.plotly(words),
        "ax": -80,
        "ay": 0,
        "arrowcolor": theme.GUIDE,
        "arrowwidth": 1.5,
        "standoff": 5,
        "font": {"size": 14},
    }
