"""Figures for a study: gains by kind of question, metrics by sample size, and calibration."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.scatters import equal_axes

_HELPS_TO_HURTS = [[0, theme.TRUTH], [0.5, "rgba(135,143,152,0.08)"], [1, theme.MRP]]


def helps_and_hurts(table: pd.DataFrame, label: str) -> go.Figure:
    """A bar a variant, in the table's order: the shares of samples that it `helps` and `hurts`."""
    names = [text.plotly(name) for name in table[label]]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": sign * table[column].to_numpy(),
            "y": np.arange(len(table)),
            "name": column.capitalize(),
            "marker": {"color": colour},
            "hovertext": [
                f"<b>{name}</b><br>{column.capitalize()} in {text.percent(share, 0)} of samples"
                for name, share in zip(names, table[column], strict=True)
            ],
            "hoverinfo": "text",
        }
        for column, sign, colour in (("hurts", -1, theme.TRUTH), ("helps", 1, theme.MRP))
    ]
    ticks = [-1, -0.5, 0, 0.5, 1]
    return theme.figure(
        bars,
        height=110 + (16 if len(table) > 20 else 28) * len(table),
        barmode="relative",
        xaxis=theme.axis(
            "Share of samples",
            range=[-1, 1],
            tickvals=ticks,
            ticktext=[text.percent(abs(tick), 0) for tick in ticks],
        ),
        yaxis=_rows(names),
    )


def gain_grid(differences: pd.DataFrame, gains: pd.DataFrame) -> go.Figure:
    """Differences written in a grid, coloured by `gains`, where more is better."""
    reach = float(np.nanquantile(gains.abs(), 0.9)) or 1.0
    grid = {
        "type": "heatmap",
        "z": gains.to_numpy(),
        "text": differences.map(lambda value: text.number(value, signed=True)).to_numpy().tolist(),
        "texttemplate": "%{text}",
        "hoverinfo": "skip",
        "colorscale": _HELPS_TO_HURTS,
        "zmin": -1.5 * reach,
        "zmax": 1.5 * reach,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    kinds = [text.plotly(kind).replace(" and ", " and<br>") for kind in gains.columns]
    return theme.figure(
        [grid],
        height=120 + 22 * len(gains),
        xaxis=theme.axis(
            side="top", showgrid=False, tickvals=list(range(len(kinds))), ticktext=kinds
        ),
        yaxis=_rows([text.plotly(name) for name in gains.index]),
    )


def by_size(summary: pd.DataFrame, label: str, title: str) -> go.Figure:
    """A line for each `label`: `estimate` against `size`, with intervals, on a log scale."""
    traces = []
    for index, (name, rows) in enumerate(summary.groupby(label, sort=False)):
        colour = theme.CATEGORIES[index % len(theme.CATEGORIES)]
        size, estimate = rows["size"], rows["estimate"]
        hover = [
            f"<b>{text.plotly(name)}</b><br>{text.count(n, 'respondent')}<br>{text.number(value)}"
            for n, value in zip(size, estimate, strict=True)
        ]
        parts = [
            theme.segments(size, rows["lower"], size, rows["upper"], colour=colour, width=1),
            theme.line(size, estimate, colour=colour),
            theme.dots(size, estimate, hover, name=str(name), colour=colour),
        ]
        traces += [part | {"legendgroup": str(index)} for part in parts]
    sizes = sorted(summary["size"].unique().tolist())
    ticks = [f"{size:,}" for size in sizes]
    return theme.figure(
        traces,
        xaxis=theme.axis("Respondents", type="log", tickvals=sizes, ticktext=ticks),
        yaxis=theme.axis(title),
    )


def expected_against_realised(table: pd.DataFrame) -> go.Figure:
    """A dot a question and size, in points, with the 45-degree line."""
    expected, realised = 100 * table["expected_error"], 100 * table["mean_error"]
    span = [0.0, theme.padded_range(expected, realised)[1]]
    hover = [
        f"<b>{text.plotly(question)}</b><br>{text.count(size, 'respondent')}<br>"
        f"Expected {text.number(x, 1)}, realised {text.number(y, 1)} points"
        for question, size, x, y in zip(
            table["question"], table["size"], expected, realised, strict=True
        )
    ]
    return theme.figure(
        [theme.guide(span, span), theme.dots(expected, realised, hover, opacity=0.75)],
        **equal_axes("Expected error, points", "Realised error, points", span, "number"),
    )


def _rows(names: list[str]) -> dict[str, object]:
    return theme.axis(
        range=[len(names) - 0.4, -0.6],
        tickvals=list(range(len(names))),
        ticktext=names,
        showgrid=False,
    )
