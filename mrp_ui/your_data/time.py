"""The survey's dates or waves, and the trend that follows them."""

from contextlib import suppress
from typing import Any

import streamlit as st

from mrp_analysis.preparation.terms import term_columns
from mrp_analysis.preparation.time import Timeline, find_period
from mrp_core.errors import InputError
from mrp_core.model.formula import DATE_UNITS
from mrp_core.model.labels import label_of
from mrp_data.meaning.words import is_time
from mrp_ui import text
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask, choose_column, show_choice


def choose_time(draft: Draft) -> Timeline | None:
    """What is wrong with the dates is reported with the model's terms, and is mended here."""
    survey, time = draft.survey(), draft.recipe.time
    timeline, column = None, time.column if time.use else None
    try:
        timeline = draft.timeline()
        column = timeline.column if timeline else column
    except InputError:
        column = column or next((c for c in survey.columns if time.use and is_time(c)), None)
    old = timeline.name if timeline else column

    def change(**choices: Any) -> None:
        """Other periods have other names, so the chosen one goes."""
        changed, by = time.changed(at=None, **choices), draft.recipe.by
        if "column" in choices:
            draft.choose(matches={v: m for v, m in draft.recipe.matches.items() if v != old})
            if by is not None:
                by = (*filter(None, [changed.column]), *(name for name in by if name != old))
        draft.revise(lambda term: old in term_columns(term), time=changed, by=by)

    with st.expander("Change over time", bool(column)):
        choose_column(
            "Date or wave",
            survey,
            column,
            lambda new: change(use=new is not None, column=new, unit=None, day_first=None),
            optional="No trend",
            hint="Each period borrows from those on either side.",
        )
        with st.container(horizontal=True):
            if time.unit or (timeline and timeline.unit):
                ask(
                    st.selectbox,
                    "Group dates by",
                    timeline.unit if timeline and timeline.unit else time.unit,
                    lambda unit: change(unit=unit),
                    options=list(DATE_UNITS),
                )
            if timeline:
                _choose_period(draft, timeline)
        if timeline:
            st.caption(text.markdown(timeline.note))
        if time.day_first is not None:
            words = f"In dates, the {'day' if time.day_first else 'month'} comes first."
            show_choice(words, lambda: change(day_first=None))
    return timeline


def _choose_period(draft: Draft, timeline: Timeline) -> None:
    time, periods = draft.recipe.time, list(timeline.rows.categories)
    at = time.at
    with suppress(InputError):  # a recipe's period that this wave lacks is reported by the fit
        at = at and label_of(find_period(periods, at))
    ask(
        st.selectbox,
        "Period to report",
        at,
        lambda at: draft.choose(time=time.changed(at=at)),
        options=list(dict.fromkeys(filter(None, [*map(label_of, periods), at]))),
        index=None,
        placeholder="The last",
        help="Of the headline, the maps, seats and known totals. Trends has every period.",
    )
