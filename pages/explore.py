"""One sample, one model, and how close it gets to the truth."""

import streamlit as st

from mrp_ui import trials, url
from mrp_ui.page import headline, page
from mrp_ui.show import show_table
from mrp_ui.views import truth
from mrp_ui.views.code import show_code
from mrp_ui.views.estimates import choose_answers, share_of, show_all_answers, show_ranking
from mrp_ui.views.model import show_formula
from mrp_ui.views.trust import show_trust

with page("Explore", heading=False):
    settings = trials.choose_settings()
    headline(settings.title)
    result = trials.run(settings)
    trial, categories = result.trial, result.trial.fit.categories
    averaged = " The measures are averaged over the answers." if categories else ""
    st.markdown(result.describe() + averaged)
    truth.show_metrics(trial.metrics, majority=not categories)

    views = {"maps": "Maps", "errors": "Errors", "ranking": "Ranking"}
    views |= {"answers": "All answers"} if categories else {}
    views |= {"trust": "How far can I trust this?", "formula": "Formula", "table": "Table"}
    view = url.view(views)
    if view == "answers":
        show_all_answers(trial.estimates, result.outlines, ordered=trial.fit.family == "ordered")
    elif view == "trust":
        show_trust(share_of(trial.estimates, choose_answers(categories)), result.outlines)
    elif view == "formula":
        show_formula(trial.fit)
        st.page_link("pages/model.py", label="See the fitted model →")
    elif view == "table":
        show_table(result.table, f"{settings.question}-by-state", truth.SHARES)
    else:
        answers = choose_answers(categories)
        table = truth.share_table(result, answers)
        if view == "maps":
            truth.show_maps(table, result.outlines)
        elif view == "errors":
            truth.show_errors(table, result.outlines)
        else:
            show_ranking(table, "state", {"truth": "Truth"})
    show_code(settings.code())
