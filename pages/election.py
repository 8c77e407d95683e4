"""Park, Gelman and Bafumi (2004): national polls of 1988, checked against each state's result."""

from dataclasses import replace

import streamlit as st

from mrp_analysis.target import ALL_POLLS, polls
from mrp_ui import controls, url
from mrp_ui.choices import Choices
from mrp_ui.figures.estimates import SHARES
from mrp_ui.page import page
from mrp_ui.show import show_table
from mrp_ui.snippets import reproduced
from mrp_ui.views import election, model
from mrp_ui.views.groups import choose_groups, show_groups

INTRODUCTION = (
    "Bush's share of the two-party vote in each state, from national CBS News/New York Times "
    "polls, after Park, Gelman and Bafumi (2004)."
)
VIEWS = {
    "maps": "Maps",
    "scatters": "Against the result",
    "unpolled": "Alaska and Hawaii",
    "won": "States won",
    "model": "Coefficients",
    "effects": "State effects",
    "groups": "Groups",
    "table": "Table",
}

with page("Election 1988", INTRODUCTION):
    data = controls.load_dataset("election-1988")
    answered = data.survey.groupby("poll", observed=True)["bush"].count()
    labels = {name: f"Poll {name} ({answered[name]:,} people)" for name in polls(data)}
    with st.sidebar:
        poll = url.choose(
            st.selectbox,
            "Poll",
            "poll",
            labels | {ALL_POLLS: f"All pooled ({answered.sum():,} people)"},
            default=polls(data)[-1],
            help="Earliest first, counting people who named Bush or Dukakis. Pooling gives each "
            "poll its own effect, and estimates opinion at the time of the last.",
        )
        engine = controls.choose_engine()
    chosen = Choices(data, "bush", "paper", size=None, poll=poll, engine=engine)
    pooled = replace(chosen, variant="complete_pooling")
    paper = chosen.run()
    chosen.name_subject()
    with reproduced(chosen.code(), pooled.code("pooled"), "fit = analysis.fit"):
        table = election.pooling_table(paper, pooled.run())
        election.show_errors(table)
        match url.view(VIEWS, "election_view"):
            case "maps":
                election.show_maps(table)
            case "scatters":
                election.show_scatters(table)
            case "unpolled":
                election.show_unpolled(table)
            case "won":
                election.show_states_won(table, paper)
            case "model":
                model.show_coefficients(paper.fit, paper)
                model.show_formula(paper.fit)
                model.show_diagnostics(paper.fit)
            case "effects":
                model.show_effects(paper.fit, paper)
            case "groups":
                show_groups(paper, *choose_groups(data.cell_variables, ()))
            case "table":
                show_table(table, "by state", (*SHARES, "complete_pooling"))
