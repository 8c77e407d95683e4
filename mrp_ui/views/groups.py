"""Estimates for groups: overall, within each area, and the difference between two."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.trial import Trial
from mrp_core.errors import listed
from mrp_core.model.labels import label_of
from mrp_data.geography.outlines import Outlines
from mrp_ui import text, url
from mrp_ui.cache import SharedCache
from mrp_ui.controls import fitting
from mrp_ui.figures.distributions import histogram
from mrp_ui.figures.estimates import group_size, interval_notes, row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.figures.scales import estimate_scale
from mrp_ui.show import (
    in_columns,
    number_row,
    page_subject,
    set_subject,
    show_figure,
    show_number,
    show_table,
)
from mrp_ui.snippets import add_code, combined, recipe_code
from mrp_ui.units import Units, units_of
from mrp_ui.views.estimates import choose_answers, say_when, share_of
from mrp_ui.views.model import area_of

_SMALL_CROSSINGS, _LARGE_CROSSINGS = SharedCache(32), SharedCache(2)
_REFITS = SharedCache(16)
MAPS_AT_ONCE = 6
MOST_SERIES = 6
OVERALL = "All together"


@dataclass(frozen=True)
class _Crossings:
    """An analysis's estimates of one share or mean, for any of its columns."""

    analysis: Analysis
    answers: Sequence[str]

    @cached_property
    def units(self) -> Units:
        return units_of(self.analysis.estimates)

    def estimates(self, columns: list[str]) -> Estimates:
        analysis, cache = self.analysis, _LARGE_CROSSINGS if len(columns) > 2 else _SMALL_CROSSINGS
        with st.spinner("Adding up the cells"):
            crossing = cache.get((analysis, *columns), lambda: analysis.poststratify(columns))
        return share_of(crossing, self.answers)

    def table(self, columns: list[str], name: str = "table") -> pd.DataFrame:
        """A table whose numbers are shown, under its `name` in the page's Python."""
        add_code(f"{name} = analysis.poststratify({columns!r}){combined(self.answers)}.table()")
        return self.estimates(columns).table()

    def labels(self, columns: list[str]) -> list[str]:
        """Every group that has people anywhere, in the population's order."""
        groups = self.analysis.prepared.population[columns].drop_duplicates().sort_values(columns)
        return list(dict.fromkeys(row_labels(groups, columns)))


def choose_groups(variables: Sequence[str], analysis: Analysis) -> tuple[list[str], list]:
    """The variables to cross, and the answers to add up."""
    left, right = st.columns(2, gap="medium")
    by = url.choose_many(
        left.multiselect,
        "Split by",
        "by",
        {name: text.heading(name) for name in variables},
        default=["race"] if "race" in variables else variables[:1],
        placeholder="Nothing: everyone together",
        select_all=False,
        help="Choose several to cross them.",
    )
    with right:
        return by, choose_answers(analysis)


def show_groups(analysis: Analysis, by: list[str], answers: Sequence[str]) -> None:
    area, outlines = area_of(analysis), analysis.outlines.outlines
    crossings, noun = _Crossings(_fitted_for(analysis, [area, *by]), answers), text.markdown(area)
    views = {"maps": f"Maps by {noun}"} if outlines is not None else {}
    views |= {"overall": "Overall", "within": f"Within one {noun}", "difference": "Difference"}
    view = url.view(views | {"table": "Table"}, "groups_view")
    say_when(analysis)
    if view == "maps" and outlines is not None:
        _show_maps(crossings, area, by, outlines)
    elif view == "overall":
        everyone = crossings.table([], "everyone")
        _show_dots(crossings, crossings.table(by), by, "Each group overall", everyone)
    elif view == "within":
        totals, table = crossings.table([area], "everyone"), crossings.table([area, *by])
        chosen = url.choose(st.selectbox, noun.capitalize(), "area", list(totals[area]), width=300)
        add_code(f"table = table[table[{area!r}] == {chosen!r}]")
        table, everyone = table[table[area] == chosen], totals[totals[area] == chosen]
        _show_dots(crossings, table, by, f"Each group in {chosen}", everyone)
    elif view == "difference":
        _show_difference(crossings, area, by)
    else:
        show_table(crossings.table([area, *by]), "groups", units=crossings.units)


def _fitted_for(analysis: Analysis, by: list[str]) -> Analysis:
    """The analysis with any terms that the breakdown needs. One model then gives every number."""
    with fitting((analysis.recipe.formula, *by), analysis.recipe.engine) as progress:
        fitted = _REFITS.get((analysis, *by), lambda: analysis.including(by, progress), progress)
    if fitted is analysis:
        return analysis
    if isinstance(fitted, Trial):
        add_code(f"analysis = analysis.including({by!r})")
    else:
        add_code(f"analysis = mrp.run_recipe({recipe_code(fitted.recipe)})")
    before = analysis.fit.formula.varying
    if added := [" × ".join(t.groups) for t in fitted.fit.formula.varying if t not in before]:
        st.caption(text.markdown(f"The model is refitted with a term for {' and '.join(added)}."))
        set_subject(model=" + ".join([page_subject().model, *added]))
    return fitted


