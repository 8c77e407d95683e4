"""Estimates for groups: overall, within each area, and the difference between two."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_core.estimates import Estimates
from mrp_data.geography.outlines import Outlines
from mrp_ui import text, url
from mrp_ui.cache import SharedCache
from mrp_ui.figures.distributions import histogram
from mrp_ui.figures.estimates import SHARES, interval_notes, row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.figures.scales import share_scale
from mrp_ui.show import show_figure, show_numbers, show_table
from mrp_ui.views.estimates import choose_answers, share_of
from mrp_ui.views.model import area_of

_SMALL_CROSSINGS, _LARGE_CROSSINGS = SharedCache(32), SharedCache(2)
MAPS_AT_ONCE = 6
MOST_SERIES = 6
OVERALL = "All together"


def choose_groups(variables: Sequence[str]) -> list[str]:
    return url.choose_many(
        st.multiselect,
        "Split by",
        "by",
        list(variables),
        default=["race"] if "race" in variables else variables[:1],
        placeholder="Nothing: everyone together",
        select_all=False,
        help="Choose several to cross them.",
    )


def show_groups(analysis: Analysis, by: list[str]) -> tuple[list[str], list]:
    """Every view of a crossing. Gives the columns and answers that are shown."""
    area, outlines = area_of(analysis), analysis.outlines[0]
    answers = choose_answers(analysis.fit.categories)

    def estimates(columns: list[str]) -> Estimates:
        cache = _LARGE_CROSSINGS if len(columns) > 2 else _SMALL_CROSSINGS
        with st.spinner("Adding up the cells"):
            crossing = cache.get((analysis, *columns), lambda: analysis.poststratify(columns))
        return share_of(crossing, answers)

    noun = text.markdown(area)
    views = {"maps": f"Maps by {noun}"} if outlines is not None else {}
    views |= {"overall": "Overall", "within": f"Within one {noun}", "difference": "Difference"}
    view = url.view(views | {"table": "Table"}, "groups_view")
    if view == "maps" and outlines is not None:
        _show_maps(estimates([area, *by]).table(), area, by, outlines)
    elif view == "overall":
        everyone = float(estimates([]).table()["estimate"].iloc[0])
        _show_dots(estimates(by).table(), by, "Each group overall", everyone)
        return by, answers
    elif view == "within":
        totals = estimates([area]).table()
        chosen = url.choose(st.selectbox, noun.capitalize(), "area", list(totals[area]), width=300)
        table = estimates([area, *by]).table()
        everyone = float(totals.loc[totals[area] == chosen, "estimate"].iloc[0])
        _show_dots(table[table[area] == chosen], by, f"Each group in {chosen}", everyone)
    elif view == "difference":
        return _show_difference(estimates, area, by), answers
    else:
        show_table(estimates([area, *by]).table(), "groups", SHARES)
    return [area, *by], answers


def _show_maps(table: pd.DataFrame, area: str, by: list[str], outlines: Outlines) -> None:
    labels = row_labels(table, by)
    groups = (
        list(row_labels(table[by].drop_duplicates().sort_values(by), by)) if by else ["Everyone"]
    )
    if len(groups) > MAPS_AT_ONCE:
        pages = {
            start: f"{start + 1} to {min(start + MAPS_AT_ONCE, len(groups))} of {len(groups)}"
            for start in range(0, len(groups), MAPS_AT_ONCE)
        }
        start = url.choose(st.selectbox, "Groups shown", "first_map", pages, width=300)
        groups = groups[start : start + MAPS_AT_ONCE]
    # One scale for every map, so that a colour can be compared across them.
    scale, areas = share_scale(table["estimate"]), pd.unique(table[area])
    across = 2 if len(groups) in (1, 2, 4) else 3
    for position, group in enumerate(groups):
        if position % across == 0:
            columns = st.columns(across, gap="medium")
        shown = table[labels == group]
        figure = area_map(
            outlines,
            shown.set_index(area)["estimate"].reindex(areas),
            scale,
            notes=interval_notes(shown, area),
            missing="Nobody in this group",
            height=300 if across == 2 else 230,
        )
        sampled = text.count(shown["respondents"].sum(), "respondent")
        with columns[position % across]:
            how = f"Darker is a larger share; {sampled}."
            show_figure(figure, group, how, shown, key=f"group-{position}")


def _show_dots(table: pd.DataFrame, by: list[str], title: str, everyone: float) -> None:
    # Of a crossing, the variable with the fewest levels becomes the colours.
    series = min(by, key=lambda column: table[column].nunique()) if len(by) > 1 else None
    if series is not None and table[series].nunique() > MOST_SERIES:
        series = None
    labelled = table.assign(label=row_labels(table, [name for name in by if name != series]))
    show_figure(
        dot_plot(labelled, "label", series=series, title="Share", reference=everyone),
        title,
        "Dots are MRP estimates and lines are 90% intervals; the dashed line is everyone, at "
        f"{text.percent(everyone)}.",
        table,
        key="groups",
    )


def _show_difference(
    estimates: Callable[[list[str]], Estimates], area: str, by: list[str]
) -> list[str]:
    kinds = {"groups": "Two groups"} if by else {}
    kinds |= {"areas": f"Two of {text.markdown(area)}" if area != "state" else "Two states"}
    kind_column, first_column, second_column, within_column = st.columns(4)
    kind = url.choose(kind_column.selectbox, "Compare", "between", kinds)
    compared, held = (by, [area]) if kind == "groups" else ([area], by)
    choices = list(row_labels(estimates(held).table(), held)) if held else []
    within = url.choose(within_column.selectbox, "Within", "within", [OVERALL, *choices])

    columns = compared if within == OVERALL else [area, *by]
    chosen = estimates(columns)
    table = chosen.table()
    candidates = table if within == OVERALL else table[row_labels(table, held) == within]
    rows = dict(zip(row_labels(candidates, compared), candidates.index, strict=True))
    names = list(rows)
    if len(names) < 2:
        st.info("There is only one here, so nothing to compare it with.")
        return columns
    first = url.choose(first_column.selectbox, "First", "first", names)
    others = [name for name in names if name != first]
    second = url.choose(second_column.selectbox, "Second", "second", others)

    labels = [tuple(table.loc[rows[name], columns]) for name in (first, second)]
    gap = chosen.difference(labels[0], labels[1]).iloc[0]
    interval = [text.number(100 * gap[end], 1, signed=True) for end in ("lower", "upper")]
    show_numbers(
        {
            "Difference": (text.points(gap["estimate"], signed=True), "The first less the second."),
            "90% interval": (" to ".join(interval), "In points, from the difference in each draw."),
            "Chance that the first is higher": (
                text.chance(gap["probability"]),
                "The share of draws in which it is.",
            ),
        }
    )
    draws = np.asarray(chosen.draws)
    gaps = draws[:, rows[first]] - draws[:, rows[second]]
    show_figure(
        histogram(100 * gaps, "Difference, points", mark=0, mark_name="No difference"),
        f"{first} less {second}",
        "Taller bars are likelier differences; the more lie to one side of the line, the surer.",
        pd.DataFrame({"difference": gaps}),
        key="difference",
    )
    return columns
