"""A visitor's own table of policies, for the Policy page."""

import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_core.errors import listed
from mrp_data.matching.names import find_column
from mrp_ui import text, url
from mrp_ui.page import warn_before_leaving
from mrp_ui.views.policy import Policies
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.uploads import attachment
from mrp_ui.your_data.widgets import show_refusal


def choose_own(analysis: Analysis) -> Policies | None:
    """A place for a table of policies, and once it is there, the choice of its columns."""
    draft = st.session_state.setdefault("policies", Draft())
    if draft.inputs.survey is None:
        st.markdown(
            "Bring a table with a row for each area or legislator. It needs the column "
            f"{text.markdown(listed(analysis.estimates.by))}, and one that says what was decided: "
            "yes or no, a count of yeses, or an amount."
        )
    attachment(draft, "survey", "Table of policies")
    show_refusal()
    if (table := draft.inputs.survey) is None:
        return None
    warn_before_leaving()
    keys = [find_column(table, name) or table.column(name) for name in analysis.estimates.by]
    columns = {name: name for name in table.columns if name not in keys}
    first, second, third = st.columns(3)
    outcome = url.choose(
        first.selectbox,
        "Outcome",
        "outcome",
        {"": "Choose a column"} | columns,
        help="Yes or no, a count of yeses, or any other number.",
    )
    columns.pop(outcome, None)
    trials = url.choose(
        second.selectbox,
        "Out of",
        "trials",
        {"": "Nothing: it is no count"} | columns,
        help="If the outcome counts yeses, the column with the number who voted.",
    )
    columns.pop(trials, None)
    controls = url.choose_many(
        third.multiselect, "Controls", "controls", columns, placeholder="None", select_all=False
    )
    return Policies(outcome, trials or None, tuple(controls), table) if outcome else None
