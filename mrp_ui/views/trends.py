"""An analysis over time: lines, a map of each period, and the change between two."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.trend import change_between
from mrp_core.model.labels import label_of
from mrp_data.geography.outlines import Outlines
from mrp_ui import text, url
from mrp_ui.figures import scales
from mrp_ui.figures.estimates import DIRECT, ranking, row_labels
from mrp_ui.figures.trends import MOST_BANDS, change_map, trend
from mrp_ui.show import number_row, set_subject, show_figure, show_number, show_table
from mrp_ui.snippets import add_code, answers_code
from mrp_ui.units import MEASURED, units_of
from mrp_ui.views.truth import show_maps

_AREAS_AT_FIRST = 3


def show_trends(analysis: Analysis, answers: Sequence[str]) -> None:
    """For an analysis that has a period."""
    area, outlines = analysis.prepared.area, analysis.outlines.outlines
    by = [str(analysis.period), *([area] if area else [])]
    views = {"lines": "Lines"} | ({"map": "Map"} if outlines else {})
    view = url.view(views | {"change": "Change", "table": "Table"}, "trends_view")
    if view == "change":
        _show_change(analysis, answers, by[1:])
        return
    table = analysis.table(by, answers=answers)
    add_code(f"table = analysis.table({by!r}{answers_code(answers)})")
    if view == "lines":
        _show_lines(analysis, answers, table, by)
    elif view == "map" and outlines:
        _show_map(analysis, table, by, outlines)
    else:
        show_table(table, "trend", units=units_of(analysis.estimates))


def _show_lines(
    analysis: Analysis, answers: Sequence[str], table: pd.DataFrame, by: list[str]
) -> None:
    period, units, overall = by[0], units_of(analysis.estimates), None
    if len(by) == 1 or analysis.prepared.has_sizes:
        overall = analysis.table([period], answers=answers)
        add_code(f"overall = analysis.table({[period]!r}{answers_code(answers)})")
        show_figure(*trend(overall, [period], period, units))
    if len(by) > 1:
        names = row_labels(table, by[1:])
        chosen = url.choose_many(
            st.multiselect,
            "Lines to draw",
            "follow",
            list(names.unique()),
            list(table["population"].groupby(names).sum().nlargest(_AREAS_AT_FIRST).index),
            placeholder="All",
            select_all=False,
            help=f"Up to {MOST_BANDS} have colours and bands. At first these are the largest.",
        )
        followed = table[names.isin(chosen)] if chosen else table
        show_figure(*trend(followed, by, period, units, overall))


def _show_map(analysis: Analysis, table: pd.DataFrame, by: list[str], outlines: Outlines) -> None:
    periods, units = list(map(label_of, analysis.periods)), units_of(analysis.estimates)
    label = text.markdown(text.heading(by[0]))
    at = url.choose(st.select_slider, label, "period", periods, periods[-1])
    set_subject(period=f"{by[0]} {at}")
    # One scale for every period, so that a change of colour is a change of opinion.
    scale = scales.estimate_scale(table.filter(["estimate", "truth"]), units=units)
    shown = table[row_labels(table, by[:1]) == at]
    show_maps(shown, by[1], outlines, units, scale)


def _show_change(analysis: Analysis, answers: Sequence[str], by: list[str]) -> None:
    periods, units = list(map(label_of, analysis.periods)), units_of(analysis.estimates)
    with st.container(horizontal=True):
        start = url.choose(st.selectbox, "From", "from", periods, width=200)
        end = url.choose(st.selectbox, "To", "to", periods, periods[-1], width=200)
    if start == end:
        st.info("Choose two that differ.")
        return
    set_subject(period=f"{analysis.period} {start} to {end}")
    gap = units.gap

    def change(name: str, groups: list[str]) -> pd.DataFrame:
        asked = f"{start!r}, {end!r}, {groups!r}{answers_code(answers)}"
        add_code(f"{name} = mrp.change_between(analysis, {asked})")
        return change_between(analysis, start, end, groups, answers=answers)

    if not by or analysis.prepared.has_sizes:
        overall = change("overall", []).iloc[0]
        with number_row():
            show_number("Change", gap.write(overall["estimate"], signed=True), "For everyone.")
            interval = gap.span(overall["lower"], overall["upper"], signed=True)
            show_number("90% interval", interval, "From the change in each draw.")
            chance = text.chance(overall["probability"])
            show_number("Chance of a rise", chance, "The share of such draws.")
            if "truth" in overall:
                truth = gap.write(overall["truth"], signed=True)
                show_number("True change", truth, "In the whole survey.")
    st.caption("A change in the question's wording, or in who was recruited, also shows here.")
    if not by:
        return
    table = change("table", by)
    if outlines := analysis.outlines.outlines:
        show_figure(*change_map(table, by[0], outlines, units, start, end))
    how = "Where a line crosses zero, the survey cannot say whether there was a rise or a fall."
    # An area's raw change rests on a handful of people, and would stretch the axis.
    drawn = table.drop(columns=list(DIRECT), errors="ignore")
    show_figure(*ranking(drawn, by, gap, reference=0)._replace(how_to_read=how))
    show_table(table, "change", (), MEASURED, units)
