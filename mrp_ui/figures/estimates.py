"""The figures of a table of estimates, with their words, for the pages and the report alike."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from mrp_core.model.columns import label_of
from mrp_data.geography.outlines import Outlines
from mrp_ui import text
from mrp_ui.figures import scales, theme
from mrp_ui.figures.distributions import stacked_shares
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map

SHARES = ("estimate", "sd", "lower", "upper", "raw", "weighted", "truth")
DIRECT = {"raw": ("Raw mean", theme.RAW), "weighted": ("Weighted mean", theme.WEIGHTED)}


class Exhibit(NamedTuple):
    figure: go.Figure
    title: str
    how_to_read: str
    data: pd.DataFrame


def row_labels(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """One label for each row of a crossing."""
    rows = zip(*(table[column] for column in columns), strict=True)
    return pd.Series([" · ".join(map(label_of, row)) for row in rows] or "Everyone", table.index)


def group_size(respondents: float, population: float) -> str:
    return f"{text.count(respondents, 'respondent')}, of a population of {population:,.0f}"


def interval_notes(table: pd.DataFrame, area: str) -> dict[str, str]:
    """What a map's hover adds to each area's estimate."""
    lines = table[[area, "lower", "upper", "respondents", "population"]].itertuples(index=False)
    return {
        key: f"90% interval {text.percent(lower)} to {text.percent(upper)}; {group_size(*size)}"
        for key, lower, upper, *size in lines
    }


def estimate_map(
    table: pd.DataFrame, area: str, outlines: Outlines, scale: scales.Scale | None = None
) -> Exhibit:
    values, notes = table.set_index(area)["estimate"], interval_notes(table, area)
    scale = scale or scales.share_scale(values)
    figure = area_map(outlines, values, scale, notes=notes, labels=True, height=400)
    how = "Darker means a larger share; point at an area for its interval."
    return Exhibit(figure, "MRP estimate", how, table)


def width_map(table: pd.DataFrame, area: str, outlines: Outlines, height: int = 400) -> Exhibit:
    widths = (table["upper"] - table["lower"]).set_axis(table[area]).rename("width")
    notes = interval_notes(table, area)
    figure = area_map(outlines, widths, scales.width_scale(widths), notes=notes, height=height)
    how = "The model is least sure of the darkest areas."
    return Exhibit(figure, "Width of the 90% interval, points", how, widths.reset_index())


def ranking(table: pd.DataFrame, by: Sequence[str]) -> Exhibit:
    """From highest to lowest, beside the truth, or else beside the survey's own means."""
    ranked = table.sort_values("estimate", ascending=False)
    marks = {"truth": ("Truth", theme.TRUTH)} if "truth" in table else DIRECT
    marks = {column: mark for column, mark in marks.items() if column in table}
    figure = dot_plot(
        ranked.assign(label=row_labels(ranked, by)), "label", marks=marks, title="Share"
    )
    how = "Where two lines overlap a lot, the survey cannot say which of the two is higher."
    return Exhibit(figure, "Ranked, with 90% intervals", how, ranked)


def every_answer(table: pd.DataFrame, by: Sequence[str], *, ordered: bool) -> Exhibit:
    answers = list(table["category"].unique())
    colours = scales.answer_colours(len(answers), ordered=ordered)
    figure = stacked_shares(table.assign(label=row_labels(table, by)), "label", answers, colours)
    how = "Each row adds up to 100%, so a boundary between colours is a cumulative share."
    return Exhibit(figure, "Every answer's share", how, table)
