"""Area effects against an area predictor, as in Park, Gelman and Bafumi's figure by region."""

import pandas as pd
import plotly.graph_objects as go

from mrp_ui.figures import theme
from mrp_ui.figures.intervals import MOST_NAMED_ROWS, interval_hover
from mrp_ui.units import NUMBER

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")


def effects_plot(
    table: pd.DataFrame, area: str, predictor: str, title: str, region: str | None = None
) -> go.Figure:
    """Each area's effect with its interval. Regions differ in shape as well as colour."""
    few = len(table) <= MOST_NAMED_ROWS
    span = theme.padded_range(table[predictor])
    traces = [theme.guide(span, [0, 0])]
    regions = table.groupby(region, observed=True) if region else [("", table)]
    for index, (name, shown) in enumerate(regions):
        colour = theme.CATEGORIES[index % len(theme.CATEGORIES)]
        x, hover = shown[predictor], interval_hover(shown[area], shown, NUMBER)
        strokes = theme.segments(x, shown["lower"], x, shown["upper"], colour=colour, width=1.5)
        shape = {"symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": 9 if few else 3}
        dots = theme.dots(x, shown["estimate"], hover, name=str(name), colour=colour, **shape)
        traces += theme.together(index, strokes | {"opacity": 0.45 if few else 0.1}, dots)
    return theme.figure(
        traces, height=430, xaxis=theme.axis(title, range=span), yaxis=theme.axis("Effect")
    )