def _show_maps(crossings: _Crossings, area: str, by: list[str], outlines: Outlines) -> None:
    table, groups = crossings.table([area, *by]), crossings.labels(by)
    labels = row_labels(table, by)
    if len(groups) > MAPS_AT_ONCE:
        pages = {
            start: f"{start + 1} to {min(start + MAPS_AT_ONCE, len(groups))} of {len(groups)}"
            for start in range(0, len(groups), MAPS_AT_ONCE)
        }
        start = url.choose(st.selectbox, "Groups shown", "first_map", pages, width=300)
        groups = groups[start : start + MAPS_AT_ONCE]
    # One scale for every map, so that a colour can be compared across them.
    scale, areas = estimate_scale(table["estimate"], units=crossings.units), pd.unique(table[area])
    across = 2 if len(groups) in (1, 2, 4) else 3
    for place, (position, group) in in_columns(enumerate(groups), across):
        shown = table[labels == group]
        figure = area_map(
            outlines,
            shown.set_index(area)["estimate"].reindex(areas),
            scale,
            notes=interval_notes(shown, area, crossings.units),
            missing="Nobody in this group",
            height=300 if across == 2 else 230,
        )
        size = group_size(*shown[["respondents", "population"]].sum(min_count=1))
        with place:
            how = f"Darker is a larger {crossings.units.noun}; {size}."
            show_figure(figure, group, how, shown, key=f"group-{position}")


def _show_dots(
    crossings: _Crossings, table: pd.DataFrame, by: list[str], title: str, everyone: pd.DataFrame
) -> None:
    # Of a crossing, the variable with the fewest levels becomes the colours.
    series = min(by, key=lambda column: table[column].nunique()) if len(by) > 1 else None
    if series is not None and table[series].nunique() > MOST_SERIES:
        series = None
    units = crossings.units
    rows, overall = [name for name in by if name != series], everyone["estimate"].item()
    order = {"label": crossings.labels(rows)} | (
        {series: crossings.labels([series])} if series else {}
    )
    labelled = table.assign(label=row_labels(table, rows))
    if series:
        labelled[series] = row_labels(table, [series])
    axis: dict = {"title": units.noun.capitalize(), "units": units, "reference": overall}
    show_figure(
        dot_plot(labelled, "label", series=series, order=order, **axis),
        title,
        "Dots are MRP estimates and lines are 90% intervals; the dashed line is everyone, at "
        f"{units.write(overall)}.",
        table,
        key="groups",
    )
    present = set(row_labels(table, by))
    if absent := [group for group in crossings.labels(by) if group not in present]:
        st.caption(text.markdown(f"The population here has nobody who is {listed(absent, 8)}."))
    show_table(table, title, units=crossings.units)


def _show_difference(crossings: _Crossings, area: str, by: list[str]) -> None:
    kinds = {"groups": "Two groups"} if by else {}
    kinds |= {"areas": f"Two of {text.markdown(area)}" if area != "state" else "Two states"}
    kind_column, first_column, second_column, within_column = st.columns(4)
    kind = url.choose(kind_column.selectbox, "Compare", "between", kinds)
    compared, held = (by, [area]) if kind == "groups" else ([area], by)
    # Every group is on offer wherever it is compared, so that neither changes with the place.
    names, places = crossings.labels(compared), crossings.labels(held) if held else []
    if len(names) < 2:
        st.info("There is only one here, so nothing to compare it with.")
        return
    first = url.choose(first_column.selectbox, "First", "first", names, hold=True)
    second = url.choose(second_column.selectbox, "Second", "second", names, names[1], hold=True)
    within = url.choose(within_column.selectbox, "Within", "within", [OVERALL, *places])
    if first == second:
        st.info("Choose two that differ.")
        return

    columns = compared if within == OVERALL else [area, *by]
    estimates = crossings.estimates(columns)
    table = estimates.table()
    here = table if within == OVERALL else table[row_labels(table, held) == within]
    rows = dict(zip(row_labels(here, compared), here.index, strict=True))
    if absent := [name for name in (first, second) if name not in rows]:
        nobody = f"The population has nobody in {' or '.join(absent)} within {within}"
        st.info(text.markdown(f"{nobody}, so there is no difference to estimate."))
        return
    labels = [tuple(map(label_of, table.loc[rows[name], columns])) for name in (first, second)]
    gap = estimates.difference(labels[0], labels[1]).iloc[0]
    gaps = estimates.values[rows[first], 0] - estimates.values[rows[second], 0]
    add_code(
        f"estimates = analysis.poststratify({columns!r}){combined(crossings.answers)}",
        f"table = estimates.difference({labels[0]!r}, {labels[1]!r})",
        f"gaps = estimates.draws.iloc[:, {rows[first]}] - estimates.draws.iloc[:, {rows[second]}]",
        "equal = (gaps == 0).mean()",
    )
    units = crossings.units.gap
    with number_row():
        hint = "The first less the second."
        show_number("Difference", units.write(gap["estimate"], signed=True), hint)
        interval = units.span(gap["lower"], gap["upper"], signed=True)
        show_number("90% interval", interval, "From the difference in each draw.")
        hint = "The share of draws in which it is."
        show_number("Chance that the first is higher", text.chance(gap["probability"]), hint)
        if (equal := np.mean(gaps == 0)) >= 0.01:
            hint = "Groups of a few people can have exactly the same share."
            show_number("Chance that they are equal", text.chance(equal), hint)
    sizes = table[["respondents", "population"]]
    each = (f"{name}: {group_size(*sizes.loc[rows[name]])}." for name in (first, second))
    st.caption(text.markdown(" ".join(each)))
    show_figure(
        histogram(
            units.factor * gaps, units.titled("Difference"), mark=0, mark_name="No difference"
        ),
        f"{first} less {second}" + ("" if within == OVERALL else f", within {within}"),
        "Taller bars are likelier differences; the more lie to one side of the line, the surer.",
        pd.DataFrame({"difference": gaps}),
        key="difference",
    )
