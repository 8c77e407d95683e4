"""A survey before any model: its answers, and its make-up against the population's."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.intervals import row_axis
from mrp_ui.units import SHARE

_ROLES = {"Yes": theme.MRP, "Kept": theme.MRP, "No": theme.RAW, "Other": theme.SECOND}
_SHARES = {
    "population": ("Population", theme.TRUTH, "diamond-open"),
    "weighted": ("Weighted sample", theme.WEIGHTED, "square-open"),
    "sample": ("Sample", theme.RAW, "circle"),
}


def answer_bars(counts: pd.DataFrame) -> go.Figure:
    """A bar for each `answer`, as long as its `rows` and coloured by its `role`."""
    counts = counts.reset_index(drop=True)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": rows["rows"].to_numpy(),
            "y": rows.index.to_numpy(),
            "width": 0.7,
            "name": role,
            "marker": {"color": _ROLES.get(role, theme.COMPARISON)},
            "hoverinfo": "x",
        }
        for role, rows in counts.groupby("role", sort=False)
    ]
    return _rows_figure(bars, counts["answer"], theme.axis("Rows"))


def balance_plot(balance: pd.DataFrame) -> go.Figure:
    """A row for each `level`, with its share of the sample and of the population."""
    rows = np.arange(len(balance))
    gaps = theme.segments(balance["sample"], rows, balance["population"], rows, colour=theme.GUIDE)
    marks = [
        theme.dots(
            balance[column],
            rows,
            f"{name}: " + balance[column].map(text.percent),
            name=name,
            colour=colour,
            symbol=symbol,
            line={"width": 1.6, "color": colour},
        )
        for column, (name, colour, symbol) in _SHARES.items()
        if column in balance
    ]
    return _rows_figure([gaps, *marks], balance["level"], theme.axis("", SHARE, rangemode="tozero"))


def _rows_figure(traces: list[theme.Trace], labels: pd.Series, xaxis: dict) -> go.Figure:
    yaxis = row_axis(list(labels))
    return theme.figure(traces, height=100 + 26 * len(labels), xaxis=xaxis, yaxis=yaxis)
