"""The figures of a table of estimates, with their words, for the pages and the report alike."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from mrp_core.model.labels import label_of
from mrp_data.geography.outlines import Outlines
from mrp_ui import text
from mrp_ui.figures import scales, theme
from mrp_ui.figures.distributions import stacked_shares
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.units import SHARE, Units

DIRECT = {"raw": ("Raw mean", theme.RAW), "weighted": ("Weighted mean", theme.WEIGHTED)}


class Exhibit(NamedTuple):
    figure: go.Figure
    title: str
    how_to_read: str
    data: pd.DataFrame


def row_labels(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """One label for each row of a crossing."""
    rows = zip(*(table[column] for column in columns), strict=True)
    return pd.Series([" · ".join(map(_label, row)) for row in rows] or "Everyone", table.index)


def _label(level: object) -> str:
    return level.strftime("%Y-%m-%d") if isinstance(level, date) else label_of(level)


def comparisons(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The marks to set beside estimates: the truth, or else the survey's own means."""
    marks = {"truth": ("Truth", theme.TRUTH)} if "truth" in table else DIRECT
    return {column: mark for column, mark in marks.items() if column in table}


def group_size(respondents: float, population: float) -> str:
    return f"{text.count(respondents, 'respondent')}, of a population of {population:,.0f}"


def interval_notes(table: pd.DataFrame, area: str, units: Units = SHARE) -> dict[str, str]:
    """What a map's hover adds to each area's estimate."""
    lines = table[[area, "lower", "upper", "respondents", "population"]].itertuples(index=False)
    return {
        key: f"90% interval {units.span(lower, upper)}; {group_size(*size)}"
        for key, lower, upper, *size in lines
    }


def estimate_map(
    table: pd.DataFrame,
    area: str,
    outlines: Outlines,
    units: Units = SHARE,
    scale: scales.Scale | None = None,
) -> Exhibit:
    values, notes = table.set_index(area)["estimate"], interval_notes(table, area, units)
    scale = scale or scales.estimate_scale(values, units=units)
    figure = area_map(outlines, values, scale, notes=notes, labels=True, height=400)
    how = f"Darker means a larger {units.noun}; point at an area for its interval."
    return Exhibit(figure, "MRP estimate", how, table)


def width_map(
    table: pd.DataFrame, area: str, outlines: Outlines, units: Units = SHARE, height: int = 400
) -> Exhibit:
    widths = (table["upper"] - table["lower"]).set_axis(table[area]).rename("width")
    notes = interval_notes(table, area, units)
    scale = scales.width_scale(widths, units=units)
    figure = area_map(outlines, widths, scale, notes=notes, height=height)
    how = "The model is least sure of the darkest areas."
    return Exhibit(figure, units.gap.titled("Width of the 90% interval"), how, widths.reset_index())


def ranking(
    table: pd.DataFrame, by: Sequence[str], units: Units = SHARE, reference: float | None = None
) -> Exhibit:
    """From highest to lowest, beside the truth, or else beside the survey's own means."""
    ranked = table.sort_values("estimate", ascending=False)
    figure = dot_plot(
        ranked.assign(label=row_labels(ranked, by)),
        "label",
        marks=comparisons(table),
        title=units.titled(units.noun.capitalize()),
        reference=reference,
        units=units,
    )
    how = "Where two lines overlap a lot, the survey cannot say which of the two is higher."
    return Exhibit(figure, "Ranked, with 90% intervals", how, ranked)


def every_answer(table: pd.DataFrame, by: Sequence[str], *, ordered: bool) -> Exhibit:
    answers = list(table["category"].unique())
    colours = scales.answer_colours(len(answers), ordered=ordered)
    figure = stacked_shares(table.assign(label=row_labels(table, by)), "label", answers, colours)
    how = "Each row adds up to 100%, so a boundary between colours is a cumulative share."
    return Exhibit(figure, "Every answer's share", how, table)
