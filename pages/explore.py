"""One question and one model: the estimates, and how close they get to any truth."""

import streamlit as st

from mrp_analysis.trial import Trial
from mrp_ui import choices, url
from mrp_ui.page import headline, page
from mrp_ui.report import summary
from mrp_ui.snippets import reproduced
from mrp_ui.views import truth
from mrp_ui.views.estimates import choose_answers, show_downloads, show_view, views_of

with page("Explore", heading=False):
    chosen = choices.choose()
    heading = st.container(horizontal=True, vertical_alignment="center")
    with heading.container(width="stretch"):
        headline(chosen.title)
    analysis = chosen.run_as_subject()
    st.markdown(summary.source(analysis))
    answers = choose_answers(analysis)
    with heading.container(horizontal=True, wrap=False, width="content"):
        show_downloads(analysis, answers)
    with reproduced(chosen.code()):
        if isinstance(analysis, Trial):
            truth.show_score(analysis, answers)
        show_view(analysis, url.view(views_of(analysis)), answers)
