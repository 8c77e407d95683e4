"""Bars: a posterior's draws, and the shares of several answers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui.figures import theme
from mrp_ui.figures.intervals import MOST_NAMED_ROWS, interval_hover, row_axis
from mrp_ui.units import SHARE


def histogram(
    draws: np.ndarray, title: str, *, mark: float, mark_name: str, whole: bool = False
) -> go.Figure:
    """The share of draws at each value, with a line at `mark`. `whole` numbers get a bar each."""
    edges = np.arange(draws.min() - 0.5, draws.max() + 1) if whole else 40
    counts, edges = np.histogram(draws, edges)
    shares = counts / len(draws)
    bars = {
        "type": "bar",
        "x": (edges[:-1] + edges[1:]) / 2,
        "y": shares,
        "marker": {"color": theme.MRP},
        "showlegend": False,
        "hovertemplate": "%{x:.3~r}: %{y:.1%} of draws<extra></extra>",
    }
    colour = theme.TRUTH if whole else theme.GUIDE
    line = theme.line([mark] * 2, [0, 1.05 * shares.max()], name=mark_name, colour=colour)
    return theme.figure(
        [bars, line],
        height=300,
        bargap=0.08,
        xaxis=theme.axis(title, showgrid=False),
        yaxis=theme.axis("Share of draws", SHARE),
    )


def stacked_shares(
    table: pd.DataFrame, label: str, categories: Sequence[str], colours: Sequence[str]
) -> go.Figure:
    """A row for each `label`, split among the answers, sorted by its lean to the later ones."""
    position = pd.Index(categories).get_indexer(table["category"])
    lean = (table["estimate"] * position).groupby(table[label], observed=True).sum()
    order = lean.sort_values(ascending=False).index
    named = len(order) <= MOST_NAMED_ROWS
    traces, start = [], np.zeros(len(order))
    for index, category in enumerate(categories):
        shown = table[position == index].set_index(label).loc[order]
        end, rows = start + shown["estimate"].to_numpy(), np.arange(len(order))
        # One stepped polygon for each answer, because thousands of bars would each be an element.
        steps = np.column_stack([rows - 0.5, rows + 0.5]).ravel()
        band = theme.line(
            np.concatenate([start.repeat(2), end.repeat(2)[::-1]]),
            np.concatenate([steps, steps[::-1]]),
            name=str(category),
            colour=colours[index],
            width=0,
        )
        hover = interval_hover((f"{row}: {category}" for row in order), shown)
        traces += [
            band | {"fill": "toself", "fillcolor": colours[index]},
            theme.line((start + end) / 2, rows, hover, colour=colours[index], width=0),
        ]
        start = end
    return theme.figure(
        traces,
        height=130 + (16 if len(order) > 20 else 28) * len(order) if named else 520,
        hoverdistance=200,
        xaxis=theme.axis("Share", SHARE, range=[0, 1]),
        yaxis=row_axis(list(order), grid=False),
    )
