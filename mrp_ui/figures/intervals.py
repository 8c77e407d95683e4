"""Estimates with their intervals: dot plots, and many areas ranked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.units import SHARE, Units

MOST_NAMED_ROWS = 70


def dot_plot(
    table: pd.DataFrame,
    label: str,
    *,
    series: str | None = None,
    order: Mapping[str, Sequence[str]] | None = None,
    colours: Mapping[str, str] | None = None,
    marks: Mapping[str, tuple[str, str]] | None = None,
    title: str = "",
    units: Units = SHARE,
    reference: float | None = None,
) -> go.Figure:
    """A row for each `label`, in the table's order: `estimate` from `lower` to `upper`.

    `series` names a column whose values share each row, in different colours. `order` gives the
    order of either column's values, for a table that lacks some pairs and so cannot show it.
    `marks` adds other columns as hollow marks: column -> (name, colour). Rows too many to name
    are drawn as a band, and named on hover.
    """

    def in_order(column: str) -> pd.Index:
        place = {value: at for at, value in enumerate((order or {}).get(column, []))}
        return pd.Index(sorted(table[column].unique(), key=lambda v: place.get(v, len(place))))

    labels = in_order(label)
    rows = labels.get_indexer(table[label])
    named = len(labels) <= MOST_NAMED_ROWS
    size = 8 if named else 3
    parts = list(in_order(series)) if series else [""]
    unit = 1 if units.are_shares else units.factor
    traces = [] if reference is None else [theme.guide([reference] * 2, [-1, len(labels)])]
    for index, part in enumerate(parts):
        chosen = (table[series] == part).to_numpy() if series else np.ones(len(table), bool)
        shown = table[chosen]
        y = rows[chosen] + (index - (len(parts) - 1) / 2) * 0.7 / len(parts)
        colour = (colours or {}).get(part, theme.CATEGORIES[index % len(theme.CATEGORIES)])
        names = [f"{row}, {part}" if series else row for row in shown[label].tolist()]
        low, high = unit * shown["lower"], unit * shown["upper"]
        strokes = theme.segments(low, y, high, y, colour=colour, width=2 if named else 1)
        hover = interval_hover(names, shown, units)
        name = str(part) or ("MRP estimate" if marks else "")
        dots = theme.dots(unit * shown["estimate"], y, hover, name=name, colour=colour, size=size)
        traces += theme.together(index, strokes | {"opacity": 0.65 if named else 0.25}, dots)
    for values, style in hollow_marks(table, table[label], marks or {}, units):
        traces.append(theme.dots(unit * values, rows, size=size, **style))
    # The foot of a tall figure is off the screen, so its scale goes at the top.
    tall = named and len(labels) > 20
    pitch = (16 if tall else 28) + 7 * (len(parts) - 1)
    return theme.figure(
        traces,
        height=110 + pitch * len(labels) if named else 520,
        xaxis=theme.axis(title, units, side="top" if tall else "bottom"),
        margin={"l": 40, "r": 16, "t": 80 if tall else 28, "b": 8 if tall else 44},
        yaxis=row_axis(list(labels)),
    )


def row_axis(labels: Sequence, *, name_all: bool = False, grid: bool = True) -> dict:
    """An axis that names rows 0, 1, 2... from the top, unless they are too many."""
    named = labels if name_all or len(labels) <= MOST_NAMED_ROWS else []
    return theme.axis(
        range=[len(labels) - 0.4, -0.6],
        tickvals=list(range(len(named))),
        ticktext=[text.plotly(_shortened(str(row))) for row in named],
        showgrid=grid,
    )


def interval_hover(names: Iterable[object], table: pd.DataFrame, units: Units = SHARE) -> list[str]:
    """Hover text for rows with `estimate`, `lower` and `upper`."""
    # Numbers need no escaping, which would slow a figure of every county by a seventh.
    return [
        f"<b>{text.plotly(name)}</b><br>{units.write(estimate)}"
        + ("" if pd.isna(lower) else f"<br>90% interval: {units.span(lower, upper)}")
        for name, estimate, lower, upper in zip(
            names, table["estimate"], table["lower"], table["upper"], strict=True
        )
    ]


def hollow_marks(
    table: pd.DataFrame, labels: pd.Series, marks: Mapping[str, tuple[str, str]], units: Units
) -> Iterator[tuple[pd.Series, dict[str, Any]]]:
    """For each column -> (name, colour), its values and the options of `theme.dots` for them."""
    symbols = cycle(["diamond-open", "circle-open", "square-open"])
    for column, (name, colour) in marks.items():
        hover = [
            theme.hover_text(label, f"{name}: {units.write(value)}")
            for label, value in zip(labels.tolist(), table[column], strict=True)
        ]
        shape = {"symbol": next(symbols), "line": {"width": 1.6}}
        yield table[column], {"hover": hover, "name": name, "colour": colour} | shape


def _shortened(label: str) -> str:
    return label if len(label) <= 34 else f"{label[:20]}…{label[-13:]}"
