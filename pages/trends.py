"""One question over time, for everyone and in each area."""

import streamlit as st

from mrp_ui import choices
from mrp_ui.page import headline, page
from mrp_ui.report import summary
from mrp_ui.snippets import reproduced
from mrp_ui.views.estimates import choose_answers
from mrp_ui.views.trends import show_trends

with page("Trends", heading=False):
    chosen = choices.choose(over_time=True)
    headline(f"{chosen.title}, over time")
    analysis = chosen.run_as_subject()
    st.markdown(summary.source(analysis))
    answers = choose_answers(analysis)
    with reproduced(chosen.code()):
        show_trends(analysis, answers)
