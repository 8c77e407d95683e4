"""Figures for a study: gains by kind of question, metrics by sample size, and calibration."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.intervals import interval_hover, row_axis
from mrp_ui.figures.scatters import equal_axes
from mrp_ui.units import NUMBER

_HURTS_TO_HELPS = [
    [0, "rgba(213,94,0,0.55)"],
    [0.5, "rgba(135,143,152,0.05)"],
    [1, "rgba(31,131,196,0.55)"],
]


def variant_colours(titles: pd.Series) -> dict[str, str]:
    """The colours that mean one thing on every page go to their owners, and the rest in turn."""
    owned = {"Baseline": theme.COMPARISON, "Recommended": theme.MRP, "Raw mean": theme.RAW}
    spare = cycle(colour for colour in theme.CATEGORIES[3:] if colour not in owned.values())
    return {title: owned.get(title) or next(spare) for title in titles.unique()}


def helps_and_hurts(table: pd.DataFrame) -> go.Figure:
    """A bar a variant, in the table's order: the shares of samples that it `helps` and `hurts`."""
    names = table["title"].tolist()
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": sign * table[column].to_numpy(),
            "y": np.arange(len(table)),
            "name": column.capitalize(),
            "marker": {"color": colour},
        }
        | theme.hovering(
            theme.hover_text(name, f"{text.percent(share, 0)} of samples")
            for name, share in zip(names, table[column], strict=True)
        )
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
        yaxis=row_axis(names, name_all=True, grid=False),
    )


def gain_grid(table: pd.DataFrame, titles: list[str], by: str, kinds: list[str]) -> go.Figure:
    """Each `difference`, by `title` and kind of question, coloured by its `gain`."""
    table = table[table["title"].isin(titles)].dropna(subset="gain")
    gains = table.pivot_table("gain", "title", by).reindex(index=titles, columns=kinds)
    # Pale enough that the page's own text colour reads on every tile.
    reach = float(table["gain"].abs().quantile(0.95)) or 1.0
    tiles = {"type": "heatmap", "z": gains.to_numpy(), "zmin": -reach, "zmax": reach}
    tiles |= {"colorscale": _HURTS_TO_HELPS, "showscale": False, "hoverinfo": "skip"}
    intervals = table.rename(columns={"difference": "estimate"})
    hover = interval_hover(table["title"] + ", " + table[by], intervals, NUMBER)
    numbers = theme.dots(table[by].map(kinds.index), table["title"].map(titles.index), hover)
    written = [text.number(value, signed=True) for value in table["difference"]]
    headings = [text.plotly(kind).replace(" and ", " and<br>") for kind in kinds]
    return theme.figure(
        [tiles | {"xgap": 2, "ygap": 2}, numbers | {"mode": "text", "text": written}],
        height=120 + 22 * len(titles),
        xaxis=theme.axis(
            side="top",
            showgrid=False,
            range=[-0.5, len(kinds) - 0.5],
            tickvals=list(range(len(kinds))),
            ticktext=headings,
        ),
        yaxis=row_axis(titles, name_all=True, grid=False),
        meta="wide" if len(kinds) > 3 else None,
    )


def by_size(summary: pd.DataFrame, title: str) -> go.Figure:
    """A line for each `title`: `estimate` against `size`, with intervals, on a log scale."""
    colours = variant_colours(summary["title"])
    traces = []
    for index, (name, rows) in enumerate(summary.groupby("title", sort=False)):
        colour = colours[str(name)]
        size, estimate = rows["size"], rows["estimate"]
        hover = [
            theme.hover_text(name, text.count(n, "respondent"), text.number(value))
            for n, value in zip(size, estimate, strict=True)
        ]
        traces += theme.together(
            index,
            theme.segments(size, rows["lower"], size, rows["upper"], colour=colour, width=1),
            theme.line(size, estimate, colour=colour),
            theme.dots(size, estimate, hover, name=str(name), colour=colour),
        )
    sizes = sorted(summary["size"].unique().tolist())
    ticks = [f"{size / 1000:.2g}k" if 1000 <= size < 99_500 else f"{size:,}" for size in sizes]
    return theme.figure(
        traces,
        xaxis=theme.axis("Respondents", type="log", tickvals=sizes, ticktext=ticks, tickangle=0),
        yaxis=theme.axis(title),
    )


def expected_against_realised(table: pd.DataFrame) -> go.Figure:
    """A dot a question and size, in points, with the 45-degree line."""
    expected, realised = 100 * table["expected_error"], 100 * table["mean_error"]
    span = [0.0, theme.padded_range(expected, realised)[1]]
    hover = [
        theme.hover_text(
            question,
            text.count(size, "respondent"),
            f"Expected {text.number(x, 1)}, realised {text.number(y, 1)} points",
        )
        for question, size, x, y in zip(
            table["question"], table["size"], expected, realised, strict=True
        )
    ]
    return theme.figure(
        [theme.guide(span, span), theme.dots(expected, realised, hover, opacity=0.75)],
        height=400,
        **equal_axes("Expected error, points", "Realised error, points", span, NUMBER),
    )
