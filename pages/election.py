"""Park, Gelman and Bafumi (2004): national polls of 1988 and 1992, against each state's result."""

from typing import Any

import streamlit as st

from mrp_analysis.target import ALL_POLLS, polls
from mrp_ui import controls, url
from mrp_ui.choices import Choices
from mrp_ui.page import headline, page
from mrp_ui.show import show_table
from mrp_ui.snippets import add_code, reproduced
from mrp_ui.units import MEASURED
from mrp_ui.views import election, model
from mrp_ui.views.groups import choose_groups, show_groups

SAMPLES = {"1988": "national CBS News/New York Times polls", "1992": "one national sample"}
VIEWS = {
    "maps": "Maps",
    "scatters": "Against the result",
    "unpolled": "Unpolled states",
    "won": "States won",
    "years": "Both years",
    "model": "Coefficients",
    "effects": "State effects",
    "groups": "Groups",
    "table": "Table",
}


def of_year(year: str, **choices: Any) -> Choices:
    return Choices(controls.load_dataset(f"election-{year}"), "bush", "paper", None, **choices)


with page("Elections", heading=False):
    year = url.choose(st.sidebar.segmented_control, "Year", "election", [*SAMPLES], required=True)
    data, poll = controls.load_dataset(f"election-{year}"), None
    headline(
        "Elections",
        f"Bush's share of the {year} two-party vote in each state, from {SAMPLES[year]}, after "
        f"Park, Gelman and Bafumi (2004). {' '.join(data.notes)}",
    )
    with st.sidebar:
        if polls(data):
            answered = data.survey.groupby("poll", observed=True)["bush"].count()
            labels = {name: f"Poll {name} ({answered[name]:,} people)" for name in polls(data)}
            poll = url.choose(
                st.selectbox,
                "Poll",
                "poll",
                labels | {ALL_POLLS: f"All pooled ({answered.sum():,} people)"},
                default=polls(data)[-1],
                help="Earliest first, counting people who named Bush or Dukakis. Pooling gives "
                "each poll its own effect, and estimates opinion at the time of the last.",
            )
        engine = controls.choose_engine()
    chosen = of_year(year, poll=poll, engine=engine)
    paper = chosen.run_as_subject()
    with reproduced():
        table, errors = election.compare_pooling(chosen)
        add_code("fit = analysis.fit")
        election.show_errors(errors)
        ratings = [name for name in data.questions if name != "bush"]
        match url.view(VIEWS | ({"ratings": "Thermometers"} if ratings else {}), "election_view"):
            case "maps":
                election.show_maps(table)
            case "scatters":
                election.show_scatters(table)
            case "unpolled":
                election.show_unpolled(table)
            case "won":
                election.show_states_won(table, paper)
            case "years":
                election.show_years({each: of_year(each, engine=engine) for each in SAMPLES})
            case "ratings":
                election.show_ratings(chosen, ratings)
            case "model":
                model.show_coefficients(paper.fit, paper)
                model.show_formula(paper.fit)
                model.show_diagnostics(paper.fit)
            case "effects":
                model.show_effects(paper.fit, paper)
            case "groups":
                show_groups(paper, *choose_groups(data.cell_variables, paper))
            case "table":
                show_table(table, "by state", (*MEASURED, "complete_pooling"))
